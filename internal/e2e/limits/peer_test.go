//go:build linux

package limits

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/testkit/mrxtest"
)

// testSmallerPeer sends a wide plan to a peer that has less memory than its coordinator.
func testSmallerPeer(t *testing.T, dir *hardDirectory) {
	t.Parallel()
	mrx := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "mrx", args...)
		command.Dir, command.Env = dir.path, append(os.Environ(), "MRX_SECRET=a secret that is long enough")
		return command
	}
	peer := mrx("peer", "--listen", "127.0.0.1:0", "--memory", "32M")
	stderr, err := peer.StderrPipe()
	mrxtest.Must(t, err)
	mrxtest.Must(t, peer.Start())
	t.Cleanup(func() { _ = peer.Wait() }) // the test's context has killed it
	announced, err := bufio.NewReader(stderr).ReadString('\n')
	mrxtest.Must(t, err)
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(announced)

	dir.provide(t, "vast.csv")
	said, _ := mrx("run", "--peers", address, "--memory", "1G", "--to", "jsonl", "vast.csv").CombinedOutput()
	if !askedMemory.Match(said) {
		t.Errorf("it is not refused: %.300s", said)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", peer.Process.Pid))
	mrxtest.Must(t, err)
	var peak memory.Size
	mrxtest.Must(t, peak.Set(string(regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status)[1])))
	if t.Logf("%s: %s", peak, said); peak > 32*memory.MiB {
		t.Errorf("the peer's peak is %s with --memory 32M", peak)
	}
}
