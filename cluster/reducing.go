package cluster

import (
	"context"
	"iter"

	"mrx/cluster/worker"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/spill"
)

// reducing is the reduce phase of one stage.
type reducing struct {
	*scheduler
	left    int64 // rows that may still be written
	merged  int64
	results []*taskState
}

// reduceStage returns the tasks that hold a stage's result, in order.
func (s *scheduler) reduceStage(ctx context.Context, index int, mapped []*taskState, early *prefetch) ([]*taskState, error) {
	stage := s.Plan.Stages[index]
	r := &reducing{scheduler: s, left: stage.Limit}
	if r.left == 0 {
		return nil, nil
	}
	set := runSet{scheduler: s, stage: index, tasks: mapped}
	for _, t := range mapped {
		set.runs += t.mergeable()
	}
	if err := set.shrink(ctx, worker.FanIn(s.budget), false); err != nil {
		return nil, err
	}
	all := newTask(worker.Reduce, index, set.tasks)
	count, ahead := s.sizeRanges(stage, s.runsOf(all), all.size)
	parts := 0
	if stage.Last {
		parts = s.Plan.Job.Writing.Parts
	}
	if stage.TaskPerPart() {
		count = max(parts, 1)
	}
	ranges := cutRanges(stage, set.tasks, all.size, count, parts)

	s.beginPhase(index, "reduce", all.size)
	for keys := range ranges {
		s.Tracker.Partition(keys.bytes)
	}
	prepare := func(t *taskState) {
		t.Limit = r.left
		early.sendHome(t)
	}
	err := s.runPhase(ctx, phase{tasks: rangeTasks(stage, all, ranges, count), ahead: ahead, prepare: prepare, accept: r.accept})
	if err != nil {
		return nil, err
	}
	// A task that was done again may have combined its records otherwise.
	if err := spill.CheckCount(all.units, r.merged); err != nil && r.left != 0 && !s.redone.Load() {
		return nil, err
	}
	if !stage.Last {
		s.release(set.tasks)
	}
	return r.results, nil
}

// rangeTasks divides the task that would reduce all. There may be very many, so
// each is made when it is due. A stage with a task for each of so many parts has
// one without input for each part that is left.
func rangeTasks(stage *plan.Stage, all *taskState, ranges iter.Seq[keyRange], parts int) iter.Seq2[*taskState, error] {
	return func(yield func(*taskState, error) bool) {
		made := 0
		next := func() *taskState {
			t := newTask(worker.Reduce, all.Stage, nil)
			t.Index, t.Part = made, made
			made++
			return t
		}
		for keys := range ranges {
			t := next()
			t.inputs, t.from, t.to, t.size = all.inputs, keys.cut, keys.to, keys.bytes
			if t.units = int64(float64(all.units) * float64(keys.bytes) / float64(all.size+1)); !stage.TaskPerPart() {
				t.Part = keys.part
			}
			if !yield(t, nil) {
				return
			}
		}
		for stage.TaskPerPart() && made < parts && yield(next(), nil) {
		}
	}
}

func (r *reducing) accept(ctx context.Context, t *taskState, o *outcome) (err error) {
	if t.Limit != r.left && o.Rows >= r.left {
		t.Limit = r.left
		if o, err = r.redo(ctx, t, o); err != nil {
			return err
		}
	}
	if o.Failure != nil {
		return o.Failure.Err(0, 0)
	}
	if err := r.account(t, o); err != nil {
		return err
	}
	r.merged += o.Records
	if pairing := r.Plan.Stages[t.Stage].Pairing; pairing != nil {
		r.stats.AddUnmatched(pairing.Index, o.Unmatched)
	}
	if r.local() && r.writesOutput(t) {
		r.forgetBelow(t)
	}
	if err := r.deliver(t, o); err != nil {
		return err
	}
	if !r.writesOutput(t) {
		r.results = append(r.results, t)
	}
	if r.left != job.NoLimit {
		if r.left -= o.Rows; r.left == 0 {
			return errEnough
		}
	}
	return nil
}

// forgetBelow frees the part of the runs that an accepted task has been the last to read.
func (r *reducing) forgetBelow(t *taskState) {
	for _, in := range r.runsOf(t) {
		r.Store.Forget(in.Run.ID, in.Range.To)
	}
}
