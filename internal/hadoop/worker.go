package hadoop

import (
	"bufio"
	"context"
	"io"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/merge"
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
	Ranges  []task.Range // one for each reducer
	// Tables has the rows of each of the stage's Tables.
	Tables map[int][]split.Piece
	HDFS   remote.Hadoop
	// Dir is the job's directory, which is gone once the driver has ended.
	Dir string
}

// mapTask is one line of a job's input. If its side reads an earlier stage, its
// split's pieces are stretches of the rows that this has written.
type mapTask struct {
	task.Spec
	Copies copies
	// Holders have its split.
	Holders []remote.DataNode
}

// worker runs one stage's tasks, one at a time: on Hadoop, or in the driver.
type worker struct {
	*spec
	*task.Runner
	stage  *plan.Stage
	budget memory.Budget
	// explain says what would cure a shortage of memory.
	explain func(*memory.ShortError) error
	files   creator
	done    atomic.Int64
}

func newWorker(s *spec, p *plan.Plan, budget memory.Budget, space *scratch.Space, files creator) *worker {
	store := spill.NewStore(s.Job.SpillCodec, budget.Index, func() (spill.File, error) { return space.Create() })
	return &worker{spec: s, Runner: task.NewRunner(p, store), stage: p.Stages[s.Stage], budget: budget, explain: budget.Explain, files: files}
}

func (w *worker) close() {
	w.Close()
	w.Store.Close()
}

// runMap maps a task, sends its records to shuffle, and writes its rows and
// rejects in files that start with prefix.
func (w *worker) runMap(ctx context.Context, t mapTask, shuffle io.Writer, prefix string) (*report, error) {
	result, err := w.mapSplit(ctx, t, t.Copies.open)
	defer w.Runner.Release(append(result.Rejects, result.Runs...))
	r := &report{Result: result, HasRejects: len(result.Rejects) > 0, Local: slices.ContainsFunc(t.Holders, remote.Here().Runs)}
	if err != nil {
		return r, w.fail(ctx, r, err)
	}
	if r.HasRejects {
		if err := w.files.write(prefix+rejectsSuffix, func(file io.Writer) error { return w.Store.Copy(file, result.Rejects[0]) }); err != nil {
			return nil, err
		}
	}
	if w.stage.Shape == plan.Map {
		return r, w.saveRows(r, result.Runs[0], prefix)
	}
	s := &sender{out: bufio.NewWriterSize(shuffle, pipeBuffer), ranges: w.Ranges, task: t.Index}
	for _, run := range result.Runs {
		if err := w.eachRecord(run, s.send); err != nil {
			return nil, err
		}
	}
	r.Shuffled = s.sent
	return r, s.out.Flush()
}

// inputOf is the input of the job that a task reads, or plan.None.
func (w *worker) inputOf(t mapTask) int { return w.stage.Sides[t.Side].Source().From.Input }

// mapSplit runs a map task, with as much memory as its records turn out to need.
func (w *worker) mapSplit(ctx context.Context, t mapTask, open split.Opener) (task.Result, error) {
	err := w.LoadTables(&t.Spec, func(stage int) ([]spill.Run, func(), error) {
		rows, err := w.loadRows(ctx, w.Tables[stage])
		return []spill.Run{rows}, func() { w.Store.Release(rows.ID) }, err
	})
	if err != nil {
		return task.Result{}, err
	}
	a := task.Attempt{Spec: t.Spec, Share: w.budget.Share(), Keep: w.budget.Runs, Done: &w.done, Open: open}
	if t.Kind == task.MapRows {
		rows, err := w.loadRows(ctx, t.Split.Pieces)
		if err != nil {
			return task.Result{}, err
		}
		defer w.Store.Release(rows.ID)
		a.Rows, a.Share = []spill.Run{rows}, task.WithRoomFor(w.budget, a.Share, memory.Size(rows.LongestBlock))
	}
	return task.RetryWider(w.budget, a.Share, func(share memory.Share) (task.Result, error) {
		a.Share = share
		return w.Run(ctx, a)
	})
}

func (w *worker) reduceSpec(reducer int) task.Spec {
	return task.Spec{Kind: task.Reduce, Stage: w.Stage, Index: reducer, Part: w.Ranges[reducer].Part, Limit: w.stage.Limit}
}

// runReduce reduces what Hadoop has shuffled, into a file that starts with prefix.
func (w *worker) runReduce(ctx context.Context, reducer int, shuffled io.Reader, prefix string) (*report, error) {
	// The input cannot be read twice, so there is room for the longest record from the start.
	share := task.WithRoomFor(w.budget, w.budget.Share(), w.budget.Longest())
	in := &receiver{in: bufio.NewReaderSize(shuffled, pipeBuffer), route: route(reducer, len(w.Ranges)), longest: share.Longest}
	result, err := w.Run(ctx, task.Attempt{Spec: w.reduceSpec(reducer), Share: share, Keep: w.budget.Runs, Done: &w.done, Sources: []merge.Source{{Reader: in}}})
	defer w.Runner.Release(result.Runs)
	r := &report{Result: result, Shuffled: tally{Records: in.records}}
	if err != nil {
		return r, w.fail(ctx, r, err)
	}
	return r, w.saveRows(r, result.Runs[0], prefix)
}

// fail notes in a report an error that no other attempt would cure, and returns any other.
func (w *worker) fail(ctx context.Context, r *report, err error) error {
	if ctx.Err() != nil || worthRetrying(err) {
		return err
	}
	r.Failure = task.NewFailure(err, w.explain)
	return nil
}
