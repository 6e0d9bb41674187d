package mapstage

import (
	"slices"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
)

// A record is made of pieces: columns of encoded text, which are joined row by row.

func oneByte(b byte) string { return string([]byte{b}) }

// repeat returns a column of n times s, in the storage of into.
func repeat[T any](into []T, s T, n int) []T {
	into = column.Resize(into, n)
	for i := range into {
		into[i] = s
	}
	return into
}

// sumLengths returns for each of n rows the length of its pieces together.
func sumLengths(into []uint32, n int, pieces [][]string) []uint32 {
	into = column.Resize(into, n)
	clear(into)
	for _, piece := range pieces {
		for row, s := range piece[:len(into)] {
			into[row] += uint32(len(s))
		}
	}
	return into
}

// concatenator concatenates columns of text row by row.
type concatenator struct {
	buffer []byte
	ends   []uint32
	rows   []string
}

func (j *concatenator) join(pieces [][]string, n int) []string {
	j.rows, j.ends = column.Resize(j.rows, n), column.Resize(j.ends, n)
	switch len(pieces) {
	case 0:
		clear(j.rows)
		return j.rows
	case 1:
		return pieces[0]
	}
	for row, at := 0, 0; row < n; {
		for _, end := range j.ends[:simd.Concat(j.buffer, at, 0, pieces, row, j.ends[:n-row])] {
			j.rows[row], at = word.String(j.buffer[at:end]), int(end)
			row++
		}
		if row == n {
			break
		}
		// The rows so far stay valid in a buffer that is outgrown.
		joined := j.buffer[:at]
		for _, piece := range pieces {
			joined = append(joined, piece[row]...)
		}
		j.buffer, j.rows[row], at = joined[:cap(joined)], word.String(joined[at:]), len(joined)
		row++
	}
	return j.rows
}

// groupKeys encodes some columns of the rows so that only equal values give equal keys.
type groupKeys struct {
	columns  []int
	encoders []sortkey.Encoder
	pieces   [][]string
	concatenator
}

func newGroupKeys(side *plan.Side, columns []int) *groupKeys {
	return &groupKeys{columns: columns, encoders: slices.Repeat([]sortkey.Encoder{{Mark: side.Spec.Mark, Zone: side.Spec.Calendar.Zone}}, len(columns))}
}

// encode returns the keys as a piece for each column.
func (g *groupKeys) encode(rows *expr.Rows) [][]string {
	g.pieces = g.pieces[:0]
	for i, at := range g.columns {
		g.pieces = append(g.pieces, g.encoders[i].Group(rows.Columns[at]))
	}
	return g.pieces
}

func (g *groupKeys) joined(rows *expr.Rows) []string { return g.join(g.encode(rows), rows.Len) }
