package mapstage

import (
	"slices"
	"sync/atomic"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/output"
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
	encoder *output.Encoder
	rows    []string
	most    int // rows at once
	arena   column.Arena
	before  int64 // rows
}

func newRowReader(stage *plan.Stage) *rowReader {
	r := &rowReader{label: stage.Label, most: stage.BatchRows(), input: stage.Sides[0].Input, piped: stage.Sides[0].Piped}
	r.columns.Columns = make([]column.Vector, len(r.input.Types))
	for i, t := range r.input.Types {
		r.columns.Columns[i].Type = t
		if r.input.Shown == 0 || i < r.input.Shown {
			r.shown = append(r.shown, &r.columns.Columns[i])
		}
	}
	r.encoder = output.NewEncoder(output.Style{Format: job.TSV, Names: make([]string, len(r.shown)), LoneText: len(r.shown) == 1})
	return r
}

func (r *rowReader) read(store *spill.Store, runs []spill.Run, done *atomic.Int64, visit visitor) (extent split.Extent, _ error) {
	for _, run := range runs {
		reader, err := store.Open(run.ID, spill.Range{})
		if err != nil {
			return extent, err
		}
		for block, err := range spill.Blocks(reader, run) {
			for at := 0; at < len(block) && err == nil; {
				at = r.decode(block, at)
				err = visit(&r.columns, r)
				r.before += int64(r.columns.Len)
			}
			if err != nil {
				return extent, err
			}
			done.Add(int64(len(block)))
		}
	}
	return split.Extent{Lines: r.before}, nil
}

// decode fills the batch from block[at:], and returns where it stopped.
func (r *rowReader) decode(block []byte, at int) int {
	r.rows = r.rows[:0]
	for at < len(block) && len(r.rows) < r.most {
		_, value, end := spill.Bounds(block, at)
		r.rows, at = append(r.rows, word.String(block[value:end])), end
	}
	if r.columns.Len = len(r.rows); r.piped {
		cutFields(&r.columns, r.input, r.rows)
		return at
	}
	for i, field := range r.input.Fields {
		if v := &r.columns.Columns[i]; field.Kind == column.Line && r.input.Shown > 0 {
			r.fillLines(v)
		} else {
			rowcode.Decode(r.rows, v)
		}
	}
	return at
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
