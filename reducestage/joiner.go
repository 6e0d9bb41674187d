package reducestage

import (
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
	"mrx/merge"
	"mrx/reducestage/emit"
	"mrx/spill"
)

const (
	left, right = 0, 1
	// pairBytes bounds the text of the rows that are written together.
	pairBytes = 128 << 10
)

// joiner holds the right rows of a key, and pairs each left row with them as it comes.
type joiner struct {
	*Task
	how       job.JoinKind
	emitter   *emit.Emitter
	unmatched *[2]int64

	key     []byte
	matched bool
	count   int64    // of the key's right rows
	rights  []string // in arena, unless they are in long
	size    int
	arena   column.Arena
	atOnce  int // the most pairs that wait
	long    *spool

	// The pairs not yet written, and those of them that have no left row:
	pairs     [2][]string
	pairSize  int
	rightOnly []int
	absent    [2]string // a row of each side with no values
	values    [2][]*column.Vector
	shown     []*column.Vector
}

func newJoiner(t *Task, emitter *emit.Emitter, unmatched *[2]int64) *joiner {
	j := &joiner{atOnce: t.Stage.BatchRows(), Task: t, how: t.Stage.Pairing.How, emitter: emitter, unmatched: unmatched}
	for i, side := range t.Stage.Sides {
		j.values[i] = side.ValueVectors()
		for _, v := range j.values[i] {
			j.absent[i] += string(rowcode.AppendMissing(nil, v.Type))
		}
	}
	for _, place := range t.Stage.Pairing.Columns {
		j.shown = append(j.shown, j.values[place.Side][place.Value])
	}
	return j
}

func (j *joiner) add(records []merge.Record) error {
	for i := range records {
		r := &records[i]
		key, kind := r.Data[:r.KeyLen-1], r.Data[r.KeyLen-1]
		newKey := !r.Repeats && key != word.String(j.key)
		if j.Stage.Pairing.AsOf {
			// Rows come in the order of their ranks, so a right row takes the place of the one before.
			key = key[:j.Stage.GroupLen(key)]
			newKey = kind == plan.RightRow || key != word.String(j.key)
		}
		if newKey {
			if err := j.endKey(); err != nil {
				return err
			}
			j.key = append(j.key[:0], key...)
		}
		if err := j.take(kind, r.Value()); err != nil {
			return err
		}
	}
	return j.flush()
}

func (j *joiner) take(kind byte, row string) error {
	switch {
	case kind == plan.RightRow:
		return j.hold(row)
	case kind == plan.LoneRightRow:
		j.unmatched[right]++
		if j.how == job.Full {
			return j.pairLoneRight(row)
		}
	case kind == plan.LoneLeftRow || j.count == 0:
		j.unmatched[left]++
		if j.how.KeepsLoneLeft() {
			return j.pair(row, j.absent[right])
		}
	default:
		j.matched = true
		if j.how == job.Semi {
			return j.pair(row, j.absent[right])
		}
		return j.eachRight(func(rightRow string) error { return j.pair(row, rightRow) })
	}
	return nil
}

func (j *joiner) hold(row string) error {
	j.count++
	if j.how.Filters() {
		return nil
	}
	if j.long != nil {
		j.long.writer.AppendPair(row, 0)
		return j.long.writer.Err()
	}
	const stringSize = 16
	j.rights = append(j.rights, j.arena.Copy(row))
	j.size += len(row) + stringSize
	if j.size > int(j.Share.Longest) {
		j.long = newSpool(j.Task)
		for _, row := range j.rights {
			j.long.writer.AppendPair(row, 0)
		}
		j.rights = j.rights[:0]
	}
	return nil
}

// eachRight hands each right row of the key to pair.
func (j *joiner) eachRight(pair func(row string) error) error {
	for _, row := range j.rights {
		if err := pair(row); err != nil {
			return err
		}
	}
	if j.long == nil {
		return nil
	}
	if err := j.long.close(); err != nil {
		return err
	}
	for block, err := range j.long.blocks {
		for at := 0; at < len(block) && err == nil; {
			_, value, end := spill.Bounds(block, at)
			at, err = end, pair(word.String(block[value:end]))
		}
		if err == nil {
			err = j.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *joiner) endKey() error {
	if !j.matched {
		j.unmatched[right] += j.count
	}
	if !j.matched && j.how == job.Full {
		if err := j.eachRight(j.pairLoneRight); err != nil {
			return err
		}
	}
	j.long.drop()
	j.matched, j.count, j.rights, j.size, j.long = false, 0, j.rights[:0], 0, nil
	if j.arena.Size() < pairBytes {
		return nil
	}
	defer j.arena.Reset()
	return j.flush()
}

func (j *joiner) pairLoneRight(row string) error {
	j.rightOnly = append(j.rightOnly, len(j.pairs[left]))
	return j.pair(j.absent[left], row)
}

func (j *joiner) pair(leftRow, rightRow string) error {
	j.pairs[left], j.pairs[right] = append(j.pairs[left], leftRow), append(j.pairs[right], rightRow)
	j.pairSize += len(leftRow) + len(rightRow)
	if j.pairSize < pairBytes && len(j.pairs[left]) < j.atOnce {
		return nil
	}
	return j.flush()
}

func (j *joiner) flush() error {
	n := len(j.pairs[left])
	for side, rows := range j.pairs {
		for _, v := range j.values[side] {
			rowcode.Decode(rows, v)
		}
		j.pairs[side] = rows[:0]
	}
	// A right row without a partner shows its key in the left's column.
	for _, places := range j.Stage.Pairing.Keys {
		to, from := j.values[left][places[left]], j.values[right][places[right]]
		for _, row := range j.rightOnly {
			j.copyKey(to, from, row)
		}
	}
	j.pairSize, j.rightOnly = 0, j.rightOnly[:0]
	return j.emitter.Rows(j.shown, 0, n)
}

// copyKey sets one row of to, which holds numbers only if from holds the same kind.
func (j *joiner) copyKey(to, from *column.Vector, row int) {
	switch {
	case to.Type.Numeric():
		to.Num[row] = from.Num[row]
		return
	case !from.Type.Numeric():
		to.Text[row], to.Tags[row] = from.Text[row], from.Tag(row)
	default:
		text, tag := from.AppendPrinted(nil, row, j.Plan.Style.Zone)
		to.Text[row], to.Tags[row] = word.String(text), tag
	}
	if to.Type != column.Mixed && to.Tags[row] == column.Literal {
		to.Tags[row] = column.String // a table's column holds only text
	}
}

func (j *joiner) finish() error {
	if err := j.endKey(); err != nil {
		return err
	}
	return j.flush()
}

func (j *joiner) release() { j.long.drop() }
