package engine

import (
	"cmp"
	"context"
	"time"

	"mrx/cluster/launch"
	"mrx/cluster/peer"
	"mrx/cluster/wire"
	"mrx/internal/base/memory"
)

// Peers says on which other processes a job runs. At most one kind is given.
type Peers struct {
	Local    int // child processes
	SSH      launch.Options
	Standing []peer.Address
	// Inputs are patterns of files on the peers' own disks, in place of the job's first input.
	Inputs []string
	// Output is a directory on each peer's own disk, in place of the job's output.
	Output  string
	Timeout time.Duration
	Secret
}

// Count is the number of peers. With none, the job runs in this process.
func (p Peers) Count() int { return p.Local + len(p.SSH.Hosts) + len(p.Standing) }

// Secret says how a standing peer and its coordinator know each other.
type Secret struct {
	File      string // by default the secret is in the environment
	Plaintext bool
}

func (s Secret) load() (wire.Security, error) {
	secret, err := wire.LoadSecret(s.File)
	if err != nil {
		return wire.Security{}, &UsageError{err}
	}
	return wire.Security{Secret: secret, Plaintext: s.Plaintext}, nil
}

// connect starts and joins the job's peers, unless it has done so.
func (e *Engine) connect(ctx context.Context) (err error) {
	if e.team != nil {
		return nil
	}
	addresses, security := e.Peers.Standing, wire.Security{Secret: wire.NewSecret(), Plaintext: e.Peers.Plaintext}
	var launched []*launch.Peer
	if addresses != nil {
		security, err = e.Peers.load()
	} else {
		launched, err = e.launch(ctx, security)
	}
	if err != nil {
		return err
	}
	network := peer.Network{Security: security}
	for _, l := range launched {
		addresses = append(addresses, peer.Address{Name: l.Name, Dial: l.Address})
		if e.Peers.Local == 0 {
			network.Tunnels = append(network.Tunnels, l.Tunnel)
		}
	}
	if e.team, err = peer.Join(ctx, addresses, network, e.Peers.Timeout, e.process.Report); err != nil {
		return err
	}
	e.process.atEnd(func() {
		for i, w := range e.team.Workers()[:len(launched)] {
			if words := launched[i].Tail(); words != "" && w.Context().Err() != nil {
				e.process.reportf("the last words of peer %s:\n%s", launched[i].Name, words)
			}
		}
		e.team.Close()
	})
	return nil
}

func (e *Engine) launch(ctx context.Context, security wire.Security) (_ []*launch.Peer, err error) {
	options, theirs := e.Peers.SSH, e.Resources
	if e.Peers.Local > 0 {
		// Local peers share the memory with this process, but the cores only with each other.
		theirs.Memory = e.own.Memory
		theirs = theirs.withDefaults(e.Peers.Local)
	}
	options.Secret, options.Args = security.Secret, append(theirs.args(), "--allow-commands")
	if security.Plaintext {
		options.Args = append(options.Args, "--plaintext")
	}
	var group *launch.Group
	if e.Peers.Local > 0 {
		group, err = launch.Local(ctx, e.Peers.Local, options.Secret, options.Args)
	} else {
		const usualThreads = 32 // the hosts tell theirs only through the tunnels
		options.MemoryPerThread = e.own.Memory / memory.Size(len(options.Hosts)*cmp.Or(theirs.Threads, usualThreads))
		group, err = launch.SSH(ctx, options)
	}
	if err != nil {
		return nil, err
	}
	e.process.atEnd(group.Close)
	return group.Peers, nil
}
