package task

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/command"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/mapstage"
	"mrx/merge"
	"mrx/reducestage"
	"mrx/spill"
	"mrx/split"
	"mrx/split/mapped"
)

// Kind is what a task does.
type Kind uint8

const (
	// MapSplit maps a stretch of the job's input.
	MapSplit Kind = iota
	// MapRows maps some of the result of an earlier stage.
	MapRows
	// Compact merges sorted runs into one.
	Compact
	// Reduce merges one range of keys and writes its rows.
	Reduce
)

// Maps reports whether the kind is one of the two that map.
func (k Kind) Maps() bool { return k == MapSplit || k == MapRows }

// Spec is a piece of work that gives the same rows wherever it runs, as a plain value that can be sent.
type Spec struct {
	Kind  Kind
	Stage int
	Side  int // of the stage, for a map
	Index int // among the stage's map tasks, or its ranges
	Part  int // of the output, to which the result goes
	Split split.Split
	// Allowed is the number of bad records to pass over, Limit that of rows to write.
	Allowed, Limit int64
	RunSize        memory.Size
}

// WritesOutput reports whether the task's run is finished output.
func (s *Spec) WritesOutput(p *plan.Plan) bool {
	stage := p.Stages[s.Stage]
	return stage.Last && (s.Kind == Reduce || stage.Shape == plan.Map)
}

// Result is what an attempt did. With a Failure, the counts say how far it got.
type Result struct {
	mapstage.Result
	// Unmatched counts a join's left and right rows that have no partner.
	Unmatched [2]int64
	Failure   *Failure
	// Resumed says that an earlier job did the work.
	Resumed bool
}

// Attempt is one try at a task, within a share of memory.
type Attempt struct {
	Spec
	Share memory.Share
	Keep  memory.Size // see spill.Options
	// Done grows as the work goes on: by bytes in a map, and by records in a merge.
	Done *atomic.Int64

	// Its input, by its Kind:
	Open    split.Opener
	Rows    []spill.Run
	Sources []merge.Source
	// MayBorrow says that its runs are read only in this process, so that they may point into the input.
	MayBorrow bool
}

// Runner runs attempts, any number at once, and keeps what those of one job share in a process.
type Runner struct {
	Plan      *plan.Plan
	Store     *spill.Store
	Workspace command.Workspace
	// Mapped has the input files that runs point into.
	Mapped  mapped.Files
	Buffers memory.BufferPool

	tablesLock chan struct{}               // held while a table is fetched, which may take long
	tables     map[int]*mapstage.JoinTable // by the stage that made each

	compressorsMu sync.Mutex
	compressors   []*encode.Compressor // idle ones
}

// NewRunner returns a Runner that keeps its runs in store.
func NewRunner(p *plan.Plan, store *spill.Store) *Runner {
	return &Runner{Plan: p, Store: store, Workspace: command.Workspace{Files: p.Job.Files}, tablesLock: make(chan struct{}, 1), tables: map[int]*mapstage.JoinTable{}}
}

// Close frees the buffers and tables, and removes the files that were shipped for commands.
func (r *Runner) Close() {
	r.Buffers.Clear()
	r.Mapped.Close()
	for _, table := range r.tables {
		table.Free()
	}
	r.Workspace.Close()
}

// Release drops runs.
func (r *Runner) Release(runs []spill.Run) {
	for _, run := range runs {
		r.Store.Release(run.ID)
	}
}

// LoadTables builds the hash tables that a map task looks rows up in, unless an
// earlier task has. rowsOf brings a stage's result into the store until release is called.
func (r *Runner) LoadTables(s *Spec, rowsOf func(stage int) (rows []spill.Run, release func(), err error)) error {
	if !s.Kind.Maps() {
		return nil
	}
	r.tablesLock <- struct{}{}
	defer func() { <-r.tablesLock }()
	for side := r.Plan.Stages[s.Stage].Sides[s.Side]; side.Lookup != nil; side = side.Lookup.Left {
		if r.tables[side.Lookup.Table] != nil {
			continue
		}
		rows, release, err := rowsOf(side.Lookup.Table)
		if err != nil {
			return err
		}
		table, err := mapstage.LoadJoinTable(side.Lookup, r.Store, rows)
		release()
		if err != nil {
			return err
		}
		r.tables[side.Lookup.Table] = table
	}
	return nil
}

