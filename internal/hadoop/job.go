package hadoop

import (
	"context"
	"io"
	"slices"

	"mrx/internal/job"
	"mrx/internal/memory"
	"mrx/internal/output"
	"mrx/internal/plan"
	"mrx/internal/scratch"
	"mrx/split"
)

// Job is a planned job. Its caller gives it an Output and runs it.
type Job struct {
	Plan *plan.Plan
	// SplitSize is the input of a map task, or 0 for a block of HDFS.
	SplitSize int64
	Output    *output.Framed
	Rejects   io.Writer

	engine *Engine
	needs  []job.Needs
	sides  []split.Side
	source *split.Source
}

// Stats is what a job did. Records and counters come from accepted attempts only.
type Stats struct {
	RecordsIn, RecordsOut, RecordsSkipped int64
	BytesIn, BytesOut, TitleRows          int64
	Unmatched                             [2]int64
	SpillRuns, SpillBytes                 int64
	ShuffleBytes, ShippedBytes            int64
	MapTasks, ReduceTasks, TasksRetried   int64
	Counters                              map[string]int64
}

// Prepare looks at the head of the input, one list of files for each side, and
// plans the job. Of the input, it stages only pipes, which cannot be read twice.
func (e *Engine) Prepare(ctx context.Context, described job.Job, inputs []split.List) (_ *Job, err error) {
	j := &Job{engine: e}
	if j.needs, err = plan.Needs(described); err != nil {
		return nil, err
	}
	for i, files := range inputs {
		j.sides = append(j.sides, split.Side{Rules: split.Rules{Reading: described.Reading, Needs: j.needs[i]}, List: files})
	}
	if err := e.copyIn(ctx, j.sides, isStream); err != nil {
		return nil, err
	}
	j.source = split.NewSource(ctx, j.sides, e.copies.open, e.Memory, e.Others, 1)
	firsts, err := j.source.Firsts(ctx)
	if err != nil {
		return nil, newFailure(err, j.source.Budget().Explain).err(0, 0)
	}
	j.Plan, err = plan.New(described, firsts)
	return j, err
}

// Run runs each stage as a Hadoop job, and writes the result to the Output.
func (j *Job) Run(ctx context.Context) (Stats, error) {
	e := j.engine
	if err := e.copyIn(ctx, j.sides, outsideHDFS); err != nil {
		return Stats{}, err
	}
	tasks, err := j.inputTasks(ctx)
	if err != nil {
		return Stats{}, err
	}
	var results []result
	for index, stage := range j.Plan.Stages {
		if index > 0 {
			tasks = j.rowTasks(stage, results)
		}
		if results, err = j.runStage(ctx, index, j.source.Budget(), tasks); err != nil {
			return e.stats, err
		}
	}
	err = j.deliver(ctx, results)
	return e.stats, err
}

// runStage returns the tasks that hold a stage's result, in order.
func (j *Job) runStage(ctx context.Context, index int, budget memory.Budget, tasks []mapTask) ([]result, error) {
	e := j.engine
	s := &spec{Release: e.Release, Job: j.Plan.Job, Firsts: j.Plan.Firsts, Needs: j.needs, Stage: index, HDFS: e.site.ForClients()}
	w, err := newWorker(s, j.Plan, budget, scratch.New(e.Tmp))
	if err != nil {
		return nil, err
	}
	defer w.close()
	w.writeFile = e.writeFile
	mapped, reduced, err := (&stageRun{w, e}).run(ctx, tasks)
	if err != nil {
		return nil, err
	}
	e.stats.add(w.stage, index == 0, mapped, reduced)
	for _, r := range mapped {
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

func (j *Job) deliver(ctx context.Context, results []result) error {
	stats := &j.engine.stats
	for _, r := range results {
		if stats.RecordsOut += r.Rows; !r.HasRows {
			continue
		}
		stats.BytesOut += r.rows.Size - r.Head
		w, err := j.Output.Part(r.part)
		if err == nil {
			err = copyOut(ctx, w, r.rows, r.Head)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stats) add(stage *plan.Stage, first bool, mapped, reduced []result) {
	for _, side := range stage.Sides {
		for _, name := range side.CounterNames {
			s.Counters[name] += 0
		}
	}
	for _, r := range mapped {
		if first {
			s.RecordsIn += r.Records
			s.BytesIn += r.Extent.Bytes
			s.TitleRows += r.Extent.TitleRows
		}
		s.RecordsSkipped += r.Skipped
		s.SpillRuns += r.SpillRuns
		s.SpillBytes += r.SpillBytes
		s.ShuffleBytes += r.Shuffled.Bytes
		for i, name := range stage.Sides[r.side].CounterNames {
			s.Counters[name] += r.Counts[i]
		}
	}
	for _, r := range slices.Concat(mapped, reduced) {
		s.Unmatched[0] += r.Unmatched[0]
		s.Unmatched[1] += r.Unmatched[1]
		for name, n := range r.Counters {
			s.Counters[name] += n
		}
	}
	s.MapTasks += int64(len(mapped))
	s.ReduceTasks += int64(len(reduced))
}
