package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mrx/cluster/worker"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
)

// sampleOverhead is the memory of a sample besides its key.
const sampleOverhead = 40

// runSet is a stage's accepted map tasks, in input order. It merges neighbours
// to keep the runs few, and thins their samples, whatever the input's size.
type runSet struct {
	*scheduler
	stage      int
	tasks      []*taskState
	runs       int // that may be merged
	sampleSize int64
}

func (r *runSet) add(ctx context.Context, t *taskState) error {
	if t.bytes == 0 {
		r.release([]*taskState{t})
		return nil
	}
	r.tasks = append(r.tasks, t)
	if r.Plan.Stages[r.stage].Shape == plan.Map {
		return nil
	}
	r.runs += t.mergeable()
	if r.sampleSize += sampleSize(t.samples); r.sampleSize > int64(r.Budget.Index) {
		r.thinSamples()
	}
	if r.runs > r.mostRuns() {
		return r.shrink(ctx, r.runs/2, true)
	}
	return nil
}

// mostRuns is the number at which runs are a burden. Merging during the map waits
// for it, since a job may end with many and need only a part of them merged twice.
func (s *scheduler) mostRuns() int { return max(8*worker.FanIn(s.budget), 4*s.threads) }

// mergeable is the number of a task's runs that may be merged with their neighbours.
func (t *taskState) mergeable() int {
	if t.prefetched {
		return 0
	}
	return t.runs
}

func sampleSize(samples []spill.Sample) (size int64) {
	for _, sample := range samples {
		size += int64(len(sample.Key) + sampleOverhead)
	}
	return size
}

func (r *runSet) thinSamples() {
	r.sampleSize = 0
	for _, t := range r.tasks {
		slices.SortStableFunc(t.samples, func(a, b spill.Sample) int { return strings.Compare(a.Key, b.Key) })
		t.samples = spill.Thin(t.samples, t.number, (len(t.samples)+1)/2)
		r.sampleSize += sampleSize(t.samples)
	}
}

// shrink merges neighbouring tasks' runs until at most target are left, or no
// two are neighbours. With quiet set it does not show as a phase of its own.
func (r *runSet) shrink(ctx context.Context, target int, quiet bool) error {
	for r.runs > target {
		merges, total := r.chooseMerges(r.runs - target)
		if len(merges) == 0 {
			break
		}
		if !quiet {
			r.beginPhase(r.stage, "merge", total)
		}
		merged := map[*taskState]*taskState{}
		accept := func(_ context.Context, t *taskState, o *outcome) error {
			if o.Failure != nil {
				return o.Failure.Err(0, 0)
			}
			if err := r.account(t, o); err != nil {
				return err
			}
			t.samples = nil
			for _, in := range t.inputs {
				merged[in], t.samples, in.samples = t, append(t.samples, in.samples...), nil
				r.runs -= in.runs
			}
			r.runs += t.runs
			if r.release(t.inputs); !r.mayRedo() {
				t.inputs = nil
			}
			return nil
		}
		if err := r.runPhase(ctx, phase{tasks: each(slices.Values(merges)), ahead: 2 * r.threads, accept: accept, quiet: quiet}); err != nil {
			return err
		}
		for i, t := range r.tasks {
			r.tasks[i] = cmp.Or(merged[t], t)
		}
		r.tasks = slices.Compact(r.tasks)
	}
	return nil
}

// chooseMerges picks the groups of neighbours that save the most runs for their
// bytes, until excess are saved, and returns their bytes too.
func (r *runSet) chooseMerges(excess int) (merges []*taskState, total int64) {
	width := clamp(excess/r.threads+2, 2, worker.FanIn(r.budget))
	type group struct {
		*taskState
		saves int
	}
	var groups []group
	for rest := r.tasks; len(rest) > 0; {
		n, runs := 1, rest[0].mergeable()
		for ; runs > 0 && n < len(rest) && !rest[n].prefetched && (runs == 1 || runs+rest[n].runs <= width); n++ {
			runs += rest[n].runs
		}
		if runs > 1 {
			groups = append(groups, group{newTask(task.Compact, r.stage, slices.Clone(rest[:n])), runs - 1})
		}
		rest = rest[n:]
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.size/int64(a.saves), b.size/int64(b.saves)) })
	for _, g := range groups {
		if excess <= 0 {
			break
		}
		g.Index = len(merges)
		merges, total, excess = append(merges, g.taskState), total+g.size, excess-g.saves
	}
	return merges, total
}
