package mapstage

import (
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/rowcode"
	"mrx/internal/value/sortkey"
	"mrx/spill"
)

// keyer lays out the rows of a sort or a join as keys and values.
type keyer struct {
	*mapper
	buffer *buffer
	keys   *groupKeys
	parts  *groupKeys
	order  *gnusort.Order
	codes  rowcode.Encoder
	arena  column.Arena
	// One of these may take or drop rows before they reach the buffer:
	integers *integerRuns
	seen     *seenRecords

	within []int32 // see dropBeyond
	fewer  expr.Rows

	pieces       [][]string // of each record, one after another
	keyLens      []uint32
	values       []*column.Vector
	valueOutputs []int // in the order that a record holds them
	// Columns made here:
	partNumbers, sides, lines, lineKeys, lineEnds, tails, slashes []string
	folders                                                       [][]string
	texts                                                         []string // see omitPlain
	tailBytes                                                     []byte
}

func newKeyer(m *mapper) (_ *keyer, err error) {
	k := &keyer{mapper: m, keys: newGroupKeys(m.side, m.side.Key), parts: newGroupKeys(m.side, m.side.Part)}
	if m.Stage.Lines != nil {
		if k.order, err = gnusort.Compile(m.Stage.Lines.Options); err != nil {
			return nil, err
		}
	}
	k.valueOutputs = slices.Clone(m.side.Values)
	if m.Stage.Shape == plan.Sort {
		for i, at := range m.Stage.ValueOrder() {
			k.valueOutputs[i] = m.side.Values[at]
		}
	}
	coder, holdsIntegers := k.integerCoder()
	switch {
	case holdsIntegers && tableRoom(m.Share) >= leastIntegerRoom:
		size := min(tableRoom(m.Share), max(m.RunSize, leastIntegerRoom))
		var room []byte
		if k.buffer, room, err = newBufferAndRoom(m.Task, m.Share.Buffer()-size, size); err == nil {
			k.integers = newIntegerRuns(coder, k.buffer, room)
		}
	case m.Stage.Unique && k.sortsOnlyLines():
		size := min(tableRoom(m.Share)/2, largestSeen)
		if k.seen, err = newSeenRecords(m, size); err == nil {
			k.buffer, err = newBuffer(m.Task, m.Share.Buffer()-size)
		}
	default:
		k.buffer, err = newBuffer(m.Task, m.Share.Buffer())
	}
	return k, err
}

// sortsOnlyLines reports whether nothing but a record's own text decides its place, and it is written as it is.
func (k *keyer) sortsOnlyLines() bool {
	return k.order != nil && k.Stage.Raw != plan.NotRaw && !k.Stage.Hashed() && k.Stage.Folders == nil
}

func (k *keyer) add(rows *expr.Rows) error {
	switch {
	case k.integers != nil:
		n, err := k.integers.add(rows.Columns[k.Stage.Lines.Record].Text[:rows.Len])
		if err != nil || n == rows.Len {
			return err
		}
		rows = rows.Slice(n, rows.Len)
	case k.seen != nil:
		rows = k.seen.filter(rows)
	}
	return k.addRows(rows)
}

// addRows takes as many rows at a time as have GNU keys of a modest size.
func (k *keyer) addRows(rows *expr.Rows) (err error) {
	if k.order == nil || !k.order.HasKeys() {
		return k.addKeyed(rows)
	}
	lines := k.sortedText(rows.Columns[k.Stage.Lines.Record].Text)
	for from := 0; from < rows.Len && err == nil; from += len(k.lineKeys) {
		if k.lineKeys, err = k.order.Keys(lines[from:], int(k.Share.Longest)); err == nil {
			k.lines = lines[from:][:len(k.lineKeys)]
			err = k.addKeyed(rows.Slice(from, from+len(k.lineKeys)))
		}
	}
	k.lines = lines
	return err
}

