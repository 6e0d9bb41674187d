const main = document.querySelector("main");
const frames = new EventSource(location.pathname + "/frames");
frames.onmessage = (frame) => {
  main.innerHTML = frame.data;
  if (!main.querySelector(".state.running")) frames.close();
};
frames.onerror = () => {
  const state = main.querySelector(".state.running");
  if (state) {
    state.className = "state failed";
    state.textContent = "no contact";
  }
};
