package hadoop

import (
	"context"

	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/split"
)

const (
	// usualSplit is a block of HDFS: a task that repays the start of its JVM.
	usualSplit = 128 << 20
	// mostSplits keeps a tiny --split-size from drowning a large job in tasks.
	mostSplits = 1 << 14
)

// splitSize is the input of one of a stage's map tasks.
func (j *Job) splitSize(stage *plan.Stage, total int64) int64 {
	size := j.SplitSize
	if size == 0 {
		size = usualSplit
		if parts := int64(j.Plan.Job.Writing.Parts); parts > 0 && stage.Last && stage.Shape == plan.Map {
			size = min(size, total/parts+1)
		}
	}
	return max(size, total/mostSplits)
}

// mapTasks cuts what each side of a stage reads.
func (j *Job) mapTasks(ctx context.Context, index int, results [][]result) (all []mapTask, err error) {
	stage := j.Plan.Stages[index]
	for i, side := range stage.Sides {
		var tasks []mapTask
		if from := side.Source().From; from.Input == plan.None {
			tasks = j.rowTasks(stage, results[from.Stage])
		} else if tasks, err = j.inputTasks(ctx, stage, from.Input); err != nil {
			return nil, err
		}
		for _, t := range tasks {
			t.Stage, t.Index, t.Side, t.RunSize = index, len(all), i, runSize
			t.Holders = j.holders(ctx, t.Split)
			all = append(all, t)
		}
	}
	return all, nil
}

// inputTasks cuts one of the job's inputs.
func (j *Job) inputTasks(ctx context.Context, stage *plan.Stage, input int) (tasks []mapTask, _ error) {
	size := j.splitSize(stage, j.source.Unread(input))
	for s, err := range j.source.Splits(ctx, input, func(int64) int64 { return size }) {
		if err != nil {
			return nil, err
		}
		spec := task.Spec{Kind: task.MapSplit, Part: task.PartAt(j.Plan, s.Progress), Split: s}
		tasks = append(tasks, mapTask{Spec: spec, Copies: j.engine.copies.of(s)})
	}
	return tasks, nil
}

// rowTasks cuts the result of an earlier stage, at its marks.
func (j *Job) rowTasks(stage *plan.Stage, results []result) (tasks []mapTask) {
	var total, done, taken int64
	for _, r := range results {
		total += r.rows.Size
	}
	size := j.splitSize(stage, total)
	for _, r := range results {
		for i, start := range r.Marks {
			piece := split.Piece{File: split.File{File: r.rows}, Start: start, End: r.rows.Size}
			if i+1 < len(r.Marks) {
				piece.End = r.Marks[i+1]
			}
			if tasks == nil || taken >= size {
				tasks, taken = append(tasks, mapTask{Spec: task.Spec{Kind: task.MapRows, Part: task.PartAt(j.Plan, float64(done)/float64(total))}}), 0
			}
			last := &tasks[len(tasks)-1].Split
			last.Pieces = append(last.Pieces, piece)
			done, taken = done+piece.End-start, taken+piece.End-start
		}
	}
	return tasks
}
