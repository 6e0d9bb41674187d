package agg

import (
	"encoding/binary"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/value/hashtable"
)

// A pack is some values of one group, in no order, as the value of one record.
// Each entry stands for one row, unless it has a count:
//
//	| uvarint: twice the length, plus 1 if there is a count | bytes | uvarint count |

// usualPack is the size at which a pack is ended. It leaves little of a block unused.
const usualPack = 2 << 10

func appendEntry(pack []byte, value string, times uint64) []byte {
	if times == 1 {
		return append(binary.AppendUvarint(pack, uint64(2*len(value))), value...)
	}
	return binary.AppendUvarint(append(binary.AppendUvarint(pack, uint64(2*len(value)+1)), value...), times)
}

// emptied keeps a pack's storage, unless a long value has made it large.
func emptied(pack []byte) []byte {
	if cap(pack) > 4*usualPack {
		return nil
	}
	return pack[:0]
}

// longestPlain is the longest value whose entry has a head of one byte.
const longestPlain = 63

// isPlain reports whether an entry that starts with this byte has no more head, and no count.
func isPlain(head byte) bool { return head&0x81 == 0 }

func cutEntry(pack string) (value string, times uint64, rest string) {
	head, pack := uvarint(pack)
	value, times, rest = pack[:head/2], 1, pack[head/2:]
	if head&1 != 0 {
		times, rest = uvarint(rest)
	}
	return value, times, rest
}

// entries is a batch of a pack's entries.
type entries struct {
	values [256]string
	times  [256]uint64
}

// cut reads the front of a pack, up to the entry that passes twice usualPack.
func (e *entries) cut(pack string) (n int, rest string) {
	at, end := 0, min(len(pack), 2*usualPack)
	for ; at < end && n < len(e.values); n++ {
		if head := pack[at]; isPlain(head) {
			next := at + 1 + int(head/2)
			e.values[n], e.times[n], at = pack[at+1:next], 1, next
		} else {
			e.values[n], e.times[n], rest = cutEntry(pack[at:])
			at = len(pack) - len(rest)
		}
	}
	return n, pack[at:]
}

// tally counts how often each value occurs, for as many values as it has room for.
type tally struct {
	table  *hashtable.Table
	counts []uint64
	added  int // entries, since the last reset
	batch  entries
}

// tallyOverhead is what a tally takes beyond its room: enough for any batch of short values.
const tallyOverhead = hashtable.Overhead + 512*(hashtable.KeyCost+8) + 2*usualPack + 512

// newTally takes room+longRoom+tallyOverhead bytes from r. When it is empty, it
// can take any value of up to longRoom bytes.
func newTally(r *memory.Region, room, longRoom int) *tally {
	capacity := 512 + room/(hashtable.KeyCost+8)
	return &tally{table: hashtable.New(r, capacity, longRoom+2*usualPack), counts: memory.Slice[uint64](r, capacity)}
}

// add counts the entries of a pack, and returns those that it has no room for.
func (t *tally) add(pack string) (left string) {
	for pack != "" {
		n, rest := t.batch.cut(pack)
		ids, counts := t.find(t.batch.values[:n]), t.counts
		if ids == nil {
			break
		}
		for i, id := range ids {
			counts[id] += t.batch.times[i]
		}
		pack, t.added = rest, t.added+n
	}
	return pack
}

// find returns nil if some value is new and may not fit.
func (t *tally) find(values []string) []uint32 {
	if t.table.HasRoom(values) {
		return t.table.Find(values)
	}
	// Repeats of one long value must fit, as no partitioning could part them.
	if t.size() == 1 {
		if ids := t.table.Reader().Find(values); !slices.Contains(ids, 0) {
			return ids
		}
	}
	return nil
}

// size is the number of different values.
func (t *tally) size() int { return t.table.End() - 1 }

func (t *tally) all(yield func(value string, times uint64) bool) {
	for id := 1; id < t.table.End(); id++ {
		if !yield(t.table.Key(uint32(id)), t.counts[id]) {
			return
		}
	}
}

func (t *tally) reset() {
	clear(t.counts[:t.table.End()])
	t.table.Reset()
	t.added = 0
}
