package reducestage

import (
	"mrx/internal/base/word"
	"mrx/internal/emit"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
	"mrx/merge"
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
	nothing := &column.Vector{Text: []string{""}, Tags: []column.Tag{column.Absent}}
	var all []*column.Vector
	for i, side := range t.Stage.Sides {
		j.values[i] = side.ValueVectors()
		all = append(all, j.values[i]...)
		for range side.Values {
			j.absent[i] += string(rowcode.Append(nil, nothing, 0))
		}
	}
	for _, at := range t.Stage.Pairing.Shown {
		j.shown = append(j.shown, all[at])
	}
	return j
}

func (j *joiner) add(records []merge.Record) (err error) {
	for i := 0; i < len(records) && err == nil; i++ {
		r := &records[i]
		key, kind := r.Data[:r.KeyLen-1], r.Data[r.KeyLen-1]
		if !r.Repeats && key != word.String(j.key) {
			if err := j.endKey(); err != nil {
				return err
			}
			j.key = append(j.key[:0], key...)
		}
		switch {
		case kind == plan.RightRow:
			err = j.hold(r.Value())
		case kind == plan.LoneRightRow:
			if j.unmatched[right]++; j.how == job.Full {
				err = j.pair(j.absent[left], r.Value())
			}
		case kind == plan.LoneLeftRow || j.count == 0:
			if j.unmatched[left]++; j.how != job.Inner {
				err = j.pair(r.Value(), j.absent[right])
			}
		default:
			j.matched = true
			err = j.pairAll(r.Value())
		}
	}
	if err != nil {
		return err
	}
	return j.flush()
}

func (j *joiner) hold(row string) error {
	if j.count++; j.how == job.Anti {
		return nil
	}
	if j.long != nil {
		j.long.writer.AppendPair(row, 0)
		return j.long.writer.Err()
	}
	const stringSize = 16
	j.rights = append(j.rights, j.arena.Copy(row))
	if j.size += len(row) + stringSize; j.size > int(j.Share.Longest) {
		j.long = newSpool(j.Task)
		for _, row := range j.rights {
			j.long.writer.AppendPair(row, 0)
		}
		j.rights = j.rights[:0]
	}
	return nil
}

// pairAll pairs each right row of the key with a left row, which may be absent.
func (j *joiner) pairAll(leftRow string) error {
	for _, row := range j.rights {
		if err := j.pair(leftRow, row); err != nil {
			return err
		}
	}
	if j.long == nil {
		return nil
	}
	return j.pairSpooled(leftRow)
}

func (j *joiner) pairSpooled(leftRow string) error {
	if err := j.long.close(); err != nil {
		return err
	}
	for block, err := range j.long.blocks {
		for at := 0; at < len(block) && err == nil; {
			_, value, end := spill.Bounds(block, at)
			at, err = end, j.pair(leftRow, word.String(block[value:end]))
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
		if j.unmatched[right] += j.count; j.how == job.Full {
			if err := j.pairAll(j.absent[left]); err != nil {
				return err
			}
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

func (j *joiner) pair(leftRow, rightRow string) error {
	j.pairs[left], j.pairs[right] = append(j.pairs[left], leftRow), append(j.pairs[right], rightRow)
	if j.pairSize += len(leftRow) + len(rightRow); j.pairSize < pairBytes && len(j.pairs[left]) < j.atOnce {
		return nil
	}
	return j.flush()
}

func (j *joiner) flush() error {
	n := len(j.pairs[left])
	if j.rightOnly = j.rightOnly[:0]; j.how == job.Full {
		for row, leftRow := range j.pairs[left] {
			if leftRow == j.absent[left] {
				j.rightOnly = append(j.rightOnly, row)
			}
		}
	}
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
			to.Text[row], to.Tags[row] = from.Text[row], from.Tag(row)
			if to.Type != column.Mixed && to.Tags[row] == column.Literal {
				to.Tags[row] = column.String // a table's column holds only text
			}
		}
	}
	j.pairSize = 0
	return j.emitter.Rows(j.shown, 0, n)
}

func (j *joiner) finish() error {
	if err := j.endKey(); err != nil {
		return err
	}
	return j.flush()
}

func (j *joiner) release() { j.long.drop() }
