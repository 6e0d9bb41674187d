package cluster

import (
	"context"
	"iter"

	"mrx/cluster/worker"
	"mrx/internal/job"
	"mrx/internal/task"
	"mrx/spill"
)

// reducing is the reduce phase of one stage.
type reducing struct {
	*scheduler
	left    int64 // rows that may still be written
	merged  int64
	results []*taskState
	keeping keeping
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
	all := newTask(task.Reduce, index, set.tasks)
	count, ahead := s.sizeRanges(stage, s.runsOf(all), all.size)
	count, ahead = s.holdRanges(stage, count, ahead)
	parts := 0
	if stage.Last {
		parts = s.Plan.Job.Writing.Parts
	}
	var samples []task.Sample
	for i, t := range set.tasks {
		for _, sample := range t.samples {
			samples = append(samples, task.Sample{Cut: task.Cut{Key: sample.Key, Task: i}, Bytes: sample.Bytes})
		}
		t.samples = nil
	}
	ranges := task.CutRanges(stage, samples, all.size, count, parts)
	if stage.Last && s.Checkpoint != nil && s.Checkpoint.KeepsOutput() {
		ranges, r.keeping.step = cutAtKeys(ranges), all.size/outputMarks+1
	}
	if stage.Last && s.Checkpoint != nil {
		var err error
		if ranges, err = r.resume(index, ranges); err != nil {
			return nil, err
		}
	}
	if stage.Folders != nil && s.delegatesParts() {
		ranges = foldersIntoParts(cutAtKeys(ranges))
	}

	s.beginPhase(index, "reduce", all.size)
	for keys := range ranges {
		s.Tracker.Partition(keys.Bytes)
	}
	prepare := func(t *taskState) {
		t.Limit = r.left
		early.sendHome(t)
		s.sendToPartsHome(t)
	}
	tasks := rangeTasks(all, ranges)
	if stage.Last && s.delegatesParts() && !stage.Hashed() {
		tasks = s.lookAhead(tasks)
	}
	err := s.runPhase(ctx, phase{tasks: each(tasks), ahead: ahead, prepare: prepare, accept: r.accept})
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
// each is made when it is due.
func rangeTasks(all *taskState, ranges iter.Seq[task.Range]) iter.Seq[*taskState] {
	return func(yield func(*taskState) bool) {
		made := 0
		var before *taskState
		for keys := range ranges {
			t := newTask(task.Reduce, all.Stage, nil)
			t.Index, t.Part = made, keys.Part
			made++
			if !keys.Empty {
				t.inputs, t.from, t.to, t.size = all.inputs, keys.From, keys.To, keys.Bytes
				t.units = int64(float64(all.units) * float64(keys.Bytes) / float64(all.size+1))
			}
			if before != nil {
				if before.nextPart = t.Part; !yield(before) {
					return
				}
			}
			before = t
		}
		if before != nil {
			yield(before)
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
	if r.local() && t.WritesOutput(r.Plan) {
		r.running.Go(func() { r.forgetBelow(t) })
	}
	if err := r.deliver(t, o); err != nil {
		return err
	}
	if !t.WritesOutput(r.Plan) {
		r.results = append(r.results, t)
	}
	if r.left != job.NoLimit {
		r.left -= o.Rows
	}
	if r.left == 0 {
		return errEnough
	}
	switch mark := r.markAfter(t, o); {
	case r.delegatesParts() && t.WritesOutput(r.Plan):
		return r.writeBefore(t.nextPart, mark)
	case mark != nil:
		return r.Checkpoint.KeepOutput(*mark)
	}
	return nil
}

// forgetBelow frees the part of the runs that an accepted task has been the last to read.
func (r *reducing) forgetBelow(t *taskState) {
	for _, in := range r.runsOf(t) {
		r.Store.Forget(in.Run.ID, in.Range.To)
	}
}
