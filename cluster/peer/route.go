package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mrx/cluster/tunnel"
)

// directPatience is how long a port may take to answer when there is another way.
// TCP sends its first packet again after one second.
const directPatience = 1500 * time.Millisecond

// A route is how this process reaches one peer that was launched through ssh.
type route struct {
	tried   sync.Once
	blocked atomic.Bool // its port does not lead to it
}

// dial connects to a peer's port, or else through ssh if it can.
func (c *caller) dial(ctx context.Context, peer int) (*link, error) {
	if c.tunnel == nil {
		return c.dialPort(ctx, peer, longestConnect)
	}
	if c.direct(ctx, peer) {
		l, err := c.dialPort(ctx, peer, directPatience)
		if _, unreached := errors.AsType[*unreachedError](err); !unreached {
			return l, err
		}
	}
	l, err := c.dialTunnel(ctx, peer)
	if err == nil {
		c.routes[peer].blocked.Store(true)
	}
	return l, err
}

func (c *caller) dialPort(ctx context.Context, peer int, patience time.Duration) (*link, error) {
	// A handshake through ssh may take longer, behind other data, and needs no bound to show a lost peer.
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, os.ErrDeadlineExceeded)
	defer cancel()
	return c.open(ctx, func(ctx context.Context) (net.Conn, error) {
		if c.Dial != nil {
			return c.Dial(ctx, c.peers[peer].Dial)
		}
		return (&net.Dialer{Timeout: patience}).DialContext(ctx, "tcp", c.peers[peer].Dial)
	})
}

func (c *caller) dialTunnel(ctx context.Context, peer int) (*link, error) {
	return c.open(ctx, func(context.Context) (net.Conn, error) { return c.tunnel(peer) })
}

// direct reports whether a peer's port leads to it. The first call finds that out.
func (c *caller) direct(ctx context.Context, peer int) bool {
	r := &c.routes[peer]
	r.tried.Do(func() { r.blocked.Store(!c.answersAtPort(context.WithoutCancel(ctx), peer)) })
	return !r.blocked.Load()
}

// answersAtPort asks who is there, since hosts of different networks may have one private address.
func (c *caller) answersAtPort(ctx context.Context, peer int) bool {
	if c.peers[peer].Dial == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, directPatience)
	defer cancel()
	l, err := c.dialPort(ctx, peer, directPatience)
	if err != nil {
		return false
	}
	defer l.Close()
	defer context.AfterFunc(ctx, func() { l.Close() })()
	if send(l, kindRequest, request{Identify: true}) != nil {
		return false
	}
	a, err := receive[answer](l, kindAnswer)
	return err == nil && a.Index == peer
}

// survey tries the ports of all peers but one side by side, so that blocked ones cost one wait.
func (c *caller) survey(ctx context.Context, except, atOnce int) {
	turns := make(chan struct{}, atOnce)
	var trying sync.WaitGroup
	for i := 1; i <= len(c.peers) && ctx.Err() == nil; i++ {
		// Each peer starts with the next, so that they do not all call the same one.
		if peer := (except + i) % len(c.peers); peer != except {
			turns <- struct{}{}
			trying.Go(func() {
				c.direct(ctx, peer)
				<-turns
			})
		}
	}
	trying.Wait()
}

// relaying is the coordinator's account of the traffic that goes through ssh.
type relaying struct {
	relayed []atomic.Bool // the peers that another has reached through the coordinator
	said    sync.Once
}

// useTunnels lets the team reach its peers through ssh, and relays between them.
func (t *Team) useTunnels(tunnels []*tunnel.Tunnel, report func(string)) {
	t.tunnel = func(peer int) (net.Conn, error) { return tunnels[peer].Dial() }
	t.routes, t.relayed = make([]route, len(tunnels)), make([]atomic.Bool, len(tunnels))
	tunnel.Relay(tunnels, func(peer int) {
		if known := t.relayed[peer].Swap(true); !known {
			t.reportRoutes(report)
		}
	})
}

// throughSSH reports whether anyone has had to reach a peer that way.
func (t *Team) throughSSH(peer int) bool {
	return t.tunnel != nil && (t.routes[peer].blocked.Load() || t.relayed[peer].Load())
}

func (t *Team) namesThroughSSH() (names []string) {
	for i, address := range t.peers {
		if t.throughSSH(i) {
			names = append(names, address.Name)
		}
	}
	return names
}

// reportRoutes says, once in a job, that some traffic takes the slower way.
func (t *Team) reportRoutes(report func(string)) {
	names := t.namesThroughSSH()
	if names == nil {
		return
	}
	t.said.Do(func() {
		list := strings.Join(names[:min(len(names), mostNamed)], ", ")
		if len(names) > mostNamed {
			list += fmt.Sprintf(" and %d more", len(names)-mostNamed)
		}
		report("traffic to " + list + " goes through ssh; an open port is faster (--peer-port picks one)")
	})
}

// Route makes it a worker.Routed.
func (r *remote) Route() string {
	if r.team.throughSSH(r.index) {
		return "ssh"
	}
	return "direct"
}
