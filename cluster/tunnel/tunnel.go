// Package tunnel carries many connections over one pair of pipes, such as an ssh
// session's. It only moves bytes: the ends of each connection authenticate each other.
//
// Every connection has a window of its own, so one that nobody reads holds up no other.
package tunnel

import (
	"fmt"
	"io"
	"math"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"

	"mrx/internal/base/memory"
)

const (
	leastWindow, widestWindow = 256 * memory.KiB, 1 * memory.MiB
	// framesPerWindow says how much one connection sends before the others have their turn.
	framesPerWindow = 8
	// shrinkAfter is how long a quiet connection keeps its buffer.
	shrinkAfter = 50 * time.Millisecond
)

// Window is how much each connection may have under way to one end. A wide one spares the
// programs on the way most of their switches, and fills a link with a long round trip.
type Window memory.Size

// WindowFor returns that of a process with so much memory for each thread whose data it takes.
func WindowFor(perThread memory.Size) Window {
	for w := widestWindow; w > leastWindow; w /= 2 {
		if 64*w <= perThread {
			return Window(w)
		}
	}
	return Window(leastWindow)
}

// errEnded counts as a refusal, since whoever was at the other end has gone.
var errEnded = fmt.Errorf("its ssh session has ended: %w", syscall.ECONNREFUSED)

// A Tunnel is one end of the pipes. It is a net.Listener for what the other end dials.
type Tunnel struct {
	session *yamux.Session
	pipes   *listened
	window  Window
}

// Client returns the coordinator's end.
func Client(pipes io.ReadWriteCloser, window Window) (_ *Tunnel, err error) {
	t := &Tunnel{pipes: &listened{ReadWriteCloser: pipes}, window: window}
	t.session, err = yamux.Client(t.pipes, config(window))
	return t, err
}

// Server returns the peer's end.
func Server(pipes io.ReadWriteCloser, window Window) (_ *Tunnel, err error) {
	t := &Tunnel{pipes: &listened{ReadWriteCloser: pipes}, window: window}
	t.session, err = yamux.Server(t.pipes, config(window))
	return t, err
}

// StreamMemory is what a busy connection may hold at this end: a window in a buffer that grows by doubling, and some frames.
func (t *Tunnel) StreamMemory() memory.Size { return memory.Size(t.window) * 5 / 2 }

// listened counts the reads of the pipes.
type listened struct {
	io.ReadWriteCloser
	reads atomic.Int64
}

func (l *listened) Read(p []byte) (int, error) {
	defer l.reads.Add(1)
	return l.ReadWriteCloser.Read(p)
}

// connection is one that goes through a tunnel.
type connection struct {
	net.Conn
	pipes *listened
}

// Heard makes it a wire.Multiplexed.
func (c connection) Heard() int64 { return c.pipes.reads.Load() }

// config turns yamux's time limits off. The job's own decide when a peer is lost.
func config(window Window) *yamux.Config {
	c := yamux.DefaultConfig()
	c.MaxStreamWindowSize = uint32(window)
	c.EnableKeepAlive, c.ConnectionWriteTimeout = false, math.MaxInt64
	c.StreamOpenTimeout, c.StreamCloseTimeout = 0, 0
	c.LogOutput = io.Discard
	return c
}

// Dial connects to the other end. It does not wait: a failure shows when the connection is used.
func (t *Tunnel) Dial() (net.Conn, error) { return t.dial(nil) }

func (t *Tunnel) dial(header []byte) (net.Conn, error) {
	if t.session.IsClosed() {
		return nil, errEnded
	}
	// A stream's Close and deadlines wait for a stalled session, and a net.Pipe's do not.
	near, far := net.Pipe()
	go func() {
		stream, err := t.session.OpenStream()
		if err != nil {
			_ = far.Close()
			return
		}
		_, _ = stream.Write(header) // it fails only with the session, which splice notices
		t.splice(far, stream)
	}()
	return connection{near, t.pipes}, nil
}

// Accept waits for the other end to dial.
func (t *Tunnel) Accept() (net.Conn, error) {
	stream, err := t.session.AcceptStream()
	if err != nil {
		return nil, net.ErrClosed
	}
	near, far := net.Pipe()
	go t.splice(far, stream)
	return connection{near, t.pipes}, nil
}

// Addr is a placeholder, as pipes have no address.
func (t *Tunnel) Addr() net.Addr { return t.session.Addr() }

// Close ends all connections. It does not wait, since a read of standard input cannot be interrupted.
func (t *Tunnel) Close() error {
	go t.session.Close()
	return nil
}

// Done is closed when the tunnel has ended.
func (t *Tunnel) Done() <-chan struct{} { return t.session.CloseChan() }

// Pulse sends the other end a few bytes at every interval, until the tunnel ends.
func (t *Tunnel) Pulse(interval time.Duration) {
	for {
		select {
		case <-t.Done():
			return
		case <-time.After(interval):
			_, _ = t.session.Ping() // it fails only with the session
		}
	}
}

// splice joins two connections until both have ended.
func (t *Tunnel) splice(a, b net.Conn) {
	go t.forward(a, b)
	t.forward(b, a)
}

// forward reads to the very end, even if it can no longer write, so that no sender waits for a window.
func (t *Tunnel) forward(to, from net.Conn) {
	defer to.Close()
	arrived := func() {}
	if stream, ok := from.(*yamux.Stream); ok {
		quiet := time.AfterFunc(shrinkAfter, stream.Shrink)
		arrived = func() { quiet.Reset(shrinkAfter) }
	}
	buffer := make([]byte, t.window/framesPerWindow)
	for {
		n, err := from.Read(buffer)
		arrived()
		if n > 0 {
			_, _ = to.Write(buffer[:n]) // the other direction passes on that it has closed
		}
		if err != nil {
			return
		}
	}
}
