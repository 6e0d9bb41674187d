package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/watch/progress"
)

const (
	// lookInterval is how often a running attempt is looked at.
	lookInterval = 100 * time.Millisecond
	// leastDelay is how far behind an attempt must be to get a backup.
	leastDelay = 300 * time.Millisecond
	// benchFactor is how much longer than a beaten attempt took its worker is passed over.
	benchFactor = 8
	// mostBackups bounds those that replace a lost one.
	mostBackups = 3
)

// pace is how long a phase's finished attempts took for their size.
type pace struct {
	mu    sync.Mutex
	took  time.Duration
	bytes int64
}

func (p *pace) add(took time.Duration, bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.took, p.bytes = p.took+took, p.bytes+bytes+1
}

// behind reports whether a new attempt would end well before one that has
// done the given fraction of its task.
func (p *pace) behind(t *taskState, elapsed time.Duration, fraction float64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes == 0 {
		return false
	}
	usual := float64(p.took) * float64(t.size+1) / float64(p.bytes)
	left := float64(elapsed) * (1 - fraction) / max(fraction, 0.01)
	return float64(elapsed) > 3*usual+float64(leastDelay) || float64(elapsed) > usual/2+float64(leastDelay) && left > 2*usual
}

// contest is one attempt at a task and, if that falls behind, its backup.
// The first to come to an end counts.
type contest struct {
	*scheduler
	task   *taskState
	spec   worker.Task
	places []*placement // of its inputs
	// quiet keeps work that is done again out of the phase's progress.
	quiet    bool
	entries  []*entry // two at most, the elder first
	backed   int
	ends     chan exit
	decided  atomic.Bool
	shown    int64
	lostSeen int64 // lostWorkers at the last look at places
}

// ending is an outcome, or why there is none.
type ending struct {
	*outcome
	err error
}

type exit struct {
	ending
	entry *entry
}

// entry is an attempt that is running.
type entry struct {
	worker int
	began  time.Time
	done   atomic.Int64
}

func (c *contest) run(ctx context.Context, first int, kind progress.AttemptKind) (*outcome, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.start(ctx, first, kind)
	looks := time.NewTicker(lookInterval)
	defer looks.Stop()
	var lost error
	for len(c.entries) > 0 {
		select {
		case end := <-c.ends:
			eldest := c.entries[0]
			c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool { return e == end.entry })
			if end.outcome == nil {
				lost = cmp.Or(lost, end.err)
				continue
			}
			if end.entry != eldest {
				c.slots.bench(eldest.worker, benchFactor*time.Since(eldest.began))
			}
			c.show(max(c.task.size, c.shown), end.Records)
			return end.outcome, nil
		case <-looks.C:
			if err := c.look(ctx); err != nil {
				cancel(err)
			}
		}
	}
	c.show(0, 0)
	return nil, lost
}

// look shows the progress, and starts a backup if one is due. It fails if there is no use in waiting.
func (c *contest) look(ctx context.Context) error {
	e := c.entries[0]
	done := e.done.Load()
	if lost := c.lostWorkers.Load(); done == 0 && lost > c.lostSeen {
		c.lostSeen = lost
		// It may still be fetching, and need not wait out a timeout of its own.
		if err := c.lostHolder(c.places); err != nil {
			return err
		}
	}
	fraction := min(1, float64(done)/float64(max(c.task.units, 1)))
	c.show(int64(fraction*float64(c.task.size)), 0)
	replayable := !c.local() && c.task.pinned == anyWorker
	if replayable && len(c.entries) == 1 && c.backed < mostBackups && c.task.pace.behind(c.task, time.Since(e.began), fraction) {
		if w, found := c.slots.spare(e.worker); found {
			c.backed++
			c.backups.Add(1)
			c.start(ctx, w, progress.Backup)
		}
	}
	return nil
}

func (c *contest) show(bytes, records int64) {
	if !c.quiet {
		c.Tracker.Advance(bytes-c.shown, records)
		c.shown = bytes
	}
}

// start begins an attempt in a slot of worker w.
func (c *contest) start(ctx context.Context, w int, kind progress.AttemptKind) {
	e := &entry{worker: w, began: time.Now()}
	c.entries = append(c.entries, e)
	attempt := worker.Attempt{Task: c.spec, Open: c.Source.Open, Done: &e.done}
	c.running.Go(func() {
		span := c.Tracker.Begin(w, c.spec.Index, kind)
		result, err := c.Workers[w].Run(ctx, attempt)
		end := ending{err: err}
		switch o := (&outcome{result, w}); {
		case err != nil && ctx.Err() != nil:
			span.End(progress.Dropped)
		case err != nil:
			span.End(progress.Lost)
		case !c.decided.CompareAndSwap(false, true):
			span.End(progress.Dropped)
			c.discard(c.task, o)
		case result.Failure != nil:
			span.End(progress.Failed)
			end.outcome = o
		default:
			span.End(progress.Done)
			c.task.pace.add(time.Since(e.began), c.task.size)
			end.outcome = o
		}
		c.slots.release(w)
		c.ends <- exit{end, e}
	})
}
