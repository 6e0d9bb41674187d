package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/lang/agg"
	"mrx/internal/value/column"
)

// largestTally stays near the cache: beyond it, to count a key is no quicker than to sort it.
const largestTally = 32 * memory.MiB

// tally stands before the buffer for records that are all key, such as those of
// median and distinct. While they repeat, each goes on once with its count.
type tally struct {
	buffer *buffer
	table  *table
	counts []uint64
	gauge  gauge

	joiner
	keyLens []uint32
}

// newTally takes room bytes and a little more from r.
func newTally(r *memory.Region, room int, b *buffer) *tally {
	capacity := max(2, room/2/(groupCost+8))
	return &tally{buffer: b, table: newTable(r, capacity, room/2), counts: memory.Slice[uint64](r, capacity), gauge: gauge{capacity: capacity}}
}

// add takes a key for each of n rows of pieces.
func (t *tally) add(pieces [][]string, n int) error {
	if t.gauge.rests(n) {
		return t.pass(pieces, n)
	}
	keys := t.join(pieces, n)
	if !t.table.hasRoom(keys) {
		resting := t.gauge.reviewFull()
		if err := t.flush(); err != nil {
			return err
		}
		if resting || !t.table.hasRoom(keys) {
			return t.pass(pieces, n)
		}
	}
	before := t.table.end()
	for _, key := range t.table.find(keys) {
		t.counts[key]++
	}
	if t.gauge.add(n, before, t.table.end()) {
		return t.flush()
	}
	return nil
}

func (t *tally) pass(pieces [][]string, n int) error {
	t.keyLens = sumLengths(t.keyLens, n, pieces)
	return t.buffer.add(t.keyLens, pieces)
}

func (t *tally) flush() error {
	var keys, values []string
	var encoded []byte
	for next, end := 1, t.table.end(); next < end; {
		keys, values, encoded, t.keyLens = keys[:0], values[:0], encoded[:0], t.keyLens[:0]
		for ; next < end && len(keys) < column.BatchRows; next++ {
			key, start := t.table.key(uint32(next)), len(encoded)
			encoded = agg.AppendTimes(encoded, t.counts[next])
			keys, values, t.keyLens = append(keys, key), append(values, word.String(encoded[start:])), append(t.keyLens, uint32(len(key)))
		}
		if err := t.buffer.add(t.keyLens, [][]string{keys, values}); err != nil {
			return err
		}
	}
	clear(t.counts[:t.table.end()])
	t.table.reset()
	return nil
}
