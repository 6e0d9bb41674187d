package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/lang/agg"
	"mrx/internal/value/column"
	"mrx/internal/value/hashtable"
)

// largestValueCounts stays near the cache: beyond it, to count a key is no quicker than to sort it.
const largestValueCounts = 32 * memory.MiB

// valueCounts stands before the buffer for records that are all key, such as those of
// median and distinct. While they repeat, each goes on once with its count.
type valueCounts struct {
	buffer  *buffer
	table   *hashtable.Table
	counts  []uint64
	hitRate hitRate

	concatenator
	keyLens []uint32
}

// newValueCounts takes room bytes and a little more from r.
func newValueCounts(r *memory.Region, room int, b *buffer) *valueCounts {
	capacity := max(2, room/2/(hashtable.KeyCost+8))
	return &valueCounts{buffer: b, table: hashtable.New(r, capacity, room/2), counts: memory.Slice[uint64](r, capacity), hitRate: hitRate{capacity: capacity}}
}

// add takes a key for each of n rows of pieces.
func (t *valueCounts) add(pieces [][]string, n int) error {
	if t.hitRate.backsOff(n) {
		return t.pass(pieces, n)
	}
	keys := t.join(pieces, n)
	if !t.table.HasRoom(keys) {
		backingOff := t.hitRate.checkFull()
		if err := t.flush(); err != nil {
			return err
		}
		if backingOff || !t.table.HasRoom(keys) {
			return t.pass(pieces, n)
		}
	}
	before := t.table.End()
	for _, key := range t.table.Find(keys) {
		t.counts[key]++
	}
	if t.hitRate.add(n, before, t.table.End()) {
		return t.flush()
	}
	return nil
}

func (t *valueCounts) pass(pieces [][]string, n int) error {
	t.keyLens = sumLengths(t.keyLens, n, pieces)
	return t.buffer.add(t.keyLens, pieces)
}

func (t *valueCounts) flush() error {
	var keys, values []string
	var encoded []byte
	for next, end := 1, t.table.End(); next < end; {
		keys, values, encoded, t.keyLens = keys[:0], values[:0], encoded[:0], t.keyLens[:0]
		for ; next < end && len(keys) < column.BatchRows; next++ {
			key, start := t.table.Key(uint32(next)), len(encoded)
			encoded = agg.AppendTimes(encoded, t.counts[next])
			keys, values, t.keyLens = append(keys, key), append(values, word.String(encoded[start:])), append(t.keyLens, uint32(len(key)))
		}
		if err := t.buffer.add(t.keyLens, [][]string{keys, values}); err != nil {
			return err
		}
	}
	clear(t.counts[:t.table.End()])
	t.table.Reset()
	return nil
}
