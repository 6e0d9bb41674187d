package tunnel

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"mrx/cluster/wire"

	"mrx/internal/base/memory"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pair(t *testing.T) (coordinator, peer *Tunnel) {
	near, far := net.Pipe()
	t.Cleanup(func() { _ = near.Close() })
	return must(Client(near, WindowFor(0))), must(Server(far, WindowFor(memory.GiB)))
}

func TestAStalledConnectionHoldsUpNoOther(t *testing.T) {
	coordinator, peer := pair(t)
	stalled := must(coordinator.Dial())
	must(peer.Accept())
	_ = stalled.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
	if n, err := stalled.Write(make([]byte, 8<<20)); !errors.Is(err, os.ErrDeadlineExceeded) || memory.Size(n) > peer.StreamMemory() {
		t.Fatalf("wrote %d bytes that nobody reads: %v", n, err)
	}
	beats := must(coordinator.Dial())
	must(beats.Write([]byte("beat")))
	_ = beats.Close()
	if got := must(io.ReadAll(must(peer.Accept()))); string(got) != "beat" {
		t.Errorf("got %q", got)
	}
}

func TestCloseAndDeadlinesDoNotWaitForAFrozenEnd(t *testing.T) {
	near, far := net.Pipe()
	defer far.Close()
	conn := must(must(Client(near, WindowFor(0))).Dial())
	_ = conn.SetDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := conn.Write([]byte("hello")); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if err := conn.Close(); err != nil {
		t.Error(err)
	}
}

func TestRelay(t *testing.T) {
	toA, a := pair(t)
	toB, b := pair(t)
	reached := make(chan int, 1)
	Relay([]*Tunnel{toA, toB}, func(peer int) { reached <- peer })
	go func() {
		conn := must(b.Accept())
		_, _ = io.Copy(conn, conn)
	}()
	sent, got := make([]byte, 3<<20), make([]byte, 3<<20)
	must(rand.NewChaCha8([32]byte{}).Read(sent))
	conn := must(a.DialPeer(1))
	go func() { _, _ = conn.Write(sent) }()
	if must(io.ReadFull(conn, got)); !bytes.Equal(got, sent) || <-reached != 1 {
		t.Error("the echo differs, or came from another peer")
	}

	_ = b.Close()
	<-toB.Done()
	for name, conn := range map[string]net.Conn{"cut": conn, "gone": must(a.DialPeer(1)), "not of the job": must(a.DialPeer(2))} {
		if _, err := conn.Read(got); err != io.EOF {
			t.Errorf("from a peer that is %s, got %v", name, err)
		}
	}
	if _, err := toB.Dial(); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("dialling an ended tunnel: %v", err)
	}
}

func TestAConnectionIsNotIdleWhileItsTunnelIsHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		coordinator, peer := pair(t)
		security := wire.Security{Secret: wire.NewSecret()}
		go func() {
			_ = wire.Serve(peer, security, func(*wire.Conn) {}, nil)
		}()
		conn := must(wire.Handshake(t.Context(), must(coordinator.Dial()), security))
		defer conn.Close()
		conn.SetIdleTimeout(time.Second)
		began := time.Now()
		go func() {
			for range 20 {
				time.Sleep(time.Second / 2)
				_, _ = peer.session.Ping()
			}
		}()
		_, _, err := conn.Receive(nil, 0)
		if waited := time.Since(began); !errors.Is(err, os.ErrDeadlineExceeded) || waited < 11*time.Second || waited > 12*time.Second {
			t.Errorf("after %v: %v", waited, err)
		}
	})
}