func (k *keyer) addKeyed(rows *expr.Rows) error {
	if rows = k.dropBeyond(rows); rows.Len == 0 {
		return nil
	}
	k.arena.Reset()
	k.pieces = k.pieces[:0]
	if k.Stage.Hashed() {
		k.partNumbers = k.parts.appendParts(k.partNumbers[:0], rows, k.Plan.Job.Writing.Parts, &k.arena)
		k.pieces = append(k.pieces, k.partNumbers)
	}
	if err := k.addFolders(rows); err != nil {
		return err
	}
	k.pieces = appendOrder(append(k.pieces, k.keys.encode(rows)...), rows, k.side)
	if k.Stage.Shape == plan.Join {
		k.pieces = append(k.pieces, k.markSides(rows))
	}
	if k.Stage.Raw != plan.NotRaw {
		return k.addRecords(rows.Columns[k.side.Values[0]].Text[:rows.Len])
	}
	if k.order != nil {
		k.addLineKeys(rows.Columns[k.Stage.Lines.Record].Text)
	}
	inKey := len(k.pieces)
	k.values = pick(k.values[:0], rows, k.valueOutputs)
	k.pieces = k.codes.Pieces(k.pieces, k.values, rows.Len)
	return k.buffer.add(rows.Len, k.pieces, inKey)
}

// dropBeyond leaves out the rows that their order rules out of a limited result, which spares encoding their values.
func (k *keyer) dropBeyond(rows *expr.Rows) *expr.Rows {
	if !k.buffer.hasThreshold || len(k.side.Order) == 0 || len(k.side.Key) > 0 || k.order != nil ||
		k.Stage.Raw != plan.NotRaw || k.Stage.Hashed() || k.Stage.Folders != nil {
		return rows
	}
	fronts := rows.Columns[k.side.Order[0]].Text[:rows.Len]
	k.keyLens, k.within = sumLengths(k.keyLens, rows.Len, [][]string{fronts}), k.within[:0]
	for row := 0; row < rows.Len; row++ {
		if row += k.buffer.countBeyond(k.keyLens[row:], fronts[row:]); row < rows.Len {
			k.within = append(k.within, int32(row))
		}
	}
	if len(k.within) > rows.Len/2 {
		return rows
	}
	return gatherRows(&k.fewer, rows, k.within, nil)
}

func (k *keyer) finish(failed bool) ([]spill.Run, error) {
	if k.integers != nil {
		return k.buffer.finish(failed, k.integers.flush)
	}
	return k.buffer.finish(failed, nil)
}

// markSides tells a join's left rows from its right ones.
func (k *keyer) markSides(rows *expr.Rows) []string {
	usual, lone := oneByte(plan.LeftRow), oneByte(plan.LoneLeftRow)
	if k.Side == 1 {
		usual, lone = oneByte(plan.RightRow), oneByte(plan.LoneRightRow)
	}
	k.sides = repeat(k.sides, usual, rows.Len)
	for _, at := range k.side.Key {
		for row := range k.sides {
			if rows.Columns[at].IsEmpty(row) {
				k.sides[row] = lone
			}
		}
	}
	return k.sides
}

// sortedText cuts from whole records the text by which they are sorted.
func (k *keyer) sortedText(records []string) []string {
	k.lines = column.Resize(k.lines, len(records))
	lines := k.lines[:len(records)]
	switch k.Stage.Lines.Format {
	case job.Lines:
		for row, record := range records {
			lines[row] = record[:len(record)-1]
		}
	case job.Tera:
		for row, record := range records {
			lines[row] = record[:job.TeraKey]
		}
	default:
		for row, record := range records {
			lines[row] = strings.TrimSuffix(strings.TrimSuffix(record, "\n"), "\r")
		}
	}
	return lines
}

// addLineKeys adds to the key what GNU sort compares.
func (k *keyer) addLineKeys(records []string) {
	lines := k.lines
	if k.order.HasKeys() {
		k.pieces = append(k.pieces, k.lineKeys)
	} else {
		lines = k.sortedText(records)
	}
	use, reversed := k.order.LastResort()
	if reversed && use {
		for row, line := range lines {
			lines[row] = k.arena.Keep(sortkey.AppendInverted(k.arena.Tail(len(line)+1), line))
		}
	}
	if use {
		k.pieces = append(k.pieces, lines)
	}
}
