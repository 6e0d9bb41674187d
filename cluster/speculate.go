package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
)

const (
	// checkInterval is how often a running attempt is checked.
	checkInterval = 100 * time.Millisecond
	// leastDelay is how far behind an attempt must be to get a backup.
	leastDelay = 300 * time.Millisecond
	// A worker that loses to a backup gets no tasks for backOffFactor times its attempt's duration.
	backOffFactor = 8
	// mostBackups bounds those that replace a lost one.
	mostBackups = 3
)

// throughput is how long a phase's finished attempts took for their size.
type throughput struct {
	mu    sync.Mutex
	took  time.Duration
	bytes int64
}

func (p *throughput) add(took time.Duration, bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.took, p.bytes = p.took+took, p.bytes+bytes+1
}

// behind reports whether a new attempt would end well before one that has
// done the given fraction of its task.
func (p *throughput) behind(t *taskState, elapsed time.Duration, fraction float64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes == 0 {
		return false
	}
	usual := float64(p.took) * float64(t.size+1) / float64(p.bytes)
	left := float64(elapsed) * (1 - fraction) / max(fraction, 0.01)
	return float64(elapsed) > 3*usual+float64(leastDelay) || float64(elapsed) > usual/2+float64(leastDelay) && left > 2*usual
}

// speculation is one attempt at a task and, if that falls behind, a speculative
// attempt on another worker: its backup. The first to finish counts.
type speculation struct {
	*scheduler
	task   *taskState
	spec   worker.Task
	places []*placement // of its inputs
	// quiet keeps work that is done again out of the phase's progress.
	quiet       bool
	attempts    []*attempt // two at most, the earlier first
	backupsMade int
	ends        chan exit
	decided     atomic.Bool
	shown       int64
	lostSeen    int64 // lostWorkers when places were last checked
}

// ending is an outcome, or why there is none.
type ending struct {
	*outcome
	err error
}

type exit struct {
	ending
	attempt *attempt
}

// attempt is one that is running.
type attempt struct {
	worker int
	began  time.Time
	done   atomic.Int64
}

func (c *speculation) run(ctx context.Context, first int, kind progress.AttemptKind) (*outcome, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.start(ctx, first, kind)
	c.spec.Ahead = nil // a backup's worker has other tasks to come
	checks := time.NewTicker(checkInterval)
	defer checks.Stop()
	var lost error
	for len(c.attempts) > 0 {
		select {
		case end := <-c.ends:
			earliest := c.attempts[0]
			c.attempts = slices.DeleteFunc(c.attempts, func(e *attempt) bool { return e == end.attempt })
			if end.outcome == nil {
				lost = cmp.Or(lost, end.err)
				continue
			}
			if end.attempt != earliest {
				c.slots.backOff(earliest.worker, backOffFactor*time.Since(earliest.began))
			}
			c.show(max(c.task.size, c.shown), end.Records)
			return end.outcome, nil
		case <-checks.C:
			if err := c.check(ctx); err != nil {
				cancel(err)
			}
		}
	}
	c.show(0, 0)
	return nil, lost
}

// check shows the progress, and starts a backup if one is due. It fails if there is no use in waiting.
func (c *speculation) check(ctx context.Context) error {
	e := c.attempts[0]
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
	replayable := !c.local() && c.task.pinned == anyWorker && c.task.write == nil // a backup would have to fetch from the slow writer
	if done == 0 && c.delegatesParts() && c.task.Kind == task.Reduce {
		fraction = 1 // it is fetching, and a backup's result would cross twice: only its age tells against it
	}
	if replayable && len(c.attempts) == 1 && c.backupsMade < mostBackups && c.task.throughput.behind(c.task, time.Since(e.began), fraction) {
		if w, found := c.slots.spare(e.worker); found {
			c.backupsMade++
			c.backups.Add(1)
			c.start(ctx, w, progress.Backup)
		}
	}
	return nil
}

func (c *speculation) show(bytes, records int64) {
	if !c.quiet {
		c.Tracker.Advance(bytes-c.shown, records)
		c.shown = bytes
	}
}

// start begins an attempt in a slot of worker w.
func (c *speculation) start(ctx context.Context, w int, kind progress.AttemptKind) {
	e := &attempt{worker: w, began: time.Now()}
	c.attempts = append(c.attempts, e)
	work := worker.Attempt{Task: c.spec, Open: c.Source.Open, Done: &e.done}
	c.running.Go(func() {
		span := c.Tracker.Begin(w, c.spec.Index, kind)
		result, err := c.runOn(ctx, w, c.task, work)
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
			if !result.Resumed { // beside which every map would seem slow
				c.task.throughput.add(time.Since(e.began), c.task.size)
			}
			end.outcome = o
		}
		c.slotsFor(c.task).release(w)
		c.ends <- exit{end, e}
	})
}
