// Package mapstage runs map tasks. It computes a stage's keys and values for
// each batch of a split, combines those of equal keys where that pays, and
// writes them as sorted runs. A stage that only maps writes its result instead.
// Nothing that a task builds outlives it but its runs.
package mapstage

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"mrx/internal/column"
	"mrx/internal/decimal"
	"mrx/internal/emit"
	"mrx/internal/expr"
	"mrx/internal/memory"
	"mrx/internal/output"
	"mrx/internal/plan"
	"mrx/spill"
	"mrx/split"
)

// ordinalBits is the room for one task's rows in a row's ordinal.
const ordinalBits = 36

// Task is one attempt at mapping a stretch of a stage's input.
type Task struct {
	Plan  *plan.Plan
	Stage *plan.Stage
	Side  int
	Index int // among the stage's tasks
	// Allowed is the number of bad records to pass over, and Limit that of the
	// rows that a stage which only maps may write.
	Allowed, Limit int64

	Share   memory.Share
	RunSize memory.Size // the most that is worth sorting at a time
	Keep    memory.Size // see spill.Options
	Store   *spill.Store
	Shelf   *memory.Shelf
	// Compressor is for a last stage's result, or nil.
	Compressor *output.Compressor
	// Done grows by the bytes of input as they are read.
	Done *atomic.Int64
}

// Result is what a task did. If it failed, the counts say how far it got, and
// there are no runs.
type Result struct {
	Runs    []spill.Run
	Rejects []spill.Run
	Extent  split.Extent
	Records int64 // read, bad ones included
	Skipped int64
	Rows    int64   // written by a stage that only maps
	Counts  []int64 // of the side's counters
	// Counters are those that commands have reported, by name.
	Counters map[string]int64
	// Seen says for each field whether any record had it.
	Seen []bool
}

// batch is records from either kind of input.
type batch interface {
	// Raw returns a record as text, with a line end.
	Raw(row int) string
	// Blame returns err as the fault of a record.
	Blame(row int, err error) error
}

type visitor func(*column.Batch, batch) error

// sink takes a task's rows.
type sink interface {
	add(rows *expr.Rows) error
	// finish returns the runs, also the finished ones after an error.
	finish(failed bool) ([]spill.Run, error)
}

// MapSplit maps a stretch of the job's input.
func (t *Task) MapSplit(ctx context.Context, s split.Split, rules split.Rules, open split.Opener) (Result, error) {
	in := t.Stage.Sides[t.Side].Input
	reader := split.Reader{Rules: rules, Fields: in.Fields, Complete: in.Complete, Share: t.Share, Open: open, Done: t.Done}
	if t.Plan.Job.Index != nil {
		return t.index(ctx, &reader, s)
	}
	return t.run(ctx, func(visit visitor) (split.Extent, error) {
		return reader.Read(ctx, s, func(b *split.Batch) error { return visit(&b.Batch, b) })
	})
}

// MapRows maps the rows that the stage before has written.
func (t *Task) MapRows(ctx context.Context, runs []spill.Run) (Result, error) {
	return t.run(ctx, func(visit visitor) (split.Extent, error) {
		return newRowReader(t.Stage).read(t.Store, runs, t.Done, visit)
	})
}

// mapper is a running Task.
type mapper struct {
	*Task
	side    *plan.Side
	program *expr.Program
	sink    sink
	rejects *spill.Writer
	result  Result

	ordinal  int64
	numbered expr.Rows
	ordinals column.Vector
	// lastRecord is the record of the batch whose row reached the limit, if one has.
	lastRecord int
}

func (t *Task) run(ctx context.Context, read func(visitor) (split.Extent, error)) (_ Result, err error) {
	m := &mapper{Task: t, side: t.Stage.Sides[t.Side], ordinal: int64(t.Index) << ordinalBits, lastRecord: plan.None}
	m.result.Counts, m.result.Seen = make([]int64, len(m.side.Spec.Counters)), make([]bool, len(m.side.Input.Fields))
	if m.program, err = m.side.Compile(); err != nil {
		return Result{}, err
	}
	if m.sink, err = m.newSink(); err != nil {
		return Result{}, err
	}
	add := m.add
	m.result.Extent, err = read(func(columns *column.Batch, b batch) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return m.visit(columns, b, add)
	})
	if errors.Is(err, emit.ErrFull) {
		err = nil
	}
	return m.finish(err)
}

