// Package launch starts peers that live for one job, on this machine or through ssh.
//
// Each is this program, run as
//
//	mrx peer --attached --listen HOST:0 [--peer-port RANGE] ARGS...
//
// It reads the secret from standard input and announces its address on standard error. From
// then on its standard input and output are a tunnel, for those who cannot reach that address.
// It exits when standard input closes, which the system sees to however the coordinator ends.
package launch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"mrx/cluster/tunnel"
)

// localGrace is how long a child has to remove its scratch files before it is killed.
const localGrace = 3 * time.Second

// Group is the peers of one job.
type Group struct {
	Peers []*Peer // in the user's order
}

// Peer is one launched peer.
type Peer struct {
	Name    string // for messages: the host as the user wrote it, or "local-2"
	Address string // HOST:PORT, for the coordinator and the other peers to dial; "" if it has no port
	Tunnel  *tunnel.Tunnel
	process *process
}

// Tail returns the last lines that the peer, or its ssh, wrote, made safe for a terminal.
func (p *Peer) Tail() string { return p.process.log.tail() }

// Close ends every peer and waits for that: a few seconds at most. It may be called again.
func (g *Group) Close() {
	var ending sync.WaitGroup
	for _, peer := range g.Peers {
		if peer.process != nil {
			ending.Go(peer.process.end)
		}
	}
	ending.Wait()
}

// each runs step for all peers at once. If any fails, it closes the group and names every one that did.
func (g *Group) each(ctx context.Context, step func(i int, peer *Peer) error) error {
	failures := make([]error, len(g.Peers))
	var running sync.WaitGroup
	for i, peer := range g.Peers {
		running.Go(func() {
			if err := step(i, peer); err != nil {
				failures[i] = fmt.Errorf("%s: %w", peer.Name, err)
			}
		})
	}
	running.Wait()
	err := errors.Join(failures...)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		g.Close()
	}
	return err
}

// Local starts n children of this program on loopback, and waits until all listen.
// ctx bounds only the start.
func Local(ctx context.Context, n int, secret string, args []string) (*Group, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	group := &Group{}
	for i := range n {
		group.Peers = append(group.Peers, &Peer{Name: fmt.Sprintf("local-%d", i+1)})
	}
	args = append([]string{"peer", "--attached", "--listen", "127.0.0.1:0"}, args...)
	err = group.each(ctx, func(_ int, peer *Peer) (err error) {
		command := exec.Command(self, args...)
		// Its own process group keeps the terminal's Ctrl-C from it. Staying in the session
		// has the system wake it, if it is stopped, when the coordinator dies.
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if peer.process, err = start(command, localGrace); err != nil {
			return err
		}
		return peer.attach(ctx, secret, "127.0.0.1", tunnel.WindowFor(0))
	})
	if err != nil {
		return nil, err
	}
	return group, nil
}

// attach hands a starting peer the secret and learns its port, to be dialled at host.
func (p *Peer) attach(ctx context.Context, secret, host string, window tunnel.Window) error {
	address, err := p.process.ask(ctx, secret, announcement)
	if err != nil {
		return fmt.Errorf("the peer did not start: %w", err)
	}
	if address != noPort {
		_, port, err := net.SplitHostPort(address)
		if err != nil {
			return fmt.Errorf("the peer announced %q, which is no address", address)
		}
		p.Address = net.JoinHostPort(host, port)
	}
	p.Tunnel, err = p.process.openTunnel(window)
	return err
}
