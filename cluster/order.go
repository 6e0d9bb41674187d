package cluster

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// errEnough is an accept's way to end a phase early and well.
var errEnough = errors.New("no more tasks are needed")

// phase is a sequence of tasks that run side by side and are accepted in order.
type phase struct {
	// tasks runs on a goroutine of its own, since it may block on a pipe. Its
	// error takes its turn behind the tasks before it.
	tasks iter.Seq2[*taskState, error]
	// ahead is the most tasks that are started and not yet accepted, or whose output is not yet written.
	ahead int
	// prepare, if set, sees each task just before it starts.
	prepare func(*taskState)
	// ended, if set, sees each task's outcome at once, on a goroutine of the task's.
	ended  func(*taskState, *outcome)
	accept func(context.Context, *taskState, *outcome) error
	// quiet keeps the tasks out of the progress of the phase that they interrupt.
	quiet bool
}

// future is a started task, or the error that stands in its place.
type future struct {
	*taskState
	ending
	ended chan struct{}
}

func (s *scheduler) runPhase(ctx context.Context, p phase) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	var window []*future
	defer func() {
		cancel()
		for _, f := range window {
			<-f.ended
			if f.outcome != nil {
				s.discard(f.taskState, f.outcome)
			}
		}
		// What was accepted before a failure comes before it.
		err = cmp.Or(s.writes.waitUntil(0), err)
	}()
	throughput := new(throughput)
	for coming := feed(ctx, p.tasks); coming != nil || len(window) > 0; {
		var next <-chan *future
		var ended <-chan struct{}
		if len(window)+s.writes.running < p.ahead {
			next = coming
		}
		if len(window) > 0 {
			ended = window[0].ended
		}
		select {
		case f, more := <-next:
			if !more {
				coming = nil
				continue
			}
			window = append(window, f)
			s.launch(ctx, f, p, throughput)
		case <-ended:
			f := window[0]
			window[0], window = nil, window[1:]
			if f.err == nil {
				f.err = p.accept(ctx, f.taskState, f.outcome)
			}
			if errors.Is(f.err, errEnough) {
				return nil
			} else if f.err != nil {
				return f.err
			}
		case err := <-s.writes.ended:
			s.writes.running--
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	// The feed also ends when the job is cancelled.
	return context.Cause(ctx)
}

func feed(ctx context.Context, tasks iter.Seq2[*taskState, error]) <-chan *future {
	coming := make(chan *future)
	go func() {
		defer close(coming)
		for t, err := range tasks {
			select {
			case coming <- &future{taskState: t, ending: ending{err: err}, ended: make(chan struct{})}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return coming
}

func (s *scheduler) launch(ctx context.Context, f *future, p phase, throughput *throughput) {
	if f.err != nil {
		close(f.ended)
		return
	}
	s.tasks++
	f.number, f.throughput, f.quiet = s.tasks, throughput, p.quiet
	if p.prepare != nil {
		p.prepare(f.taskState)
	}
	// Asking here, not on the goroutine, starts the tasks in their order.
	slot := s.request(f.taskState, anyWorker)
	go func() {
		defer close(f.ended)
		if f.outcome, f.err = s.produce(ctx, f.taskState, slot, false); f.err == nil && p.ended != nil {
			p.ended(f.taskState, f.outcome)
		}
	}()
}

// redo replaces an attempt that was made on a wrong assumption, which the
// caller has put right in the task.
func (s *scheduler) redo(ctx context.Context, t *taskState, o *outcome) (*outcome, error) {
	s.discard(t, o)
	return s.produce(ctx, t, s.request(t, anyWorker), true)
}

// each is a phase's tasks, where making them cannot fail.
func each(tasks iter.Seq[*taskState]) iter.Seq2[*taskState, error] {
	return func(yield func(*taskState, error) bool) {
		for t := range tasks {
			if !yield(t, nil) {
				return
			}
		}
	}
}
