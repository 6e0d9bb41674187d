package wire

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	lobbySize = 128
	// In a full lobby, a stranger keeps its place for this long before and after its hello.
	silentGrace  = 100 * time.Millisecond
	greetedGrace = time.Second
	acceptPause  = 20 * time.Millisecond
)

// Serve calls handle, on a goroutine of its own, with each connection that proves the secret.
// handle owns the Conn and must close it. If refused is not nil, it is told, also concurrently,
// of each one that does not.
//
// Serve returns nil when l is closed. It drops unfinished handshakes, and does not wait for handle.
func Serve(l net.Listener, security Security, handle func(*Conn), refused func(from net.Addr, cause error)) error {
	return newLobby(silentGrace, greetedGrace).serve(l, security, handle, refused)
}

func (l *lobby) serve(door net.Listener, security Security, handle func(*Conn), refused func(net.Addr, error)) error {
	if _, err := security.key(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		raw, err := door.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil { // out of descriptors or buffers, or a dialer that gave up: all pass
			time.Sleep(acceptPause)
			continue
		}
		g := l.enter(raw)
		go func() {
			greeted := func() { l.extend(g) }
			conn, err := handshake{role: listener, security: security, greeted: greeted}.run(ctx, raw)
			if evicted := l.leave(g); evicted {
				err = errEvicted
			}
			if err == nil {
				handle(conn)
			} else if refused != nil && ctx.Err() == nil {
				refused(raw.RemoteAddr(), err)
			}
		}()
	}
}

var errEvicted = errors.New("dropped before authentication, to make room for other connections")

// A lobby holds the connections that have proved nothing yet. When it is full, a newcomer
// waits for a place, or takes that of a guest who is overdue. So a burst of honest dialers
// only queues, and idle strangers cannot keep them out.
type lobby struct {
	silentGrace, greetedGrace time.Duration

	places chan struct{}
	mutex  sync.Mutex
	guests map[*guest]time.Time // when each becomes overdue
}

func newLobby(silent, greeted time.Duration) *lobby {
	return &lobby{silentGrace: silent, greetedGrace: greeted, places: make(chan struct{}, lobbySize), guests: map[*guest]time.Time{}}
}

type guest struct{ conn net.Conn }

func (l *lobby) enter(conn net.Conn) *guest {
	for {
		select {
		case l.places <- struct{}{}:
			g := &guest{conn}
			l.mutex.Lock()
			defer l.mutex.Unlock()
			l.guests[g] = time.Now().Add(l.silentGrace)
			return g
		case <-time.After(l.silentGrace / 10):
			l.evictOverdue()
		}
	}
}

func (l *lobby) evictOverdue() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	for g, due := range l.guests {
		if due.Before(now) {
			_ = g.conn.Close()
			delete(l.guests, g)
		}
	}
}

func (l *lobby) extend(g *guest) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if _, present := l.guests[g]; present {
		l.guests[g] = time.Now().Add(l.greetedGrace)
	}
}

func (l *lobby) leave(g *guest) (evicted bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, present := l.guests[g]
	delete(l.guests, g)
	<-l.places
	return !present
}
