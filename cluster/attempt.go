package cluster

import (
	"context"
	"errors"
	"fmt"

	"mrx/cluster/worker"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
)

// When a task is lost for the third time although all the peers involved are alive,
// the most suspect of them is dismissed. If none can be, the fifth loss ends the job.
const (
	lossesToDismiss = 3
	mostLosses      = 5
)

// membership lasts as long as a worker takes part in the job. Its cause says why that ended.
type membership struct {
	context.Context
	end context.CancelCauseFunc
}

func newMembers(workers []worker.Worker) []membership {
	members := make([]membership, len(workers))
	for i, w := range workers {
		members[i].Context, members[i].end = context.WithCancelCause(w.Context())
	}
	return members
}

// request asks for a slot for a task, on another worker than avoid if there is one.
func (s *scheduler) request(t *taskState, avoid int) *slotRequest {
	prefer := t.home
	if t.Kind == task.MapRows {
		if p := s.placementOf(t.inputs[0]); p != nil && p.worker != worker.Coordinator {
			prefer = p.worker
		}
	}
	if prefer == avoid {
		prefer = anyWorker
	}
	return s.slotsFor(t).request(preference{number: t.number, pinned: t.pinned, prefer: prefer, avoid: avoid, localityWait: t.localityWait, insists: t.write != nil})
}

// produce makes attempts at a task until one comes to its end. again says that
// the task has been through that before.
func (s *scheduler) produce(ctx context.Context, t *taskState, slot *slotRequest, again bool) (*outcome, error) {
	kind := progress.First
	if again {
		kind = progress.Retry
	}
	for lost := new(losses); ; {
		w, err := slot.wait(ctx)
		if errors.Is(err, errNoWorker) {
			err = s.explainLoss(t)
		}
		if err != nil {
			return nil, err
		}
		places, complete := s.locate(t)
		if !complete {
			s.slotsFor(t).release(w)
			if err := s.recoverInputs(ctx, t); err != nil {
				return nil, err
			}
			slot = s.request(t, anyWorker)
			continue
		}
		c := &speculation{scheduler: s, task: t, places: places, spec: t.spec(places), quiet: again || t.quiet, ends: make(chan exit, 2)}
		c.spec.Hold, c.spec.Ahead = s.holdOf(t), s.inputsAhead(t, w)
		o, err := c.run(ctx, w, kind)
		if ctx.Err() == nil && s.dropDamaged(t, places, o, err) {
			slot, kind = s.request(t, anyWorker), progress.Retry
			continue
		}
		if err == nil || ctx.Err() != nil {
			return o, err
		}
		if err := s.judge(lost, c, w, err); err != nil {
			return nil, err
		}
		s.retried.Add(1)
		slot, kind = s.request(t, w), progress.Retry
	}
}

// losses is a task's attempts that no peer's death explains.
type losses struct {
	count int
	// involved is how often each worker ran one, or could not be fetched from.
	involved map[int]int
}

// judge draws the consequences of a lost attempt. It fails if no other is to be made.
func (s *scheduler) judge(l *losses, c *speculation, runner int, cause error) error {
	holder := runner
	if missing, ok := errors.AsType[*worker.MissingError](cause); ok && missing.Worker != worker.Coordinator {
		holder = missing.Worker
		blame(c.task, c.places, holder)
	}
	if s.members[runner].Err() != nil || s.members[holder].Err() != nil {
		return nil
	}
	l.count++
	if l.involved == nil {
		l.involved = map[int]int{}
	}
	l.involved[runner]++
	if holder != runner {
		l.involved[holder]++
	}
	suspect := holder
	if l.involved[runner] > l.involved[holder] {
		suspect = runner
	}
	cause = fmt.Errorf("a task was lost %d times, last on peer %s: %w", l.count, s.name(runner), cause)
	switch {
	case l.count >= lossesToDismiss && l.involved[suspect] > 1 && s.dismiss(suspect, cause):
		*l = losses{}
	case l.count >= mostLosses:
		return cause
	}
	return nil
}

// dismiss goes on without a worker, if the job can.
func (s *scheduler) dismiss(w int, cause error) bool {
	s.dismissing.Lock()
	defer s.dismissing.Unlock()
	for other, membership := range s.members {
		if other != w && membership.Err() == nil && !s.Source.Pinned() && s.delegated.Kind != OwnParts {
			s.members[w].end(cause)
			return true
		}
	}
	return false
}

// lostHolder returns an error if some of the runs lie with a worker that is lost.
func (s *scheduler) lostHolder(places []*placement) error {
	for _, p := range places {
		if cause := s.lossOf(p.worker); cause != nil {
			return &worker.MissingError{Worker: p.worker, Cause: cause.Error()}
		}
	}
	return nil
}

func (s *scheduler) explainLoss(t *taskState) error {
	if t.pinned != anyWorker && t.write != nil {
		return fmt.Errorf("peer %s was lost, and --peer-output needs its disk: %w", s.name(t.pinned), context.Cause(s.members[t.pinned]))
	}
	if t.pinned != anyWorker {
		return fmt.Errorf("peer %s was lost with input that only it has: %w", s.name(t.pinned), context.Cause(s.members[t.pinned]))
	}
	return fmt.Errorf("every peer was lost; %s: %w", s.name(0), context.Cause(s.members[0]))
}
