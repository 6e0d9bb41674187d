package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"mrx/cluster/launch"
	"mrx/cluster/peer"
	"mrx/cluster/wire"
)

const (
	mostLocalPeers = 256
	leastTimeout   = 100 * time.Millisecond
)

// peerFlags say on which other processes a job runs.
type peerFlags struct {
	local    int
	ssh      launch.Options
	standing []peer.Address
	inputs   []string
	timeout  time.Duration
	secretFlags
}

// secretFlags say how a standing peer and its coordinator know each other.
type secretFlags struct {
	file      string
	plaintext bool
}

func (s *secretFlags) define(f *flagSet) {
	f.text(&s.file, "secret-file", "FILE", "the secret that standing peers share; by default "+wire.SecretVariable)
	f.BoolVar(&s.plaintext, "plaintext", false, "do not encrypt, if the other end says so too")
}

func (s secretFlags) load() (wire.Security, error) {
	secret, err := wire.LoadSecret(s.file)
	return wire.Security{Secret: secret, Plaintext: s.plaintext}, err
}

func (p *peerFlags) define(f *flagSet) {
	f.value("ssh", "HOST,...", "run on these hosts, or on those in @FILE, through ssh", func(text string) error {
		hosts, err := launch.ParseHosts(text)
		p.ssh.Hosts = append(p.ssh.Hosts, hosts...)
		return err
	})
	f.text(&p.ssh.Command, "ssh-command", "COMMAND", "what to run in place of ssh")
	f.text(&p.ssh.Binary, "ssh-binary", "FILE", "the mrx to upload to hosts of another system or processor")
	f.Var(&p.ssh.Ports, "peer-port", "the port, or range of ports, on which ssh peers listen")
	f.value("peers", "HOST:PORT,...", "run on standing peers; see mrx peer --help", p.addStanding)
	countFlag(f, &p.local, 1, mostLocalPeers, "local-peers", "run on N child processes")
	f.texts(&p.inputs, "peer-input", "GLOB", "read these files on each peer's own disk")
	p.timeout = 10 * time.Second
	f.value("peer-timeout", "TIME", "how long a peer may be silent; by default 10s", func(text string) (err error) {
		if p.timeout, err = time.ParseDuration(text); err != nil || p.timeout < leastTimeout {
			return fmt.Errorf("%q is not a time from %s up, such as 30s", text, leastTimeout)
		}
		return nil
	})
	p.secretFlags.define(f)
}

func (p *peerFlags) addStanding(text string) error {
	for address := range strings.SplitSeq(text, ",") {
		address = strings.TrimSpace(address)
		if _, _, err := net.SplitHostPort(address); err != nil {
			return fmt.Errorf("%q is not HOST:PORT", address)
		}
		p.standing = append(p.standing, peer.Address{Name: address, Dial: address})
	}
	return nil
}

func (p *peerFlags) count() int   { return p.local + len(p.ssh.Hosts) + len(p.standing) }
func (p *peerFlags) wanted() bool { return p.count() > 0 }

// check refuses flags that do not go together, or with the inputs that are named.
func (p *peerFlags) check(inputs [][]string) error {
	ways := slices.DeleteFunc([]bool{p.local > 0, p.ssh.Hosts != nil, p.standing != nil}, func(chosen bool) bool { return !chosen })
	switch {
	case len(ways) > 1:
		return errors.New("choose one of --local-peers, --ssh and --peers")
	case p.inputs == nil:
		return nil
	case !p.wanted():
		return errors.New("--peer-input needs --ssh or --peers")
	case len(inputs) != 1 || len(inputs[0]) > 0:
		return errors.New("--peer-input takes the place of other inputs; quote its pattern, so that this shell leaves it alone")
	}
	return nil
}

// connect starts and joins the job's peers, unless it has done so.
func (e *engine) connect(ctx context.Context, c *console) (err error) {
	if e.team != nil {
		return nil
	}
	p := &e.peers
	addresses, security := p.standing, wire.Security{Secret: wire.NewSecret(), Plaintext: p.plaintext}
	var launched []*launch.Peer
	if addresses != nil {
		security, err = p.load()
		err = asUsage(err)
	} else {
		launched, err = e.launch(ctx, c, security)
	}
	if err != nil {
		return err
	}
	for _, l := range launched {
		addresses = append(addresses, peer.Address{Name: l.Name, Dial: l.Address})
	}
	if e.team, err = peer.Join(ctx, addresses, peer.Network{Security: security}, p.timeout, c.report); err != nil {
		return err
	}
	c.atEnd(func() {
		for i, w := range e.team.Workers()[:len(launched)] {
			if words := launched[i].Tail(); words != "" && w.Life().Err() != nil {
				c.reportf("the last words of peer %s:\n%s", launched[i].Name, words)
			}
		}
		e.team.Close()
	})
	return nil
}

func (e *engine) launch(ctx context.Context, c *console, security wire.Security) (_ []*launch.Peer, err error) {
	options, theirs := e.peers.ssh, e.resources
	if e.peers.local > 0 {
		theirs = e.settle(e.peers.local)
		theirs.memory = e.settle(1 + e.peers.local).memory
	}
	options.Secret, options.Args = security.Secret, append(theirs.args(), "--allow-commands")
	if security.Plaintext {
		options.Args = append(options.Args, "--plaintext")
	}
	var group *launch.Group
	if e.peers.local > 0 {
		group, err = launch.Local(ctx, e.peers.local, options.Secret, options.Args)
	} else {
		group, err = launch.SSH(ctx, options)
	}
	if err != nil {
		return nil, err
	}
	c.atEnd(group.Close)
	return group.Peers, nil
}
