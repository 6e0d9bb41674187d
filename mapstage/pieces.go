package mapstage

import (
	"slices"

	"mrx/internal/column"
	"mrx/internal/expr"
	"mrx/internal/plan"
	"mrx/internal/sortkey"
	"mrx/internal/word"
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

// longestJoined bounds the rows that concat takes, so that their lengths fit a short header.
const longestJoined = 1 << 14

// concatSlack is what concat may overwrite beyond a row.
const concatSlack = 32

// concat writes the rows of pieces, from the one numbered from, into dst[at:],
// each behind gap bytes that it leaves alone, and notes where each ends. It stops
// at a row that is too long or does not fit, and returns how many it has written.
func concat(dst []byte, at, gap int, pieces [][]string, from int, ends []uint32) int {
	if vectorized && len(dst) >= concatSlack {
		return concatVector(dst, at, gap, pieces, from, ends)
	}
	for n := range ends {
		limit := min(len(dst)-concatSlack, at+longestJoined)
		at += gap
		for _, piece := range pieces {
			if at+len(piece[from+n]) > limit {
				return n
			}
			at += copy(dst[at:], piece[from+n])
		}
		ends[n] = uint32(at)
	}
	return len(ends)
}

// joiner concatenates columns of text row by row.
type joiner struct {
	buffer []byte
	ends   []uint32
	rows   []string
}

func (j *joiner) join(pieces [][]string, n int) []string {
	j.rows, j.ends = column.Resize(j.rows, n), column.Resize(j.ends, n)
	switch len(pieces) {
	case 0:
		clear(j.rows)
		return j.rows
	case 1:
		return pieces[0]
	}
	for row, at := 0, 0; row < n; {
		for _, end := range j.ends[:concat(j.buffer, at, 0, pieces, row, j.ends[:n-row])] {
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
