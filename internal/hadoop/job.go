package hadoop

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/split"
)

// Job is a planned job. Its caller gives it an Output and runs it.
type Job struct {
	Plan *plan.Plan
	// SplitSize is the input of a map task, or 0 for a block of HDFS.
	SplitSize int64
	Output    *publish.Framed
	Rejects   io.Writer

	engine *Engine
	sides  []split.Side
	source *split.Source
	budget memory.Budget
}

// Prepare looks at the head of the input, one list of files for each side, and
// plans the job. Of the input, it stages only pipes, which cannot be read twice.
func (e *Engine) Prepare(ctx context.Context, q *plan.Query, inputs []split.List) (_ *Job, err error) {
	j := &Job{engine: e, sides: task.Sides(q, inputs)}
	if err := e.copyIn(ctx, j.sides, isStream); err != nil {
		return nil, err
	}
	j.source = split.NewSource(j.sides, e.copies.open)
	j.source.Scratch = scratch.New(e.Tmp).Create
	if j.Plan, j.budget, err = task.Plan(ctx, q, j.source, e.Account, 1, min(e.Account.Limit(), taskMemory(e.property("mapreduce.map.memory.mb")))); err != nil {
		return nil, err
	}
	return j, j.checkColumns(ctx)
}

// checkColumns starts to read each side's first file, so that a mistyped column
// stops the job here. What is wrong with a record is left for the tasks.
func (j *Job) checkColumns(ctx context.Context) error {
	for _, stage := range j.Plan.Stages {
		for _, side := range stage.Sides {
			side = side.Source()
			input := side.From.Input
			if input == plan.None {
				continue
			}
			reader := split.Reader{
				Rules: split.RulesOf(&j.Plan.Inputs[input]), Fields: side.Input.Fields, Complete: side.Input.Complete,
				Share: j.budget.Share(), Open: j.engine.copies.open, Done: new(atomic.Int64),
			}
			for _, file := range j.sides[input].List.All() {
				_, err := reader.Read(ctx, split.Split{Pieces: []split.Piece{{File: file}}}, func(*split.Batch) error { return io.EOF })
				if fault, ok := errors.AsType[*split.Error](err); ok && fault.Line == 0 && !errors.As(err, new(*memory.ShortError)) {
					return err
				}
				break
			}
		}
	}
	return nil
}

// Run runs each stage as a Hadoop job, and writes the result to the Output.
func (j *Job) Run(ctx context.Context) (task.Stats, error) {
	e := j.engine
	if err := e.copyIn(ctx, j.sides, outsideHDFS); err != nil {
		return task.Stats{}, err
	}
	e.stats = task.NewStats(j.Plan, "hadoop")
	e.stats.ShippedBytes = e.copiedBytes
	j.placeInput()
	results := make([][]result, len(j.Plan.Stages))
	for index := range j.Plan.Stages {
		var err error
		if results[index], err = j.runStage(ctx, index, results); err != nil {
			return e.stats, err
		}
	}
	err := j.deliver(ctx, results[len(results)-1])
	return e.stats, err
}

// runStage returns the tasks that hold a stage's result, in order. results has those of the stages before.
func (j *Job) runStage(ctx context.Context, index int, results [][]result) ([]result, error) {
	e := j.engine
	tasks, err := j.mapTasks(ctx, index, results)
	if err != nil {
		return nil, err
	}
	s := &spec{Release: e.Release, Job: j.Plan.Job, Inputs: j.Plan.Inputs, Stage: index, HDFS: e.site.ForClients(), Tables: map[int][]split.Piece{}}
	for _, table := range j.Plan.Stages[index].Tables() {
		for _, r := range results[table] {
			if r.HasRows {
				s.Tables[table] = append(s.Tables[table], split.Piece{File: split.File{File: r.rows}, End: r.rows.Size})
			}
		}
	}
	w := newWorker(s, j.Plan, j.budget, scratch.New(e.Tmp), e.create)
	defer w.close()
	mapped, reduced, err := (&stageRun{w, e}).run(ctx, tasks)
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Concat(mapped, reduced) {
		r.Log = "" // Hadoop keeps each task's own
		if err := e.stats.Add(&r.task, &r.Result, 0); err != nil {
			return nil, err
		}
		e.stats.ShuffleBytes += r.Shuffled.Bytes
		if r.Local {
			e.stats.LocalMapTasks++
		}
		if r.HasRejects {
			if err := copyOut(ctx, j.Rejects, r.rejects, 0); err != nil {
				return nil, err
			}
		}
	}
	if w.stage.Shape == plan.Map {
		return mapped, nil
	}
	return reduced, nil
}

// deliver copies the last stage's rows to the Output. A part that one task has
// written is moved instead, where that can be done.
func (j *Job) deliver(ctx context.Context, results []result) error {
	results = slices.DeleteFunc(results, func(r result) bool { return !r.HasRows })
	for i, r := range results {
		if i+1 == len(results) || results[i+1].task.Part != r.task.Part {
			if moved, err := j.Output.Adopt(r.task.Part, r.rows.Name); err != nil {
				return err
			} else if moved {
				continue
			}
		}
		w, err := j.Output.Part(r.task.Part)
		if err == nil {
			err = copyOut(ctx, w, r.rows, r.Head)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
