package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
)

const (
	// prefetchBatch is about the most inputs that a worker is asked for at once.
	prefetchBatch = 1024
	// mostPrefetchedParts keeps the copies of a run few enough to be worth their bookkeeping.
	mostPrefetchedParts = 1024
)

// prefetch is the shuffle of hashed parts while their map goes on. Each part has
// a home, the worker that copies it from every map task as that ends. It only
// saves time: a reduce fetches whatever it does not find, wherever it runs.
type prefetch struct {
	*scheduler
	parts int
	// homes is gone round by the parts. It has each worker as often as that has threads.
	homes  []int
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu     sync.Mutex
	mapped []worker.Input // whole runs, as their tasks ended
	grown  chan struct{}
	// took has, for each home, how long it was at copying one of its parts.
	took []time.Duration
}

// startPrefetch returns nil, which does nothing, for a stage whose ranges are not known yet.
func (s *scheduler) startPrefetch(ctx context.Context, stage *plan.Stage) *prefetch {
	if !stage.Hashed() || !stage.Last || len(s.Workers) == 1 || s.Plan.Job.Writing.Parts > mostPrefetchedParts {
		return nil
	}
	p := &prefetch{scheduler: s, parts: s.Plan.Job.Writing.Parts, grown: make(chan struct{})}
	p.homes = slices.DeleteFunc(threadsInTurn(s.Workers), func(w int) bool { return s.members[w].Err() != nil })
	if len(p.homes) == 0 {
		return nil
	}
	owned := map[int][]spill.Range{}
	for part := range p.parts {
		owned[p.home(part)] = append(owned[p.home(part)], task.PartKeys(part, p.parts))
	}
	ctx, p.cancel = context.WithCancel(ctx)
	for w, ranges := range owned {
		p.work.Go(func() {
			took := p.feed(ctx, w, ranges)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.took = append(p.took, took/time.Duration(len(ranges)))
		})
	}
	return p
}

func (p *prefetch) home(part int) int {
	if p.delegated.Kind == OwnParts {
		return p.homeOf(part)
	}
	return p.homes[part%len(p.homes)]
}

// offer has an attempt's runs copied, and reports whether they will be. It does
// not wait for the task's turn to be accepted, which comes late for all but the
// first of the peers that read their own files.
func (p *prefetch) offer(o *outcome) bool {
	if p == nil || o.Failure != nil || o.Resumed {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// These runs are never merged, so they must leave room for those that are.
	if len(p.mapped)+len(o.Runs) > p.mostRuns()/4 {
		return false
	}
	for _, run := range o.Runs {
		run.Samples = nil
		p.mapped = append(p.mapped, worker.Input{Worker: o.worker, Run: run})
	}
	close(p.grown)
	p.grown = make(chan struct{})
	return true
}

// await returns the runs from the given one on, or none once ctx has ended.
func (p *prefetch) await(ctx context.Context, from int) []worker.Input {
	for ctx.Err() == nil {
		p.mu.Lock()
		runs, grown := p.mapped[from:], p.grown
		p.mu.Unlock()
		if len(runs) > 0 {
			return runs
		}
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
	return nil
}

// feed has a worker copy its ranges of each run, and returns the time that it was at it.
func (p *prefetch) feed(ctx context.Context, w int, ranges []spill.Range) (took time.Duration) {
	for next := 0; p.members[w].Err() == nil; {
		runs := p.await(ctx, next)
		if runs == nil {
			break
		}
		var inputs []worker.Input
		for ; len(runs) > 0 && len(inputs) < prefetchBatch; runs, next = runs[1:], next+1 {
			if in := runs[0]; in.Worker != w && p.members[in.Worker].Err() == nil {
				for _, in.Range = range ranges {
					inputs = append(inputs, in)
				}
			}
		}
		if len(inputs) > 0 {
			began := time.Now()
			_ = p.Workers[w].Prefetch(ctx, inputs) // the reduce meets the same trouble, and knows the cure
			took += time.Since(began)
		}
	}
	return took
}

// stop leaves what is not copied yet to the reduces, which fetch side by side and in order of need.
func (p *prefetch) stop() {
	if p != nil {
		p.cancel()
		p.work.Wait()
		slices.Sort(p.took)
	}
}

// sendHome has a part's reduce wait for its home as long as the quicker workers
// would take to fetch the part again.
func (p *prefetch) sendHome(t *taskState) {
	if p != nil {
		t.home, t.localityWait = p.home(t.Part), p.took[len(p.took)/4]
	}
}
