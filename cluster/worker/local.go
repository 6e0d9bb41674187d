package worker

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"mrx/internal/base/memory"
	"mrx/internal/command"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/mapstage"
	"mrx/spill"
)

// leastMapShare keeps what lending has left from being cut too small for a map.
const leastMapShare = 8 * memory.MiB

// Local runs tasks in this process, each within a share of one budget.
type Local struct {
	// Index is this worker's place among the job's, and Fetch reaches the others.
	Index int
	Fetch Fetcher
	// Workspace is where the job's commands run.
	Workspace command.Workspace

	setup  Setup
	plan   *plan.Plan
	budget memory.Budget
	store  *spill.Store
	shelf  memory.Shelf
	memory *semaphore.Weighted
	gauge  *memory.Gauge

	prefetched copies
	tables     joinTables

	mu sync.Mutex
	// widened has the shares that long records have called for, by stage, so
	// that later tasks need not fail first.
	widened     map[int]memory.Share
	compressors []*encode.Compressor

	lending sync.Once
	working int         // tasks that count on the memory as it is divided now
	lent    memory.Size // from the tasks' memory to the runs'
}

// NewLocal returns a worker that keeps its runs in store.
func NewLocal(setup Setup, p *plan.Plan, budget memory.Budget, store *spill.Store) *Local {
	return &Local{
		setup: setup, plan: p, budget: budget, store: store, Workspace: command.Workspace{Files: setup.Job.Files},
		memory: semaphore.NewWeighted(int64(budget.Tasks)), widened: map[int]memory.Share{},
		tables:     joinTables{tables: map[int]*mapstage.JoinTable{}},
		prefetched: copies{kept: map[origin]Copy{}}, gauge: memory.NewGauge(),
	}
}

// Budget is the division of this process's memory.
func (l *Local) Budget() memory.Budget { return l.budget }

// Life never ends: the coordinator cannot outlive its own process.
func (l *Local) Life() context.Context { return context.Background() }

// Release drops runs.
func (l *Local) Release(runs []spill.Run) {
	for _, run := range runs {
		l.store.Release(run.ID)
	}
}

// Close frees the buffers that were kept for later tasks, and removes shipped files.
func (l *Local) Close() {
	l.shelf.Clear()
	l.tables.free()
	l.Workspace.Close()
}

// Run makes one attempt.
func (l *Local) Run(ctx context.Context, a Attempt) (result Result, err error) {
	stage := l.plan.Stages[a.Stage]
	if a.Kind == Reduce && stage.Last {
		l.lending.Do(func() { l.lend(a.Inputs, stage) })
	}
	inputs := new(gathered)
	defer inputs.release()
	rows, err := l.loadTables(ctx, a.Task, inputs)
	if err == nil {
		err = l.gather(ctx, rows, l.keep(a, stage), inputs)
	}
	if err == nil {
		result, err = l.runWidening(ctx, a, stage, inputs.local)
	}
	result.Fetched, result.Prefetched = inputs.fetched, inputs.prefetched
	missing, isMissing := errors.AsType[*MissingError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case isMissing:
		return Result{}, missing
	case l.Fetch != nil && errors.Is(err, spill.ErrDamaged):
		return Result{}, &MissingError{l.Index, err.Error()}
	default:
		result.Failure = task.NewFailure(err, l.budget.Explain)
	}
	return result, nil
}

// keep is the most memory that the store's runs may take when a task adds to them.
func (l *Local) keep(a Attempt, stage *plan.Stage) memory.Size {
	if a.Kind == Reduce && stage.Last {
		return l.budget.Runs + l.lent
	}
	return l.budget.Runs
}

// lend gives finished output the memory that the last merges do not need.
func (l *Local) lend(inputs []Input, stage *plan.Stage) {
	l.shelf.Clear()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Fetch != nil && len(l.widened) > 0 {
		return // a map that is run again may need it all
	}
	if spare := Window(l.budget, stage, inputs); l.working == 0 && l.memory.TryAcquire(int64(spare)) {
		l.lent = spare
	}
}

// addWorking counts tasks in or out, and returns the budget less what is lent.
// That binds every task, since a map may have to run again among the last merges.
func (l *Local) addWorking(n int) memory.Budget {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.working += n
	budget := l.budget
	budget.Tasks -= l.lent
	return budget
}