func (m *mapper) newSink() (sink, error) {
	switch m.Stage.Shape {
	case plan.Map:
		return newPasser(m), nil
	case plan.Group:
		return newCombiner(m)
	default:
		return newKeyer(m)
	}
}

func (m *mapper) visit(columns *column.Batch, b batch, add func(*expr.Rows) error) error {
	m.noteSeen(columns)
	found, err := m.program.Run(columns, int(2*m.Share.Longest), add)
	if _, short := errors.AsType[*memory.ShortError](err); short {
		return b.Blame(longestRecord(columns), err)
	} else if err != nil {
		return err
	}
	records := columns.Len
	if m.lastRecord != plan.None {
		records = m.lastRecord + 1
	}
	m.result.Records += int64(records)
	for i, n := range found.Counts {
		m.result.Counts[i] += n
	}
	for _, fault := range found.Faults {
		if fault.Row >= records {
			break
		}
		if m.result.Skipped++; m.result.Skipped > m.Allowed {
			return b.Blame(fault.Row, &BadRecord{fault.Err})
		}
		m.reject(b, fault.Row)
	}
	if m.lastRecord != plan.None {
		return emit.ErrFull
	}
	return nil
}

// BadRecord is a fault that --skip-bad could have passed over.
type BadRecord struct{ Err error }

func (e *BadRecord) Error() string { return e.Err.Error() }
func (e *BadRecord) Unwrap() error { return e.Err }

func longestRecord(b *column.Batch) (longest int) {
	for row := range b.Starts {
		if b.Ends[row]-b.Starts[row] > b.Ends[longest]-b.Starts[longest] {
			longest = row
		}
	}
	return longest
}

func (m *mapper) noteSeen(b *column.Batch) {
	for i, seen := range m.result.Seen {
		if !seen {
			tags := b.Columns[i].Tags
			m.result.Seen[i] = len(tags) == 0 || slices.ContainsFunc(tags, func(t column.Tag) bool { return t != column.Absent })
		}
	}
}

func (m *mapper) reject(b batch, row int) {
	if !m.Plan.Job.KeepRejects {
		return
	}
	if m.rejects == nil {
		m.rejects = m.Store.NewWriter(spill.Options{BlockSize: spill.RecordBlock, Keep: m.Keep})
	}
	m.rejects.Put(b.Raw(row))
}

func (m *mapper) add(rows *expr.Rows) error {
	if m.side.Ordinal == plan.None {
		return m.sink.add(rows)
	}
	m.ordinals = column.Vector{Type: column.Number, Num: column.Resize(m.ordinals.Num, rows.Len)}
	for i := range m.ordinals.Num {
		m.ordinals.Num[i] = decimal.Int(m.ordinal)
		m.ordinal++
	}
	m.numbered = expr.Rows{Len: rows.Len, Records: rows.Records, Columns: append(m.numbered.Columns[:0], rows.Columns...)}
	m.numbered.Columns[m.side.Ordinal] = &m.ordinals
	return m.sink.add(&m.numbered)
}

func (m *mapper) finish(err error) (Result, error) {
	runs, sinkErr := m.sink.finish(err != nil)
	if err == nil {
		err = sinkErr
	}
	var rejects []spill.Run
	if m.rejects != nil {
		run, closeErr := m.rejects.Close()
		if rejects = []spill.Run{run}; err == nil {
			err = closeErr
		}
	}
	if err != nil {
		for _, run := range append(runs, rejects...) {
			m.Store.Release(run.ID)
		}
		return m.result, err
	}
	m.result.Runs, m.result.Rejects = runs, rejects
	return m.result, nil
}

// pick appends the chosen columns of rows to into.
func pick(into []*column.Vector, rows *expr.Rows, chosen []int) []*column.Vector {
	for _, at := range chosen {
		into = append(into, rows.Columns[at])
	}
	return into
}
