package mapstage

import (
	"slices"

	"mrx/internal/column"
	"mrx/internal/expr"
	"mrx/internal/plan"
	"mrx/internal/sortkey"
)

// A record is made of pieces: columns of encoded text, which are joined row by row.

func oneByte(b byte) string { return string([]byte{b}) }

// repeat returns a column of n times s, in the storage of into.
func repeat(into []string, s string, n int) []string {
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

// joiner concatenates columns of text row by row.
type joiner struct {
	arena column.Arena
	rows  []string
}

func (j *joiner) join(pieces [][]string, n int) []string {
	if len(pieces) == 1 {
		return pieces[0]
	}
	j.arena.Reset()
	j.rows = column.Resize(j.rows, n)
	for row := range j.rows {
		joined := j.arena.Tail(64)
		for _, piece := range pieces {
			joined = append(joined, piece[row]...)
		}
		j.rows[row] = j.arena.Keep(joined)
	}
	return j.rows
}

// groupKeys encodes some columns of the rows so that only equal values give equal keys.
type groupKeys struct {
	columns  []int
	encoders []sortkey.Encoder
	pieces   [][]string
	joiner
}

func newGroupKeys(side *plan.Side, columns []int) *groupKeys {
	return &groupKeys{columns: columns, encoders: slices.Repeat([]sortkey.Encoder{{Mark: side.Spec.Mark}}, len(columns))}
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
