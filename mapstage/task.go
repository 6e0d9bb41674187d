// Package mapstage runs map tasks. It computes a stage's keys and values for
// each batch of a split, combines those of equal keys where that pays, and
// writes them as sorted runs. A stage that only maps writes its result instead.
// Nothing that a task builds outlives it but its runs.
package mapstage

import (
	"context"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/command"
	"mrx/internal/command/jobconf"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/spill"
	"mrx/split"
	"mrx/split/mapped"
)

// ordinalBits is the room for one task's rows in a row's ordinal.
const ordinalBits = 36

// Task is one attempt at mapping a stretch of a stage's input.
type Task struct {
	Plan  *plan.Plan
	Stage *plan.Stage
	Side  int
	// Tables has the result of each of the stage's Tables.
	Tables map[int]*JoinTable
	Index  int // among the stage's tasks
	// Allowed is the number of bad records to pass over, and Limit that of the
	// rows that a stage which only maps may write.
	Allowed, Limit int64

	Share     memory.Share
	RunSize   memory.Size // the most that is worth sorting at a time
	Keep      memory.Size // see spill.Options
	Store     *spill.Store
	Buffers   *memory.BufferPool
	Workspace *command.Workspace
	// Compressor is for a last stage's result, or nil.
	Compressor *encode.Compressor
	// Mapped, if set, says that the runs are read only in this process, so that they may point into the input.
	Mapped *mapped.Files
	// Done grows by the bytes of input as they are read.
	Done *atomic.Int64

	borrowed *mapped.File // that its runs point into, if any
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
	// Counters are those that commands have reported, by name, and Log is the
	// end of what else they wrote on standard error.
	Counters map[string]int64
	Log      string
	// Seen says for each field whether any record had it.
	Seen []bool
	// Lookups has an entry for each table of the side, from its Source on.
	Lookups []*Lookups
	// Findings go with the side's Checks.
	Findings []expr.Finding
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
func (t *Task) MapSplit(ctx context.Context, s split.Split, open split.Opener) (Result, error) {
	m, source := &mapper{Task: t}, t.source()
	if t.Plan.Job.Streaming != nil {
		piece := s.Pieces[0]
		in := &hadoopInput{Hadoop: t.Stage.Piping.Hadoop, piece: piece}
		m.input, m.env = describe(s), jobconf.MapEnv(in.Hadoop, t.Index, piece.File.Name, piece.Start, piece.End-piece.Start)
		result, err := m.run(ctx, func(visit visitor) (split.Extent, error) { return in.read(ctx, t, open, visit) })
		result.Records = in.records // a row may have been many lines
		return result, err
	}
	in, rules := source.Input, split.RulesOf(&t.Plan.Inputs[source.From.Input])
	if name := s.Pieces[0].Input().Name; t.Stage.Piping != nil {
		m.input, m.env = describe(s), []string{"mapreduce_map_input_file=" + name, "map_input_file=" + name}
	}
	t.Share = rules.ShareFor(t.Share)
	reader := split.Reader{
		Rules: rules, Fields: in.Fields, Complete: in.Complete, Rows: t.Stage.BatchRows(), Share: t.Share, Open: open, Done: t.Done,
		Filter: expr.Filter(source.Spec, in), Zone: source.Spec.Calendar.Zone, Missing: t.Plan.Job.Missing, KeepsRecords: t.Plan.Job.KeepRejects,
	}
	if t.mayBorrow(s) {
		reader.MapWhole = m.wholeMapper(s.Pieces[0].Start)
	}
	if t.Limit == job.NoLimit { // else the count of records would not be exact
		reader.Wanted = expr.LinePattern(source.Spec, in)
	}
	return m.run(ctx, func(visit visitor) (split.Extent, error) {
		defer func() { m.result.Records += reader.Unwanted }()
		return reader.Read(ctx, s, func(b *split.Batch) error {
			m.textBatch = b
			return visit(&b.Batch, b)
		})
	})
}

// MapRows maps the rows that the stage before has written.
func (t *Task) MapRows(ctx context.Context, runs []spill.Run) (Result, error) {
	m := &mapper{Task: t, input: t.source().Label}
	return m.run(ctx, func(visit visitor) (split.Extent, error) {
		return newRowReader(t.source(), t.Stage.BatchRows()).read(t.Store, runs, t.Done, visit)
	})
}

func (t *Task) source() *plan.Side { return t.Stage.Sides[t.Side].Source() }
