// Package status shows a job as a web page, live or saved as one file. The
// page is drawn here, as HTML and SVG, and loads nothing else.
package status

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"mrx/internal/watch/progress"
)

const (
	framePeriod  = time.Second
	peerDeadline = 10 * time.Second // for a browser to send a request or take a frame
	// maxViewers bounds the memory that the page takes from the job.
	maxViewers = 16
)

// stopDeadline is how long the end of a job waits for its viewers. Tests lengthen it.
var stopDeadline = 500 * time.Millisecond

// Serve shows t at the URL that it returns, which holds a random token. An
// address without a host, such as 8080 or :8080, is on loopback. Call stop
// once, after t has finished: open pages then get the final state.
func Serve(addr string, t *progress.Tracker) (url string, stop func(), err error) {
	host, port := "", addr
	if strings.Contains(addr, ":") {
		host, port, err = net.SplitHostPort(addr)
	}
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", nil, fmt.Errorf("--status %q is not a PORT or HOST:PORT, such as 8080; 0 picks a free port", addr)
	}
	host = cmp.Or(host, "127.0.0.1")
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", nil, fmt.Errorf("--status: %w; try another address, or 0 for a free port", err)
	}
	site := &site{tracker: t, path: "/" + rand.Text(), stopping: make(chan struct{})}
	server := &http.Server{
		Handler:           site,
		ReadHeaderTimeout: peerDeadline,
		WriteTimeout:      peerDeadline,
		IdleTimeout:       peerDeadline,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0), // standard error belongs to the job
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxViewers)) }()
	stop = func() {
		close(site.stopping)
		ctx, cancel := context.WithTimeout(context.Background(), stopDeadline)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
	return "http://" + reachable(listener.Addr().(*net.TCPAddr), host) + site.path, stop, nil
}

// reachable gives a listener's address as a browser can use it.
func reachable(addr *net.TCPAddr, host string) string {
	if name, err := os.Hostname(); err == nil && addr.IP.IsUnspecified() {
		host = name
	}
	return net.JoinHostPort(host, strconv.Itoa(addr.Port))
}

// site serves the page at its path, and below it a stream of the page's content.
type site struct {
	tracker  *progress.Tracker
	path     string
	stopping chan struct{}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy(true)+"; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cache-Control", "no-store")
	path, wantsFrames := strings.CutSuffix(r.URL.Path, "/frames")
	switch {
	case subtle.ConstantTimeCompare([]byte(path), []byte(s.path)) == 0:
		http.Error(w, "Open the whole address that mrx printed, with its token.", http.StatusForbidden)
	case wantsFrames:
		h.Set("Content-Type", "text/event-stream")
		s.stream(w, r)
	default:
		h.Set("Content-Type", "text/html; charset=utf-8")
		_ = writeDocument(w, s.tracker.Snapshot(), true) // only the browser can have gone
	}
}

// stream sends server-sent events until the job or the browser has gone.
func (s *site) stream(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	for last := false; ; {
		_ = control.SetWriteDeadline(time.Now().Add(peerDeadline)) // if it fails, so does Flush
		p := newPage(w, s.tracker.Snapshot())
		p.add("data: ")
		p.content()
		p.add("\n\n")
		if p.out.Flush() != nil || control.Flush() != nil || last {
			return
		}
		select {
		case <-time.After(framePeriod):
		case <-s.stopping:
			last = true
		case <-r.Context().Done():
			return
		}
	}
}
