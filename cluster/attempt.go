package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/progress"
)

const (
	// mostLosses is how often a task may be lost for no known reason. The death
	// of a peer is a reason, and there are only so many of them.
	mostLosses = 5
	// lookInterval is how often a running attempt is looked at.
	lookInterval = 100 * time.Millisecond
	// leastDelay is how far behind an attempt must be to get a backup.
	leastDelay = 300 * time.Millisecond
	// benchFactor is how much longer than a beaten attempt took its worker is passed over.
	benchFactor = 8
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
func (p *pace) behind(t *task, elapsed time.Duration, fraction float64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes == 0 {
		return false
	}
	usual := float64(p.took) * float64(t.size+1) / float64(p.bytes)
	left := float64(elapsed) * (1 - fraction) / max(fraction, 0.01)
	return float64(elapsed) > 3*usual+float64(leastDelay) || float64(elapsed) > usual/2+float64(leastDelay) && left > 2*usual
}

// request asks for a slot for a task, on another worker than avoid if there is one.
func (s *scheduler) request(t *task, avoid int) *ticket {
	prefer := anyWorker
	if t.Kind == worker.MapRows {
		if p := s.whereabouts(t.inputs[0]); p != nil {
			prefer = p.worker
		}
	}
	return s.slots.request(wish{number: t.number, pinned: t.pinned, prefer: prefer, avoid: avoid})
}

// produce makes attempts at a task until one comes to its end. again says that
// the task has been through that before.
func (s *scheduler) produce(ctx context.Context, t *task, slot *ticket, again bool) (*outcome, error) {
	kind := progress.First
	if again {
		kind = progress.Retry
	}
	for losses := 0; ; {
		w, err := slot.wait(ctx)
		if errors.Is(err, errNoWorker) {
			err = s.explainLoss(t)
		}
		if err != nil {
			return nil, err
		}
		places, complete := s.locate(t)
		if !complete {
			s.slots.release(w)
			if err := s.recoverInputs(ctx, t); err != nil {
				return nil, err
			}
			slot = s.request(t, anyWorker)
			continue
		}
		c := &contest{scheduler: s, task: t, spec: t.spec(places), quiet: again || t.quiet, ends: make(chan ending, 2)}
		o, err := c.run(ctx, w, kind)
		if err == nil || ctx.Err() != nil {
			return o, err
		}
		culprit := w
		if missing, ok := errors.AsType[*worker.MissingError](err); ok {
			culprit = missing.Worker
			blame(t, places, culprit)
		}
		if s.Workers[culprit].Life().Err() == nil {
			if losses++; losses == mostLosses {
				return nil, fmt.Errorf("a task was lost %d times, last on %s: %w", losses, s.name(w), err)
			}
		}
		s.retried.Add(1)
		slot, kind = s.request(t, w), progress.Retry
	}
}

func (s *scheduler) explainLoss(t *task) error {
	if t.pinned != anyWorker {
		return fmt.Errorf("peer %s was lost with input that only it has: %w", s.name(t.pinned), context.Cause(s.Workers[t.pinned].Life()))
	}
	return fmt.Errorf("every peer was lost; %s: %w", s.name(0), context.Cause(s.Workers[0].Life()))
}

// contest is one attempt at a task and, if that falls behind, its backup.
// The first to come to an end counts.
type contest struct {
	*scheduler
	task *task
	spec worker.Task
	// quiet keeps work that is done again out of the phase's progress.
	quiet   bool
	ends    chan ending
	decided atomic.Bool
	shown   int64
}

type ending struct {
	*outcome
	err error
}

func (c *contest) run(ctx context.Context, first int, kind progress.AttemptKind) (*outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	began, done := time.Now(), c.start(ctx, first, kind)
	looks := time.NewTicker(lookInterval)
	defer looks.Stop()
	var lost error
	for running, backed := 1, c.local() || c.task.pinned != anyWorker; running > 0; {
		select {
		case end := <-c.ends:
			if running--; end.outcome == nil {
				lost = errors.Join(lost, end.err)
				continue
			}
			if end.worker != first && running > 0 {
				c.slots.bench(first, benchFactor*time.Since(began))
			}
			c.show(max(c.task.size, c.shown), end.Records)
			return end.outcome, nil
		case <-looks.C:
			fraction := min(1, float64(done.Load())/float64(max(c.task.units, 1)))
			c.show(int64(fraction*float64(c.task.size)), 0)
			if backed || !c.task.pace.behind(c.task, time.Since(began), fraction) {
				continue
			}
			if w, found := c.slots.spare(first); found {
				c.backups.Add(1)
				c.start(ctx, w, progress.Backup)
				running, backed = running+1, true
			}
		}
	}
	c.show(0, 0)
	return nil, lost
}

func (c *contest) show(bytes, records int64) {
	if !c.quiet {
		c.Tracker.Advance(bytes-c.shown, records)
		c.shown = bytes
	}
}

// start begins an attempt in a slot of worker w, and returns its count of work done.
func (c *contest) start(ctx context.Context, w int, kind progress.AttemptKind) *atomic.Int64 {
	attempt := worker.Attempt{Task: c.spec, Open: c.Source.Open, Done: new(atomic.Int64)}
	c.running.Go(func() {
		span, began := c.Tracker.Begin(w, c.spec.Index, kind), time.Now()
		result, err := c.Workers[w].Run(ctx, attempt)
		c.slots.release(w)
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
			c.task.pace.add(time.Since(began), c.task.size)
			end.outcome = o
		}
		c.ends <- end
	})
	return attempt.Done
}