// runWidening tries again with a larger share while something does not fit.
func (l *Local) runWidening(ctx context.Context, a Attempt, stage *plan.Stage, inputs []Input) (Result, error) {
	budget := l.addWorking(1)
	defer l.addWorking(-1)
	share := l.firstShare(a, budget, inputs)
	for {
		if err := l.memory.Acquire(ctx, int64(share.Total)); err != nil {
			return Result{}, err
		}
		a.Done.Store(0)
		result, err := l.runWithin(ctx, a, stage, inputs, share)
		l.memory.Release(int64(share.Total))
		short, isShort := errors.AsType[*memory.ShortError](err)
		if !isShort {
			return result, err
		}
		var fits bool
		if share, fits = budget.Widen(share, short); !fits {
			return result, err
		}
		if a.Kind == MapSplit || a.Kind == MapRows {
			l.mu.Lock()
			l.widened[a.Stage] = share
			l.mu.Unlock()
		}
	}
}

func (l *Local) firstShare(a Attempt, budget memory.Budget, inputs []Input) memory.Share {
	if a.Kind == Compact || a.Kind == Reduce {
		return mergeShare(budget, inputs)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	share, widened := l.widened[a.Stage]
	if !widened || share.Total > budget.Tasks {
		if l.lent > 0 {
			budget.Threads = max(1, min(budget.Threads, int(budget.Tasks/leastMapShare)))
		}
		share = budget.Within(l.gauge.Available()).Share()
	}
	if longest := longestBlock(inputs); longest > share.Longest {
		share, _ = budget.Widen(share, &memory.ShortError{Need: min(longest, budget.Longest())})
	}
	return share
}

func (l *Local) runWithin(ctx context.Context, a Attempt, stage *plan.Stage, inputs []Input, share memory.Share) (Result, error) {
	keep := l.keep(a, stage)
	var compressor *encode.Compressor
	if WritesOutput(stage, a.Kind) {
		if l.setup.HoldOutput {
			keep = 0
		}
		var err error
		if compressor, err = l.takeCompressor(); err != nil {
			return Result{}, err
		}
		defer l.returnCompressor(compressor)
	}
	if a.Kind == Compact || a.Kind == Reduce || stage.Shape == plan.Map {
		l.shelf.Clear()
	}
	if a.Kind == Compact || a.Kind == Reduce {
		result, err := l.merge(ctx, a, stage, inputs, share, keep, compressor)
		if changed := l.store.CheckLenders(); changed != nil {
			l.Release(result.Runs)
			return Result{}, changed
		}
		return result, err
	}
	task := mapstage.Task{
		Plan: l.plan, Stage: stage, Side: a.Side, Tables: l.tables.loaded(), Index: a.Index, Allowed: a.Allowed, Limit: a.Limit,
		Share: share, RunSize: a.RunSize, Keep: keep, Store: l.store, Shelf: &l.shelf, Compressor: compressor, Done: a.Done,
		Workspace: &l.Workspace, MayBorrow: l.Fetch == nil,
	}
	if a.Kind == MapSplit {
		result, err := task.MapSplit(ctx, a.Split, a.Open)
		return Result{Result: result}, err
	}
	result, err := task.MapRows(ctx, runsOf(inputs))
	return Result{Result: result}, err
}

// WritesOutput reports whether a task's run is finished output.
func WritesOutput(stage *plan.Stage, kind Kind) bool {
	return stage.Last && (kind == Reduce || stage.Shape == plan.Map)
}

// takeCompressor returns nil for plain output, and for what the coordinator has yet to lay out.
func (l *Local) takeCompressor() (*encode.Compressor, error) {
	codec := encode.Codec(l.setup.Job.Writing.Compress)
	if codec == encode.Plain || l.plan.Style.LaidOut() {
		return nil, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(l.compressors); n > 0 {
		compressor := l.compressors[n-1]
		l.compressors = l.compressors[:n-1]
		return compressor, nil
	}
	return encode.NewCompressor(codec)
}

func (l *Local) returnCompressor(compressor *encode.Compressor) {
	if compressor != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.compressors = append(l.compressors, compressor)
	}
}
