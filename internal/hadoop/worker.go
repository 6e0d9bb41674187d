package hadoop

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/command"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/mapstage"
	"mrx/merge"
	"mrx/reducestage"
	"mrx/spill"
	"mrx/split"
)

// runSize is what the processor's cache holds while it is sorted.
const runSize = 24 * memory.MiB

// spec is what every task of one Hadoop job needs to know.
type spec struct {
	Release string // of the mrx that wrote it
	Job     job.Job
	Inputs  []job.Input
	Stage   int
	Ranges  []keyRange // one for each reducer
	// Tables has the rows of each of the stage's Tables.
	Tables map[int][]split.Piece
	HDFS   remote.Hadoop
	// Dir is the job's directory, which is gone once the driver has ended.
	Dir string
}

// mapTask is one line of a job's input. If its side reads an earlier stage, its
// split's pieces are stretches of the rows that this has written.
type mapTask struct {
	Index, Side, Part int
	Split             split.Split
	Copies            copies
	Allowed, Limit    int64
}

// worker runs one stage's tasks, one at a time: on Hadoop, or in the driver.
type worker struct {
	*spec
	plan   *plan.Plan
	stage  *plan.Stage
	budget memory.Budget
	// explain says what would cure a shortage of memory.
	explain   func(*memory.ShortError) error
	writeFile fileWriter

	tables     map[int]*mapstage.JoinTable
	store      *spill.Store
	shelf      memory.Shelf
	workspace  command.Workspace
	compressor *encode.Compressor // nil unless the stage's rows are compressed
	done       atomic.Int64
}

func newWorker(s *spec, p *plan.Plan, budget memory.Budget, space *scratch.Space, write fileWriter) (_ *worker, err error) {
	w := &worker{spec: s, plan: p, stage: p.Stages[s.Stage], budget: budget, explain: budget.Explain, writeFile: write, tables: map[int]*mapstage.JoinTable{}}
	w.workspace.Files = s.Job.Files
	w.store = spill.NewStore(s.Job.SpillCodec, budget.Index, func() (spill.File, error) { return space.Create() })
	if codec := encode.Codec(s.Job.Writing.Compress); codec != encode.Plain && w.finishesRows() {
		w.compressor, err = encode.NewCompressor(codec)
	}
	return w, err
}

// finishesRows reports whether the stage writes the output's very bytes. A table or an array is laid out later.
func (w *worker) finishesRows() bool { return w.stage.Last && !w.plan.Style.LaidOut() }

func (w *worker) close() {
	for _, table := range w.tables {
		table.Free()
	}
	w.store.Close()
	w.shelf.Clear()
	w.workspace.Close()
}

func (w *worker) release(runs []spill.Run) {
	for _, run := range runs {
		w.store.Release(run.ID)
	}
}

// runMap maps a task, sends its records to shuffle, and writes its rows and
// rejects in files that start with prefix.
func (w *worker) runMap(ctx context.Context, t mapTask, shuffle io.Writer, prefix string) (*report, error) {
	result, err := w.mapSplit(ctx, t, t.Copies.open)
	defer w.release(append(result.Rejects, result.Runs...))
	r := &report{Result: result}
	if r.Runs, r.Rejects = nil, nil; err != nil {
		return r, w.fail(ctx, r, err)
	}
	if r.HasRejects = len(result.Rejects) > 0; r.HasRejects {
		if err := w.writeFile(prefix+rejectsSuffix, func(file io.Writer) error { return w.store.Copy(file, result.Rejects[0]) }); err != nil {
			return nil, err
		}
	}
	if w.stage.Shape == plan.Map {
		return r, w.saveRows(r, result.Runs[0], prefix)
	}
	s := &sender{out: bufio.NewWriterSize(shuffle, pipeBuffer), ranges: w.Ranges, task: t.Index}
	for _, run := range result.Runs {
		if r.SpillBytes += run.Spilled; run.Spilled > 0 {
			r.SpillRuns++
		}
		if err := w.eachRecord(run, s.send); err != nil {
			return nil, err
		}
	}
	r.Shuffled = s.sent
	return r, s.out.Flush()
}

