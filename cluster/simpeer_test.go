package cluster_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"mrx/cluster"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/spill"
)

const (
	simTimeout = 2 * time.Second
	// simTask is about how long an attempt takes.
	simTask = 200 * time.Millisecond
)

// faults is what is wrong with a simulated peer. The zero value is nothing.
type faults struct {
	// diesAt and freezesAt count the attempts and fetches that reach it, from 1.
	diesAt, freezesAt int
	// lostReplies and duplicates are numbers of attempts, picked by chance.
	lostReplies, duplicates int
	// hangs is the number of attempts that hang for a minute, though the peer lives.
	hangs    int
	slowness time.Duration
	// hidden keeps other peers from fetching its runs.
	hidden bool
	// perFetch is the time that each input takes to reach it, one after another.
	perFetch time.Duration
	// fetchesLate has it fetch nothing before it is needed.
	fetchesLate bool
}

// simPeer is a real worker with a store of its own, behind a faulty network.
type simPeer struct {
	*worker.Local
	job   *cluster.Job
	store *spill.Store
	peers []*simPeer
	life  context.Context
	lose  context.CancelCauseFunc
	link  chan struct{} // a lock

	mu sync.Mutex
	faults
	random *rand.Rand
	events int
}

// simulate is the staff of one peer for each set of faults. It runs in a synctest bubble.
func simulate(t *testing.T, seed uint64, troubles ...faults) staff {
	return func(j *cluster.Job, setup worker.Setup) error {
		peers := make([]*simPeer, len(troubles))
		for i := range peers {
			p := &simPeer{job: j, store: newStore(t, smallBudget()), peers: peers, faults: troubles[i], random: rand.New(rand.NewPCG(seed, uint64(i)))}
			p.link = make(chan struct{}, 1)
			p.life, p.lose = context.WithCancelCause(t.Context())
			p.Local = worker.NewLocal(j.Plan, smallBudget(), p.store)
			p.Index, p.Fetch = i, p.fetch
			t.Cleanup(p.Close)
			t.Cleanup(p.store.Close)
			peers[i], j.Workers, j.Peers = p, append(j.Workers, p), append(j.Peers, fmt.Sprint("p", i))
		}
		return nil
	}
}

func (p *simPeer) Context() context.Context { return p.life }

// strikes uses up one of a number of faults, by chance.
func (p *simPeer) strikes(left *int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if *left == 0 || p.random.IntN(4) > 0 {
		return false
	}
	*left--
	return true
}

// respond lets the time pass that the peer takes for work of about the usual length.
func (p *simPeer) respond(ctx context.Context, usual time.Duration) error {
	p.mu.Lock()
	p.events++
	delay := time.After((usual/2 + time.Duration(p.random.Int64N(int64(usual)))) * max(1, p.slowness))
	if p.events == p.diesAt {
		p.lose(errors.New("killed"))
	}
	if p.events == p.freezesAt {
		time.AfterFunc(simTimeout, func() { p.lose(errors.New("silent")) })
	}
	if p.freezesAt > 0 && p.events >= p.freezesAt {
		delay = nil
	}
	p.mu.Unlock()
	select {
	case <-delay:
		return context.Cause(p.life)
	case <-p.life.Done():
		return context.Cause(p.life)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *simPeer) Run(ctx context.Context, a worker.Attempt) (result worker.Result, err error) {
	if p.strikes(&p.hangs) {
		return result, cmp.Or(p.respond(ctx, time.Minute), errors.New("it hung"))
	}
	if err := p.respond(ctx, simTask/2); err != nil {
		return result, err
	}
	if p.strikes(&p.duplicates) {
		_, _ = p.Local.Run(ctx, a) // nobody hears of it
	}
	if result, err = p.Local.Run(ctx, a); err != nil {
		return result, err
	}
	// An answer that is on its way arrives though the attempt has been called off.
	if err := p.respond(context.WithoutCancel(ctx), simTask/2); err != nil {
		return result, err
	}
	if p.strikes(&p.lostReplies) {
		return result, errors.New("the reply was lost")
	}
	if result.Rejects, err = p.hand(result.Rejects); err == nil && a.WritesOutput(p.job.Plan) {
		result.Runs, err = p.hand(result.Runs)
	}
	return result, err
}

func (p *simPeer) Prefetch(ctx context.Context, inputs []worker.Input) error {
	if err := p.respond(ctx, simTask/100); err != nil || p.fetchesLate {
		return err
	}
	if p.strikes(&p.duplicates) {
		_ = p.Local.Prefetch(ctx, inputs)
	}
	return p.Local.Prefetch(ctx, inputs)
}

// hand moves runs to the coordinator.
func (p *simPeer) hand(runs []spill.Run) (copies []spill.Run, err error) {
	defer p.Release(runs)
	for _, run := range runs {
		copied, err := transfer(p.store, p.job.Store, worker.Input{Run: run}, spill.ResultOptions(true, p.job.Room))
		if err != nil {
			return nil, err
		}
		copies = append(copies, copied)
	}
	return copies, nil
}

func (p *simPeer) fetch(ctx context.Context, inputs []worker.Input, keep memory.Size) (copies []worker.Copy, err error) {
	holder := p.peers[inputs[0].Worker]
	if err = holder.respond(ctx, simTask/100); holder.hidden {
		err = errors.New("no route")
	}
	for i := 0; i < len(inputs) && err == nil; i++ {
		p.link <- struct{}{}
		time.Sleep(p.perFetch)
		if <-p.link; ctx.Err() != nil {
			return copies, context.Cause(ctx)
		}
		var copied spill.Run
		if copied, err = transfer(holder.store, p.store, inputs[i], spill.Options{BlockSize: spill.RecordBlock, Keep: keep}); err == nil {
			copies = append(copies, worker.Copy{Run: copied, Crossed: copied.Bytes})
		}
	}
	if err != nil {
		err = &worker.MissingError{Worker: holder.Index, Cause: err.Error()}
	}
	return copies, err
}

func transfer(from, to *spill.Store, in worker.Input, options spill.Options) (spill.Run, error) {
	var wire bytes.Buffer
	if err := from.Export(&wire, in.Run.ID, in.Range, make([]byte, spill.RecordBlock), spill.Receiver{TakesPacked: true}); err != nil {
		return spill.Run{}, err
	}
	w := to.NewWriter(options)
	if err := w.Import(&wire, in.Run); err != nil {
		w.Discard()
		return spill.Run{}, err
	}
	return w.Close()
}
