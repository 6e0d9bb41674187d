package wire

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"
)

// A socket is a connection whose reads and writes give up when no byte moves.
// It lies below TLS, which cannot go on after a deadline has passed.
type socket struct {
	net.Conn
	unproven bool // the other end is a stranger so far
	taken    int  // bytes read from it as one

	mutex sync.Mutex // orders a change of idle with the deadlines made from it
	idle  time.Duration
}

// A Multiplexed connection shares one way with others, behind whose data its own may queue.
// It is not idle while anything at all comes that way.
type Multiplexed interface {
	// Heard grows whenever something has come.
	Heard() int64
}

// looksPerTimeout is how often in one timeout a blocked call looks up. A write
// tells of its progress only by returning.
const looksPerTimeout = 8

func (s *socket) setIdle(idle time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = idle
	_ = s.SetDeadline(time.Now()) // wakes blocked calls; fails only if they will
}

// arm sets the deadline of the next look, and returns the idle timeout.
func (s *socket) arm(setDeadline func(net.Conn, time.Time) error) time.Duration {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var deadline time.Time
	if s.idle > 0 {
		deadline = time.Now().Add(s.idle / looksPerTimeout)
	}
	_ = setDeadline(s.Conn, deadline) // fails only if the call that follows will
	return s.idle
}

// A wait counts the looks in which nothing moved. Counting, unlike reading the
// clock, does not blame the other end for a time when this process was stopped.
type wait struct {
	idle  time.Duration
	heard int64
	looks int
}

func (s *socket) look(w *wait, setDeadline func(net.Conn, time.Time) error) error {
	idle, heard := s.arm(setDeadline), int64(0)
	if shared, ok := s.Conn.(Multiplexed); ok {
		heard = shared.Heard()
	}
	if idle != w.idle || heard != w.heard {
		*w = wait{idle: idle, heard: heard}
	}
	if w.looks++; idle > 0 && w.looks > looksPerTimeout {
		return fmt.Errorf("no byte moved for %v: %w", idle, os.ErrDeadlineExceeded)
	}
	return nil
}

func (s *socket) Read(p []byte) (int, error) {
	if s.unproven {
		if s.taken == handshakeBytes {
			return 0, fmt.Errorf("%w: its handshake is too long", ErrNotPeer)
		}
		n, err := s.Conn.Read(p[:min(len(p), handshakeBytes-s.taken)])
		s.taken += n
		return n, err
	}
	var w wait
	for {
		if err := s.look(&w, net.Conn.SetReadDeadline); err != nil {
			return 0, err
		}
		if n, err := s.Conn.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		} else if n > 0 {
			return n, nil
		}
	}
}

func (s *socket) Write(p []byte) (written int, err error) {
	var w wait
	for {
		if err := s.look(&w, net.Conn.SetWriteDeadline); err != nil {
			return written, err
		}
		n, err := s.Conn.Write(p[written:])
		written += n
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if n > 0 {
			w = wait{}
		}
	}
}