// Run makes one attempt. Its error is not yet a Failure, since more memory or another machine may cure it.
func (r *Runner) Run(ctx context.Context, a Attempt) (result Result, err error) {
	var compressor *encode.Compressor
	if codec := encode.Codec(r.Plan.Job.Writing.Compress); codec != encode.Plain && a.WritesOutput(r.Plan) && !r.Plan.Style.LaidOut() {
		if compressor, err = r.takeCompressor(codec); err != nil {
			return result, err
		}
		defer r.returnCompressor(compressor)
	}
	if a.Kind.Maps() {
		result.Result, err = r.runMap(ctx, a, compressor)
		return result, err
	}
	t := reducestage.Task{
		Plan: r.Plan, Stage: r.Plan.Stages[a.Stage], Part: a.Part, Limit: a.Limit,
		Share: a.Share, Keep: a.Keep, Store: r.Store, Workspace: &r.Workspace, Compressor: compressor, Done: a.Done,
	}
	run := t.Reduce
	if a.Kind == Compact {
		run = t.Compact
	}
	merged, err := run(ctx, a.Sources)
	result.Records, result.Rows, result.Unmatched = merged.Records, merged.Rows, merged.Unmatched
	result.Counters, result.Log = merged.Counters, merged.Log
	if err == nil {
		result.Runs = []spill.Run{merged.Run}
	}
	return result, err
}

func (r *Runner) runMap(ctx context.Context, a Attempt, compressor *encode.Compressor) (mapstage.Result, error) {
	r.tablesLock <- struct{}{}
	tables := maps.Clone(r.tables)
	<-r.tablesLock
	t := mapstage.Task{
		Plan: r.Plan, Stage: r.Plan.Stages[a.Stage], Side: a.Side, Tables: tables, Index: a.Index, Allowed: a.Allowed, Limit: a.Limit,
		Share: a.Share, RunSize: a.RunSize, Keep: a.Keep, Store: r.Store, Buffers: &r.Buffers, Workspace: &r.Workspace,
		Compressor: compressor, Done: a.Done,
	}
	if a.MayBorrow {
		t.Mapped = &r.Mapped
	}
	if a.Kind == MapSplit {
		return t.MapSplit(ctx, a.Split, a.Open)
	}
	return t.MapRows(ctx, a.Rows)
}

func (r *Runner) takeCompressor(codec encode.Codec) (*encode.Compressor, error) {
	r.compressorsMu.Lock()
	defer r.compressorsMu.Unlock()
	if n := len(r.compressors); n > 0 {
		compressor := r.compressors[n-1]
		r.compressors = r.compressors[:n-1]
		return compressor, nil
	}
	return encode.NewCompressor(codec)
}

func (r *Runner) returnCompressor(compressor *encode.Compressor) {
	r.compressorsMu.Lock()
	defer r.compressorsMu.Unlock()
	r.compressors = append(r.compressors, compressor)
}

// WithRoomFor returns a share that holds a record of the given size, or the longest that the budget can.
func WithRoomFor(budget memory.Budget, share memory.Share, record memory.Size) memory.Share {
	if record > share.Longest {
		share, _ = budget.Widen(share, &memory.ShortError{Need: min(record, budget.Longest())})
	}
	return share
}

// RetryWider calls try again with a larger share for as long as it is short of
// memory and the budget has more.
func RetryWider(budget memory.Budget, share memory.Share, try func(memory.Share) (Result, error)) (Result, error) {
	for {
		result, err := try(share)
		short, isShort := errors.AsType[*memory.ShortError](err)
		if !isShort {
			return result, err
		}
		wider, fits := budget.Widen(share, short)
		if !fits {
			return result, err
		}
		share = wider
	}
}
