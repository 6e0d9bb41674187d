package worker

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
)

// leastMapShare keeps what the outputRoom has left from being cut too small for a map.
const leastMapShare = 8 * memory.MiB

// Local runs tasks in this process, each within a share of one budget.
type Local struct {
	// Index is this worker's place among the job's, and Fetch reaches the others.
	Index int
	Fetch Fetcher
	// SpareFetches bounds those that run beside the one of each task.
	SpareFetches *semaphore.Weighted
	*task.Runner

	budget     memory.Budget
	memory     *semaphore.Weighted
	gauge      *memory.Gauge
	prefetched copies
	fetching   *fetchQueue

	mu sync.Mutex
	// widened has the shares that long records have called for, by stage, so
	// that later tasks need not fail first.
	widened map[int]memory.Share
	working int // tasks that count on the memory as it is divided now

	// outputRoom is moved from the tasks' memory to the runs', once, when the last merges begin.
	outputRoom memory.Size
	moveRoom   sync.Once
}

// NewLocal returns a worker that keeps its runs in store. The caller must Close it.
func NewLocal(p *plan.Plan, budget memory.Budget, store *spill.Store) *Local {
	return &Local{
		Runner: task.NewRunner(p, store), budget: budget,
		SpareFetches: semaphore.NewWeighted(0),
		memory:       semaphore.NewWeighted(int64(budget.Tasks)), widened: map[int]memory.Share{},
		prefetched: copies{kept: map[origin]Copy{}}, fetching: newFetchQueue(), gauge: memory.NewGauge(),
	}
}

// Close stops what is being fetched ahead, and frees what the tasks have shared.
func (l *Local) Close() {
	l.fetching.close()
	l.Runner.Close()
}

// Budget is the division of this process's memory.
func (l *Local) Budget() memory.Budget { return l.budget }

// Context never ends: the coordinator cannot outlive its own process.
func (l *Local) Context() context.Context { return context.Background() }

// Run makes one attempt.
func (l *Local) Run(ctx context.Context, a Attempt) (result Result, err error) {
	stage := l.Plan.Stages[a.Stage]
	if a.Kind == task.Reduce && stage.Last {
		l.moveRoom.Do(func() { l.makeOutputRoom(a.Inputs, stage) })
	}
	inputs := &gathered{fetchKept: a.FetchKept}
	defer inputs.release()
	rows, err := l.loadTables(ctx, a.Task, inputs)
	if err == nil {
		err = l.gather(ctx, rows, a.Ahead, l.keep(a, stage), inputs)
	}
	if err == nil {
		result.Result, err = l.runWidening(ctx, a, stage, inputs.local)
	}
	result.Fetched, result.Prefetched = inputs.fetched, inputs.prefetched
	return l.Settle(ctx, result, err)
}

// Gather brings a Write's inputs into the local store, until release is called, and counts that in result.
func (l *Local) Gather(ctx context.Context, a Attempt, result *Result) (runs []spill.Run, release func(), err error) {
	g := &gathered{fetchKept: a.FetchKept}
	err = l.gather(ctx, a.Inputs, nil, l.budget.Runs, g)
	result.Fetched = g.fetched
	return runsOf(g.local), g.release, err
}

// Settle tells an attempt that was lost from a fault of the job, as Worker.Run does.
func (l *Local) Settle(ctx context.Context, result Result, err error) (Result, error) {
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
	if a.Kind == task.Reduce && stage.Last {
		return l.budget.Runs + l.outputRoom
	}
	return l.budget.Runs
}

// makeOutputRoom gives finished output the memory that the last merges do not need.
func (l *Local) makeOutputRoom(inputs []Input, stage *plan.Stage) {
	l.Buffers.Clear()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Fetch != nil && len(l.widened) > 0 {
		return // a map that is run again may need it all
	}
	if spare := Window(l.budget, stage, inputs); l.working == 0 && l.memory.TryAcquire(int64(spare)) {
		l.outputRoom = spare
	}
}

// addWorking counts tasks in or out, and returns the budget less the outputRoom.
// That binds every task, since a map may have to run again among the last merges.
func (l *Local) addWorking(n int) memory.Budget {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.working += n
	budget := l.budget
	budget.Tasks -= l.outputRoom
	return budget
}

// runWidening tries again with a larger share while something does not fit.
func (l *Local) runWidening(ctx context.Context, a Attempt, stage *plan.Stage, inputs []Input) (task.Result, error) {
	budget := l.addWorking(1)
	defer l.addWorking(-1)
	first := l.firstShare(a, budget, inputs)
	return task.RetryWider(budget, first, func(share memory.Share) (task.Result, error) {
		if share != first && a.Kind.Maps() {
			l.mu.Lock()
			l.widened[a.Stage] = share
			l.mu.Unlock()
		}
		if err := l.memory.Acquire(ctx, int64(share.Total)); err != nil {
			return task.Result{}, err
		}
		defer l.memory.Release(int64(share.Total))
		a.Done.Store(0)
		return l.runWithin(ctx, a, stage, inputs, share)
	})
}

func (l *Local) firstShare(a Attempt, budget memory.Budget, inputs []Input) memory.Share {
	if !a.Kind.Maps() {
		return mergeShare(budget, inputs)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	share, widened := l.widened[a.Stage]
	if !widened || share.Total > budget.Tasks {
		if l.outputRoom > 0 {
			budget.Threads = max(1, min(budget.Threads, int(budget.Tasks/leastMapShare)))
		}
		share = budget.Within(l.gauge.Available()).Share()
	}
	return task.WithRoomFor(budget, share, longestBlock(inputs))
}

func (l *Local) runWithin(ctx context.Context, a Attempt, stage *plan.Stage, inputs []Input, share memory.Share) (task.Result, error) {
	attempt := task.Attempt{Spec: a.Spec, Share: share, Keep: l.keep(a, stage), Done: a.Done, Open: a.Open, MayBorrow: l.Fetch == nil}
	if a.Hold == HoldOnDisk && a.WritesOutput(l.Plan) {
		attempt.Keep = 0
	}
	if !a.Kind.Maps() || stage.Shape == plan.Map {
		l.Buffers.Clear() // only a map that sorts has use for them
	}
	if a.Kind.Maps() {
		attempt.Rows = runsOf(inputs)
		return l.Runner.Run(ctx, attempt)
	}
	result, err := l.merge(ctx, attempt, inputs)
	if changed := l.Mapped.Check(); changed != nil {
		l.Release(result.Runs)
		return task.Result{}, changed
	}
	return result, err
}