// inputOf is the input of the job that a task reads, or plan.None.
func (w *worker) inputOf(t mapTask) int { return w.stage.Sides[t.Side].Source().From.Input }

// loadTables loads those of a side's tables that no earlier task here has.
func (w *worker) loadTables(ctx context.Context, side *plan.Side) error {
	for ; side.Lookup != nil && w.tables[side.Lookup.Table] == nil; side = side.Lookup.Left {
		rows, err := w.loadRows(ctx, w.Tables[side.Lookup.Table])
		if err != nil {
			return err
		}
		table, err := mapstage.LoadJoinTable(side.Lookup, w.store, []spill.Run{rows})
		w.store.Release(rows.ID)
		if err != nil {
			return err
		}
		w.tables[side.Lookup.Table] = table
	}
	return nil
}

// mapSplit tries again with room for longer records while one does not fit.
func (w *worker) mapSplit(ctx context.Context, t mapTask, open split.Opener) (mapstage.Result, error) {
	if err := w.loadTables(ctx, w.stage.Sides[t.Side]); err != nil {
		return mapstage.Result{}, err
	}
	task := mapstage.Task{
		Plan: w.plan, Stage: w.stage, Side: t.Side, Tables: w.tables, Index: t.Index, Allowed: t.Allowed, Limit: t.Limit,
		Share: w.budget.Share(), RunSize: runSize, Keep: w.budget.Runs,
		Store: w.store, Shelf: &w.shelf, Workspace: &w.workspace, Done: &w.done,
	}
	if w.stage.Shape == plan.Map {
		task.Compressor = w.compressor
	}
	attempt := func() (mapstage.Result, error) { return task.MapSplit(ctx, t.Split, open) }
	if w.inputOf(t) == plan.None {
		rows, err := w.loadRows(ctx, t.Split.Pieces)
		if err != nil {
			return mapstage.Result{}, err
		}
		defer w.store.Release(rows.ID)
		if longest := memory.Size(rows.LongestBlock); longest > task.Share.Longest {
			task.Share, _ = w.budget.Widen(task.Share, &memory.ShortError{Need: min(longest, w.budget.Longest())})
		}
		attempt = func() (mapstage.Result, error) { return task.MapRows(ctx, []spill.Run{rows}) }
	}
	for {
		result, err := attempt()
		short, fits := errors.AsType[*memory.ShortError](err)
		if fits {
			task.Share, fits = w.budget.Widen(task.Share, short)
		}
		if !fits {
			return result, err
		}
	}
}

// runReduce reduces what Hadoop has shuffled, into a file that starts with prefix.
func (w *worker) runReduce(ctx context.Context, reducer int, shuffled io.Reader, prefix string) (*report, error) {
	// The input cannot be read twice, so there is room for the longest record from the start.
	share, _ := w.budget.Widen(w.budget.Share(), &memory.ShortError{Need: w.budget.Longest()})
	task := reducestage.Task{
		Plan: w.plan, Stage: w.stage, Part: w.Ranges[reducer].Part, Limit: w.stage.Limit, Share: share, Keep: w.budget.Runs,
		Store: w.store, Workspace: &w.workspace, Compressor: w.compressor, Done: &w.done,
	}
	in := &receiver{in: bufio.NewReaderSize(shuffled, pipeBuffer), route: route(reducer, len(w.Ranges)), longest: share.Longest}
	result, err := task.Reduce(ctx, []merge.Source{{Reader: in}})
	r := &report{Unmatched: result.Unmatched, Shuffled: tally{Records: in.records}}
	if r.Rows, r.Counters = result.Rows, result.Counters; err != nil {
		return r, w.fail(ctx, r, err)
	}
	defer w.store.Release(result.Run.ID)
	return r, w.saveRows(r, result.Run, prefix)
}

// fail notes in a report an error that no other attempt would cure, and returns any other.
func (w *worker) fail(ctx context.Context, r *report, err error) error {
	if ctx.Err() != nil || worthRetrying(err) {
		return err
	}
	r.Failure = task.NewFailure(err, w.explain)
	return nil
}
