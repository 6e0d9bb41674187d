package peer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	stores "mrx/internal/storage/remote"
	"mrx/spill"
)

const (
	// beatsInTimeout is how many heartbeats must go missing.
	beatsInTimeout = 4
	// atOnce bounds the peers that are asked at the same time.
	atOnce = 64
	// mostNamed bounds the peers that one message names.
	mostNamed = 10

	portAdvice = "peers must reach each other's ports (--peer-port picks them)"
)

// Team is the coordinator's hold on a job's peers.
type Team struct {
	caller
	relaying
	remotes []*remote
	pauses  pauses

	// From Start on:
	plan  *plan.Plan
	store *spill.Store
	room  memory.Size
	// collecting bounds the results that arrive at once, each with its buffers and codec.
	collecting *semaphore.Weighted
	delegation *delegation
}

// Join takes all the peers for one job, or names those that it cannot.
// A peer that is silent for timeout is lost. Any wait is told to report.
func Join(ctx context.Context, peers []Address, network Network, timeout time.Duration, report func(string)) (*Team, error) {
	t := &Team{remotes: make([]*remote, len(peers))}
	t.Network, t.job, t.peers, t.timeout = network, rand.Text(), peers, timeout
	if network.Tunnels != nil {
		t.useTunnels(network.Tunnels, report)
	}
	err := t.eachPeer(func(i int) (err error) {
		t.remotes[i], err = t.join(ctx, i)
		if _, unreached := errors.AsType[*unreachedError](err); unreached && t.tunnel == nil {
			return fmt.Errorf("%w; check that it runs and that no firewall blocks its port (--peer-port picks one)", err)
		}
		return t.inWords(err)
	})
	if err == nil {
		err = t.claim(ctx, report)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	for _, r := range t.remotes {
		t.mostIdle += r.budget.Threads
	}
	if t.tunnel != nil {
		t.survey(ctx, -1, len(peers))
		t.reportRoutes(report)
	}
	return t, nil
}

// claim takes the peers in an order on which all coordinators agree, so that no
// two of them wait for each other.
func (t *Team) claim(ctx context.Context, report func(string)) error {
	order := slices.SortedStableFunc(slices.Values(t.remotes), func(a, b *remote) int { return strings.Compare(a.process, b.process) })
	for i, r := range order {
		name := t.peers[r.index].Name
		if i > 0 && r.process == order[i-1].process {
			return fmt.Errorf("peers %s and %s are one and the same; name it once", t.peers[order[i-1].index].Name, name)
		}
		if err := r.claim(ctx, func() { report("waiting for peer " + name + ", which is busy with another job") }); err != nil {
			return fmt.Errorf("peer %s: %w", name, err)
		}
	}
	return nil
}

// eachPeer calls ask for all the peers side by side, and names those for which it fails.
func (t *Team) eachPeer(ask func(i int) error) error {
	errs := make([]error, len(t.peers))
	turns := make(chan struct{}, atOnce)
	var asking sync.WaitGroup
	for i := range t.peers {
		turns <- struct{}{}
		asking.Go(func() {
			errs[i] = ask(i)
			<-turns
		})
	}
	asking.Wait()
	var named []error
	for i, err := range errs {
		if err != nil {
			named = append(named, fmt.Errorf("peer %s: %w", t.peers[i].Name, err))
		}
	}
	if len(named) > mostNamed {
		named = append(named[:mostNamed], fmt.Errorf("and %d more", len(named)-mostNamed))
	}
	return errors.Join(named...)
}

// Start gives every peer the job. Its finished output will arrive in store,
// which may hold room bytes of it in memory.
func (t *Team) Start(ctx context.Context, setup worker.Setup, p *plan.Plan, store *spill.Store, room memory.Size) error {
	t.plan, t.store, t.room = p, store, room
	t.collecting = semaphore.NewWeighted(max(2, int64(room/roomPerResult)))
	dir, _ := os.Getwd() // without one, inputs with relative names are shipped
	once, eachTask := p.Memory()
	tunnelled := t.namesThroughSSH() != nil
	var grants stores.Grants
	// Standing and local peers have credentials of their own, and no token crosses a network in the clear.
	if t.Tunnels != nil && !t.Plaintext {
		var err error
		if grants, err = stores.Delegate(ctx); err != nil {
			return err
		}
	}
	err := t.eachPeer(func(i int) error {
		// A smaller peer could not even take in the names of very many columns.
		if err := (memory.Reserved{Network: true, Held: once, EachTask: eachTask}).Check(t.remotes[i].budget.Total); err != nil {
			return err
		}
		a, err := t.remotes[i].ask(ctx, request{Start: &starting{Setup: setup, Dir: dir, Tunnelled: tunnelled, Grants: grants}})
		if err == nil {
			t.remotes[i].budget = t.withinReach(a.Budget, tunnelled)
		}
		if _, refused := errors.AsType[refusal](err); err != nil && !refused && ctx.Err() == nil {
			t.remotes[i].lose(err)
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return t.checkPaths(ctx)
}

// checkPaths has each peer call the next, so that a firewall between them shows
// now and not when the map is done. A peer that is not reached is left out,
// unless none is.
func (t *Team) checkPaths(ctx context.Context) error {
	n := len(t.remotes)
	blocked := make([]error, n)
	err := t.eachPeer(func(i int) error {
		if caller := (i + n - 1) % n; caller != i {
			_, err := t.remotes[caller].ask(ctx, request{Probe: &probing{Peer: i}})
			if cause, refused := errors.AsType[refusal](err); refused {
				blocked[i] = fmt.Errorf("peer %s cannot reach it: %w; %s", t.peers[caller].Name, cause, portAdvice)
			}
		}
		return blocked[i]
	})
	if !slices.Contains(blocked, nil) {
		return err
	}
	for i, cause := range blocked {
		if cause != nil {
			t.remotes[i].lose(cause)
		}
	}
	return nil
}

// Workers returns the peers in their order.
func (t *Team) Workers() []worker.Worker {
	workers := make([]worker.Worker, len(t.remotes))
	for i, r := range t.remotes {
		workers[i] = r
	}
	return workers
}

// Names returns what the peers are called.
func (t *Team) Names() []string {
	names := make([]string, len(t.peers))
	for i, address := range t.peers {
		names[i] = address.Name
	}
	return names
}

// Resident returns the memory that a peer's process last said it has.
func (t *Team) Resident(peer int) int64 { return t.remotes[peer].resident.Load() }

// Close lets the peers go, and they drop the job.
func (t *Team) Close() {
	for _, r := range t.remotes {
		if r != nil {
			r.lose(errors.New("the job has ended"))
		}
	}
	t.close()
}
