package encode

import (
	"slices"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const (
	// leastBatchRows is where it starts to pay to prepare the columns.
	leastBatchRows = 8
	// mostBatchCells bounds what is prepared at a time.
	mostBatchCells = 4096
)

// batchWriter is the storage with which an Encoder writes many rows at once.
type batchWriter struct {
	columns []simd.Column
	// quoted marks the columns of JSON strings, whose quotes are part of the text around them.
	quoted []bool
	// cells and text hold the columns that had to be spelled first.
	cells []string
	text  []byte
}

func (e *Encoder) suitsBatch(cols []*column.Vector, from, to int) bool {
	switch {
	case !simd.WritesRows() || e.format == job.Table || to-from < leastBatchRows:
		return false
	case len(cols) == 1 && e.format == job.CSV: // a blank row is written in its own way
		return cols[0].Type == column.Text && !slices.Contains(cols[0].Text[from:to], "")
	}
	return len(cols) > 0 && len(cols) <= mostBatchCells/leastBatchRows
}

// appendBatch is AppendRows by vector copies. Only the cells that need an escape are written singly.
func (e *Encoder) appendBatch(dst []byte, cols []*column.Vector, from, to int) []byte {
	specials := simd.Specials{A: e.sep, B: e.sep, Below: '\r' + 1}
	switch e.format {
	case job.CSV:
		specials.B = '"'
	case job.JSONL:
		specials = simd.Specials{A: '"', B: '\\', Below: ' ', NonASCII: true}
	}
	for b := &e.batch; from < to; {
		n := min(to-from, mostBatchCells/len(cols))
		e.prepare(cols, from, from+n)
		// Each row ends with the opening of the next.
		start := len(dst)
		dst = e.appendOpening(dst, 0)
		opening := len(dst) - start
		for row, i := 0, 0; ; {
			dst, row, i = simd.WriteRows(slices.Grow(dst, 4*simd.RowSlack), b.columns, specials, row, i, n)
			if row == n {
				break
			}
			if b.quoted[i] {
				dst = e.appendCell(dst[:len(dst)-1], i, cols[i], from+row)
				dst = dst[:len(dst)-1]
			} else {
				dst = e.appendCell(dst, i, cols[i], from+row)
			}
			dst = append(dst, b.columns[i].After...)
			if i++; i == len(cols) {
				row, i = row+1, 0
			}
		}
		dst, from = dst[:len(dst)-opening], from+n
	}
	return dst
}

// prepare sets the batch's columns to some rows of cols.
func (e *Encoder) prepare(cols []*column.Vector, from, to int) {
	b, n := &e.batch, to-from
	b.columns, b.quoted = column.Resize(b.columns, len(cols)), column.Resize(b.quoted, len(cols))
	b.cells, b.text = column.Resize(b.cells, n*len(cols)), b.text[:0]
	for i, v := range cols {
		c := &b.columns[i]
		var asIs bool
		if asIs, b.quoted[i] = e.standsAsIs(i, v, from, to); asIs {
			c.Cells, c.Verbatim = v.Text[from:to], e.verbatim || e.formatted && i == 0 && e.format != job.JSONL
		} else {
			c.Cells, c.Verbatim = b.cells[i*n:][:n], true
			e.spell(c.Cells, i, v, from)
		}
	}
	for i := range b.columns {
		after, next := b.columns[i].After[:0], (i+1)%len(cols)
		if b.quoted[i] {
			after = append(after, '"')
		}
		if next == 0 {
			after = e.appendEnd(after, false)
		}
		b.columns[i].After = slices.Grow(e.appendOpening(after, next), simd.RowSlack)
	}
}

// appendOpening appends what stands before the text of a prepared column.
func (e *Encoder) appendOpening(dst []byte, i int) []byte {
	if dst = e.appendLead(dst, i); e.batch.quoted[i] {
		return append(dst, '"')
	}
	return dst
}

// standsAsIs reports whether the cells of column i are its text, unless that
// has special bytes, and whether they are all in quotes.
func (e *Encoder) standsAsIs(i int, v *column.Vector, from, to int) (asIs, quoted bool) {
	if v.Type.Numeric() {
		return false, false
	}
	if len(v.Tags) == 0 {
		return true, e.format == job.JSONL
	}
	tags := v.Tags[from:to]
	if e.format != job.JSONL {
		return i < e.firstValue || !slices.Contains(tags, column.Literal) || !slices.Contains(v.Text[from:to], "null"), false
	}
	if !slices.Equal(tags[1:], tags[:len(tags)-1]) || tags[0] == column.Absent {
		return false, false
	}
	return true, tags[0] == column.String || v.Type != column.Mixed
}

// spell fills cells with those of column i, from a row on.
func (e *Encoder) spell(cells []string, i int, v *column.Vector, from int) {
	// Cells that outgrow the text leave the earlier ones valid in the old one.
	text := e.batch.text
	for row := 0; row < len(cells); row++ {
		if v.Type == column.Number && !e.sepInNumbers {
			var done int
			done, text = decimal.SpellRun(cells[row:], v.Num[from+row:], text)
			if row += done; row == len(cells) {
				break
			}
		}
		start := len(text)
		text = e.appendCell(text, i, v, from+row)
		cells[row] = word.String(text[start:])
	}
	e.batch.text = text
}
