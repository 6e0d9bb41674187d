package wire

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// A flaky listener is out of descriptors at first.
type flaky struct {
	net.Listener
	failures int
}

func (l *flaky) Accept() (net.Conn, error) {
	if l.failures--; l.failures >= 0 {
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func serveGreetings(t *testing.T, waiting *lobby, refused func(net.Addr, error)) (address string) {
	l := listen(t)
	done := make(chan error)
	go func() {
		done <- waiting.serve(&flaky{l, 2}, plaintext, func(c *Conn) { _, _ = c.Send(42), c.Close() }, refused)
	}()
	t.Cleanup(func() { check(t, errors.Join(l.Close(), <-done)) })
	return l.Addr().String()
}

func expectGreeting(t *testing.T, address string) {
	raw, err := net.Dial("tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	conn, err := Handshake(t.Context(), raw, plaintext)
	if err != nil {
		t.Error(err)
		return
	}
	defer func() { _ = conn.Close() }()
	if kind, _, err := conn.Receive(nil, 0); kind != 42 {
		t.Errorf("got kind %d, %v", kind, err)
	}
}

func TestIdleStrangersMakeWay(t *testing.T) {
	var evicted atomic.Int64
	address := serveGreetings(t, newLobby(silentGrace, greetedGrace), func(_ net.Addr, cause error) {
		if errors.Is(cause, errEvicted) {
			evicted.Add(1)
		}
	})
	for i := range 3 * lobbySize {
		stranger, err := net.Dial("tcp", address)
		check(t, err)
		t.Cleanup(func() { _ = stranger.Close() })
		if i%4 == 0 {
			_, err = stranger.Write(newHello(Version, false)[:])
			check(t, err)
		}
	}
	expectGreeting(t, address)
	if n := evicted.Load(); n < lobbySize {
		t.Errorf("only %d strangers were dropped", n)
	}
}

func TestBurstOfDialersIsServed(t *testing.T) {
	address := serveGreetings(t, newLobby(time.Minute, time.Minute), nil) // however busy the machine is
	var dialers sync.WaitGroup
	for range 3 * lobbySize {
		dialers.Go(func() { expectGreeting(t, address) })
	}
	dialers.Wait()
}
