package mapstage

import (
	"cmp"
	"context"
	"errors"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/reducestage/emit"
	"mrx/spill"
	"mrx/split"
)

// mapper is a running Task.
type mapper struct {
	*Task
	side        *plan.Side
	program     program
	sink        sink
	regions     []*memory.Region // of the sink
	rejects     *spill.Writer
	mappedInput *spill.MappedInput // of the file being read, if its records need no copy
	result      Result
	// textBatch is the batch being mapped, if it was read from the job's input.
	textBatch *split.Batch
	// input and env tell a command's error, and the command, what it reads.
	input string
	env   []string

	ordinal  int64
	numbered expr.Rows
	ordinals column.Vector
	// lastRecord is the record of the batch whose row reached the limit, if one has.
	lastRecord int
}

func (m *mapper) run(ctx context.Context, read func(visitor) (split.Extent, error)) (_ Result, err error) {
	m.side, m.ordinal, m.lastRecord = m.Stage.Sides[m.Side], int64(m.Index)<<ordinalBits, plan.None
	m.result.Counts, m.result.Seen = make([]int64, len(m.side.Spec.Counters)), make([]bool, len(m.source().Input.Fields))
	if m.program, err = m.compile(m.side); err != nil {
		return Result{}, err
	}
	defer func() {
		for _, region := range m.regions {
			region.Free()
		}
	}()
	if m.sink, err = m.newSink(ctx); err != nil {
		return Result{}, err
	}
	add := m.add
	if m.multiplies() {
		add = m.addInPortions
	}
	readAll := func() (err error) {
		m.result.Extent, err = read(func(columns *column.Batch, b batch) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return m.visit(columns, b, add)
		})
		return err
	}
	if piper, pipes := m.sink.(*piper); pipes {
		err = piper.around(readAll)
	} else {
		err = readAll()
	}
	if errors.Is(err, emit.ErrFull) {
		err = nil
	}
	m.result.Findings = m.program.Findings()
	return m.finish(err)
}

func (m *mapper) newSink(ctx context.Context) (sink, error) {
	switch {
	case m.Stage.Piping != nil:
		return newPiper(ctx, m)
	case m.Plan.Job.Index != nil:
		return newIndexer(m)
	case m.Stage.Shape == plan.Map:
		return newPasser(m), nil
	case m.Stage.Shape == plan.Group:
		return newCombiner(m)
	case m.Stage.Windows != nil:
		return newWindowKeyer(m)
	case m.Stage.Sampling != nil:
		return newSampler(m)
	case m.Stage.Ranks():
		return newRanker(m)
	default:
		return newKeyer(m)
	}
}

// newRegion returns one that is freed when the task ends.
func (m *mapper) newRegion(size int) (*memory.Region, error) {
	region, err := memory.NewRegion(size)
	if err == nil {
		m.regions = append(m.regions, region)
	}
	return region, err
}

func (m *mapper) visit(columns *column.Batch, b batch, add func(*expr.Rows) error) error {
	m.noteSeen(columns)
	found, err := m.program.Run(columns, int(2*m.Share.Longest), add)
	if tooLong, ok := errors.AsType[*expr.RoomError](err); ok {
		// A bad record or the limit may come before it.
		err = b.Blame(tooLong.Record, err)
	} else if _, short := errors.AsType[*memory.ShortError](err); short {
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
		m.result.Skipped++
		if m.result.Skipped > m.Allowed {
			return b.Blame(fault.Row, &BadRecord{fault.Err})
		}
		m.reject(b, fault.Row)
	}
	if m.lastRecord != plan.None {
		return emit.ErrFull
	}
	return err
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
			m.result.Seen[i] = b.Columns[i].HasValue()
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
		rejects, err = []spill.Run{run}, cmp.Or(err, closeErr)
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
