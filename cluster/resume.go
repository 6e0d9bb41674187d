package cluster

import (
	"iter"

	"mrx/cluster/checkpoint"
	"mrx/internal/job"
	"mrx/internal/task"
	"mrx/spill"
)

// outputMarks is about how often a checkpoint is told how far the output has come.
const outputMarks = 64

// keeping follows the last stage's reduces for a checkpoint.
type keeping struct {
	done checkpoint.Progress
	// unmarked is the input of the tasks since the last mark, and step that for which one is due.
	unmarked, step int64
}

// cutAtKeys moves each cut to the start of its key, unless that fills more than a range.
// Only there can a folder end, or a later job go on.
func cutAtKeys(ranges iter.Seq[task.Range]) iter.Seq[task.Range] {
	return func(yield func(task.Range) bool) {
		var from task.Cut
		for keys := range ranges {
			if keys.From = from; keys.To.Key != from.Key {
				keys.To.Task = 0
			}
			if from = keys.To; !yield(keys) {
				return
			}
		}
	}
}

// startsKey reports whether all the records of a cut's key come after it.
func startsKey(c task.Cut) bool { return c.Task == 0 && c.Key != "" }

// resume counts the output that an earlier job has left, and returns the ranges that remain.
func (r *reducing) resume(stage int, ranges iter.Seq[task.Range]) (iter.Seq[task.Range], error) {
	done := r.Checkpoint.Resumed()
	if r.keeping.done = done; done.Key == "" {
		return ranges, nil
	}
	result := task.Result{Unmatched: done.Unmatched}
	result.Rows, result.Runs = done.Rows, []spill.Run{{Bytes: done.Bytes}}
	if err := r.stats.Add(&task.Spec{Kind: task.Reduce, Stage: stage}, &result, 0); err != nil {
		return nil, err
	}
	r.stats.TasksResumed += done.Tasks
	r.redone.Store(true) // not all records will be merged
	if r.left != job.NoLimit {
		r.left -= done.Rows
	}
	start := task.Cut{Key: done.Key}
	return func(yield func(task.Range) bool) {
		for keys := range ranges {
			if keys.To == start || keys.To.Key != "" && keys.To.Key < start.Key {
				continue
			}
			if keys.From.Key < start.Key {
				keys.From = start
			}
			if keys.Part = max(keys.Part, done.Part); !yield(keys) {
				return
			}
		}
	}, nil
}

// markAfter counts an accepted task, and returns the progress if it is to be kept once that is written.
func (r *reducing) markAfter(t *taskState, o *outcome) *checkpoint.Progress {
	k := &r.keeping
	if k.step == 0 {
		return nil
	}
	k.done.Tasks++
	k.done.Rows, k.done.Bytes, k.unmarked = k.done.Rows+o.Rows, k.done.Bytes+t.bytes, k.unmarked+t.size
	k.done.Unmatched[0] += o.Unmatched[0]
	k.done.Unmatched[1] += o.Unmatched[1]
	endsFile := r.Plan.Job.Writing.Parts == 0 || t.nextPart > t.Part
	if !endsFile || !startsKey(t.to) || k.unmarked < k.step {
		return nil
	}
	k.done.Key, k.done.Part, k.unmarked = t.to.Key, t.nextPart, 0
	return new(k.done)
}
