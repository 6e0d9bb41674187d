package mapstage

import (
	"slices"
	"sync/atomic"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
	"mrx/spill"
	"mrx/split"
)

// rowReader reads the result of the stage before as batches.
type rowReader struct {
	label   string
	input   *plan.Input
	piped   bool // the rows are a command's lines
	columns column.Batch
	shown   []*column.Vector // the columns that make up a row's text
	encoder *encode.Encoder
	rows    []string
	most    int // rows at once
	arena   column.Arena
	before  int64 // rows
}

func newRowReader(side *plan.Side, most int) *rowReader {
	r := &rowReader{label: side.Label, most: most, input: side.Input, piped: side.Piped}
	r.columns.Columns = make([]column.Vector, len(r.input.Types))
	for i, t := range r.input.Types {
		r.columns.Columns[i].Type = t
		if r.input.Shown == 0 || i < r.input.Shown {
			r.shown = append(r.shown, &r.columns.Columns[i])
		}
	}
	r.encoder = encode.NewEncoder(encode.Style{Format: job.TSV, Names: make([]string, len(r.shown)), LoneText: len(r.shown) == 1})
	return r
}

// eachRowBatch hands on the rows of a stage's result, up to most at a time, and the bytes that they take.
func eachRowBatch(store *spill.Store, runs []spill.Run, most int, visit func(rows []string, bytes int) error) error {
	var rows []string
	for _, run := range runs {
		reader, err := store.Open(run.ID, spill.Range{})
		if err != nil {
			return err
		}
		for block, err := range spill.Blocks(reader, run) {
			for at := 0; at < len(block) && err == nil; {
				start := at
				for rows = rows[:0]; at < len(block) && len(rows) < most; {
					_, value, end := spill.Bounds(block, at)
					rows, at = append(rows, word.String(block[value:end])), end
				}
				err = visit(rows, at-start)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *rowReader) read(store *spill.Store, runs []spill.Run, done *atomic.Int64, visit visitor) (split.Extent, error) {
	err := eachRowBatch(store, runs, r.most, func(rows []string, bytes int) error {
		r.decode(rows)
		err := visit(&r.columns, r)
		r.before += int64(len(rows))
		done.Add(int64(bytes))
		return err
	})
	return split.Extent{Lines: r.before}, err
}

// decode fills the batch.
func (r *rowReader) decode(rows []string) {
	r.rows, r.columns.Len = rows, len(rows)
	if r.piped {
		cutFields(&r.columns, r.input, r.rows)
		return
	}
	for i, field := range r.input.Fields {
		if v := &r.columns.Columns[i]; field.Kind == column.Line && r.input.Shown > 0 {
			r.fillLines(v)
		} else {
			rowcode.Decode(r.rows, v)
		}
	}
}

func (r *rowReader) fillLines(v *column.Vector) {
	r.arena.Reset()
	v.Text = column.Resize(v.Text, r.columns.Len)
	for row := range v.Text {
		line := r.encoder.AppendRows(r.arena.Tail(0), r.shown, row, row+1)
		v.Text[row] = r.arena.Keep(line[:len(line)-1])
	}
}

func (r *rowReader) Raw(row int) string {
	if r.piped {
		return r.rows[row]
	}
	if at := slices.Index(r.input.Fields, column.Field{Kind: column.Line}); at >= 0 {
		return r.columns.Columns[at].Text[row] + "\n"
	}
	return string(r.encoder.AppendRows(nil, r.shown, row, row+1))
}

func (r *rowReader) Blame(row int, err error) error {
	return &split.Error{File: r.label, Line: r.before + int64(row) + 1, Row: true, Err: err}
}
