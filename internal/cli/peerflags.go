package cli

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"mrx/cluster/launch"
	"mrx/cluster/peer"
	"mrx/cluster/wire"
	"mrx/internal/engine"
	"mrx/internal/job"
)

const (
	mostLocalPeers = 256
	leastTimeout   = 100 * time.Millisecond
)

// secretFlags declares how a standing peer and its coordinator know each other.
func secretFlags(f *flagSet, s *engine.Secret) {
	f.text(&s.File, "secret-file", "FILE", "the secret that standing peers share; by default "+wire.SecretVariable)
	f.BoolVar(&s.Plaintext, "plaintext", false, "do not encrypt, if the other end says so too")
}

// peerFlags declares on which other processes a job runs.
func peerFlags(f *flagSet, p *engine.Peers) {
	f.value("ssh", "HOST,...", "run on these hosts, or on those in @FILE, through ssh", func(text string) error {
		hosts, err := launch.ParseHosts(text)
		p.SSH.Hosts = append(p.SSH.Hosts, hosts...)
		return err
	})
	f.text(&p.SSH.Command, "ssh-command", "COMMAND", "what to run in place of ssh")
	f.text(&p.SSH.Binary, "ssh-binary", "FILE", "the mrx to upload to hosts of another system or processor")
	f.Var(&p.SSH.Ports, "peer-port", "the port, or range of ports, on which ssh peers listen")
	f.value("peers", "HOST:PORT,...", "run on standing peers; see mrx peer --help", func(text string) error { return addStanding(p, text) })
	countFlag(f, &p.Local, 1, mostLocalPeers, "local-peers", "run on N child processes")
	f.texts(&p.Inputs, "peer-input", "GLOB", "read these files on each peer's own disk")
	p.Timeout = 10 * time.Second
	f.value("peer-timeout", "TIME", "how long a peer may be silent; by default 10s", func(text string) (err error) {
		if p.Timeout, err = time.ParseDuration(text); err != nil || p.Timeout < leastTimeout {
			return fmt.Errorf("%q is not a time from %s up, such as 30s", text, leastTimeout)
		}
		return nil
	})
	secretFlags(f, &p.Secret)
}

func (e *jobFlags) peerOutputFlag(f *flagSet) {
	f.text(&e.Peers.Output, "peer-output", "DIR", "in place of -o, leave the parts in DIR on the peers' own disks")
}

// resolvePeerOutput gives every peer a part, and refuses what only the coordinator can write.
func (e *jobFlags) resolvePeerOutput() error {
	w, peers := &e.Job.Writing, e.Peers.Count()
	switch {
	case peers == 0:
		return errors.New("--peer-output needs --ssh or --peers")
	case e.Output != "":
		return errors.New("--peer-output takes the place of -o; give only one")
	case strings.Contains(e.Peers.Output, "://"):
		return errors.New("--peer-output is a directory on the peers' disks; for a store, use --parts and -o")
	case w.Folders():
		return errors.New("--peer-output writes parts, not folders; add --parts N, or use -o")
	case w.Format == job.Table:
		return errors.New("--peer-output cannot write tables or charts, which the coordinator puts together; use -o")
	case w.Parts > 0 && w.Parts < peers:
		return fmt.Errorf("--peer-output leaves a part on each of the %d peers; give --parts %d or more", peers, peers)
	}
	w.Parts = max(w.Parts, peers)
	return nil
}

func addStanding(p *engine.Peers, text string) error {
	for address := range strings.SplitSeq(text, ",") {
		address = strings.TrimSpace(address)
		if _, _, err := net.SplitHostPort(address); err != nil {
			return fmt.Errorf("%q is not HOST:PORT", address)
		}
		p.Standing = append(p.Standing, peer.Address{Name: address, Dial: address})
	}
	return nil
}

// checkPeers refuses flags that do not go together, or with the inputs that are named.
func checkPeers(p engine.Peers, inputs [][]string) error {
	ways := slices.DeleteFunc([]bool{p.Local > 0, p.SSH.Hosts != nil, p.Standing != nil}, func(chosen bool) bool { return !chosen })
	switch {
	case len(ways) > 1:
		return errors.New("choose one of --local-peers, --ssh and --peers")
	case p.Inputs == nil:
		return nil
	case p.Count() == 0:
		return errors.New("--peer-input needs --ssh or --peers")
	case len(inputs) != 1 || len(inputs[0]) > 0:
		return errors.New("--peer-input takes the place of other inputs; quote its pattern, so that this shell leaves it alone")
	}
	return nil
}
