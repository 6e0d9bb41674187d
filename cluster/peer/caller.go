package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"mrx/cluster/tunnel"
	"mrx/cluster/wire"
)

// longestConnect is how long a port that drops every packet takes to be named.
const longestConnect = 5 * time.Second

// Network is how a process reaches peers.
type Network struct {
	wire.Security
	// Dial, if set, replaces TCP.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// Tunnels, for a coordinator that has launched its peers through ssh, has one to each.
	Tunnels []*tunnel.Tunnel
}

// caller makes one job's requests, and keeps some connections for the next.
type caller struct {
	Network
	job      string
	peers    []Address
	timeout  time.Duration
	mostIdle int
	// tunnel, if set, reaches a peer through ssh, and routes says which ones need that.
	tunnel func(peer int) (net.Conn, error)
	routes []route

	mu     sync.Mutex
	idle   []idleLink // the most recently used last
	closed bool
}

type idleLink struct {
	*link
	peer int
}

// open authenticates the connection that connect makes.
func (c *caller) open(ctx context.Context, connect func(context.Context) (net.Conn, error)) (*link, error) {
	raw, err := connect(ctx)
	if err != nil {
		return nil, &unreachedError{err}
	}
	conn, err := wire.Handshake(ctx, raw, c.Security)
	if err != nil {
		return nil, err
	}
	conn.SetIdleTimeout(c.timeout)
	return newLink(conn), nil
}

// unreachedError is a connection that was never made.
type unreachedError struct{ error }

func (e *unreachedError) Unwrap() error { return e.error }

// takeIdle returns nil if no connection to the peer has been kept.
func (c *caller) takeIdle(peer int) *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, idle := range slices.Backward(c.idle) {
		if idle.peer == peer {
			c.idle = slices.Delete(c.idle, i, i+1)
			return idle.link
		}
	}
	return nil
}

func (c *caller) giveBack(peer int, l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, idleLink{l, peer})
	if len(c.idle) > c.mostIdle || c.closed {
		c.idle[0].Close()
		c.idle = c.idle[1:]
	}
}

func (c *caller) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, idle := range c.idle {
		idle.Close()
	}
	c.idle, c.closed = nil, true
}

// call sends a request, and leaves it to read what comes back.
func (c *caller) call(ctx context.Context, peer int, r request, read func(*link) error) error {
	if l := c.takeIdle(peer); l != nil {
		// A firewall may have ended it while it lay idle. Silence is the peer's own fault.
		if err := c.exchange(ctx, peer, l, r, read); err == nil || l.heard || errors.Is(err, os.ErrDeadlineExceeded) {
			return c.inWords(err)
		}
	}
	l, err := c.dial(ctx, peer)
	if err == nil {
		err = c.exchange(ctx, peer, l, r, read)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return c.inWords(err)
}

// exchange keeps the link for the next request if all goes well, and closes it if not.
func (c *caller) exchange(ctx context.Context, peer int, l *link, r request, read func(*link) error) error {
	stop := context.AfterFunc(ctx, func() { l.Close() })
	r.Job, l.progress, l.received, l.heard = c.job, nil, 0, false
	err := send(l, kindRequest, r)
	if err == nil {
		err = read(l)
	}
	switch open := stop(); {
	case open && err == nil:
		c.giveBack(peer, l)
		return nil
	case !open && err != nil:
		err = context.Cause(ctx)
	}
	l.Close()
	// The others took the same way, and each would cost a timeout before ssh is tried.
	if c.tunnel != nil && errors.Is(err, os.ErrDeadlineExceeded) {
		for idle := c.takeIdle(peer); idle != nil; idle = c.takeIdle(peer) {
			idle.Close()
		}
	}
	return err
}

// ask is call for a request whose answer is one message.
func (c *caller) ask(ctx context.Context, peer int, r request) (a answer, err error) {
	err = c.call(ctx, peer, r, func(l *link) (err error) {
		a, err = receive[answer](l, kindAnswer)
		return err
	})
	return a, err
}

func (c *caller) inWords(err error) error {
	if _, unreached := errors.AsType[*unreachedError](err); !unreached && errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("silent for %s (--peer-timeout)", c.timeout)
	}
	return err
}
