package launch

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"

	"mrx/cluster/tunnel"
	"mrx/internal/base/memory"
	"mrx/internal/base/pipe"
)

const (
	hostsAtOnce = 32
	// loginsAtOnce keeps under MaxStartups, past which an sshd or jump host drops logins at random.
	loginsAtOnce = 8
)

// Options says which peers SSH starts, and how.
type Options struct {
	Hosts   []string // from ParseHosts; a host named twice gets two peers
	Command string   // --ssh-command; "" is ssh
	Binary  string   // --ssh-binary; hosts of another platform than its own get this program or its sibling
	Ports   Ports    // --peer-port
	Secret  string   // one line
	Args    []string // further arguments of mrx peer
	// MemoryPerThread is what this process has for each thread of each peer.
	MemoryPerThread memory.Size
}

// SSH starts a peer on each host, and waits until all listen. ctx bounds only the start.
func SSH(ctx context.Context, options Options) (*Group, error) {
	if err := checkHosts(options.Hosts); err != nil {
		return nil, err
	}
	client, err := newClient(options.Command)
	if err != nil {
		return nil, err
	}
	offered, err := openBinaries(options.Binary)
	if err != nil {
		return nil, err
	}
	defer offered.close()
	l := &launcher{client: client, offered: offered, args: options.Args, logins: map[string]chan struct{}{}}
	if options.Ports != (Ports{}) {
		l.args = append([]string{"--peer-port", options.Ports.String()}, l.args...)
	}

	group := &Group{}
	for _, host := range options.Hosts {
		group.Peers = append(group.Peers, &Peer{Name: host})
	}
	routes, err := l.prepareAll(ctx, group)
	if err != nil {
		return nil, err
	}
	leaveLoopback(routes)
	err = group.each(ctx, func(i int, peer *Peer) error {
		// If this write fails, so does attach, with the host's last words.
		_, _ = fmt.Fprintln(peer.process, netip.AddrPortFrom(routes[i].listen, 0))
		if i < mostWidened {
			pipe.Widen(peer.process.stdin, pipeSize)
			pipe.Widen(peer.process.stdout, pipeSize)
		}
		return peer.attach(ctx, options.Secret, routes[i].dial.String(), tunnel.WindowFor(options.MemoryPerThread))
	})
	if err != nil {
		return nil, err
	}
	return group, nil
}

// A launcher brings hosts to the point where their peers can start.
type launcher struct {
	client  client
	offered binaries
	args    []string
	failed  atomic.Bool // hosts that are still queued need not be tried

	mutex  sync.Mutex
	logins map[string]chan struct{} // those under way, by the first sshd on their path
}

func (l *launcher) prepareAll(ctx context.Context, group *Group) ([]route, error) {
	routes := make([]route, len(group.Peers))
	busy := make(chan struct{}, hostsAtOnce)
	return routes, group.each(ctx, func(i int, peer *Peer) (err error) {
		busy <- struct{}{}
		defer func() { <-busy }()
		if ctx.Err() != nil || i >= hostsAtOnce && l.failed.Load() {
			return nil
		}
		if routes[i], err = l.prepare(ctx, peer); err != nil {
			l.failed.Store(true)
		}
		return err
	})
}

func (l *launcher) prepare(ctx context.Context, peer *Peer) (route, error) {
	to := l.client.destination(ctx, peer.Name)
	s, err := l.logIn(ctx, peer, to)
	if err != nil {
		return route{}, fmt.Errorf("cannot reach the host through ssh: %w\n  `ssh %s true` must work without a prompt: "+
			"check the name, accept the host's key, and add yours with ssh-copy-id or ssh-add", err, peer.Name)
	}
	if err := s.install(ctx, l.offered); err != nil {
		return route{}, err
	}
	return findRoute(ctx, to, s.arrival), nil
}

func (l *launcher) logIn(ctx context.Context, peer *Peer, to destination) (s *session, err error) {
	firstHop := cmp.Or(to.proxy, to.host)
	l.mutex.Lock()
	if l.logins[firstHop] == nil {
		l.logins[firstHop] = make(chan struct{}, loginsAtOnce)
	}
	logins := l.logins[firstHop]
	l.mutex.Unlock()
	logins <- struct{}{}
	defer func() { <-logins }()

	if peer.process, err = l.client.connect(peer.Name, to); err != nil {
		return nil, err
	}
	s = &session{process: peer.process}
	return s, s.greet(ctx, l.args)
}
