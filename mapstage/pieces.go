package mapstage

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/murmur3"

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

// appendOrder appends the columns by which a side orders the rows of a key.
func appendOrder(pieces [][]string, rows *expr.Rows, side *plan.Side) [][]string {
	for _, at := range side.Order {
		pieces = append(pieces, rows.Columns[at].Text)
	}
	return pieces
}

// gatherRows makes into the chosen rows of from, in its own storage. It has only the given columns, or all if those are nil.
func gatherRows(into, from *expr.Rows, chosen []int32, columns []int) *expr.Rows {
	into.Len, into.Records = len(chosen), column.Gather(into.Records, from.Records, chosen)
	for len(into.Columns) < len(from.Columns) {
		into.Columns = append(into.Columns, new(column.Vector))
	}
	for at, v := range from.Columns {
		if columns == nil || slices.Contains(columns, at) {
			into.Columns[at].Gather(v, chosen)
		}
	}
	return into
}

// groupKeys encodes some columns of the rows so that only equal values give equal keys.
type groupKeys struct {
	columns  []int
	encoders []sortkey.Encoder
	pieces   [][]string
	joiner   column.Concatenator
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

func (g *groupKeys) joined(rows *expr.Rows) []string { return g.joiner.Join(g.encode(rows), rows.Len) }

// appendParts appends the number of the part to which each row's key hashes.
func (g *groupKeys) appendParts(numbers []string, rows *expr.Rows, parts int, arena *column.Arena) []string {
	for _, key := range g.joined(rows) {
		part := murmur3.StringSum64(key) % uint64(parts)
		numbers = append(numbers, arena.Keep(binary.BigEndian.AppendUint32(arena.Tail(plan.PartBytes), uint32(part))))
	}
	return numbers
}
