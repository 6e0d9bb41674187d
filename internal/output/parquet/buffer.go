package parquet

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// list is values in the PLAIN encoding, but with a byte for each boolean.
type list struct {
	data  []byte
	width int      // of each value, or 0 if its length precedes it
	ends  []uint32 // of each value, if there is no width
}

func (l *list) reset(width int) { l.data, l.ends, l.width = l.data[:0], l.ends[:0], width }

func (l *list) len() int {
	if l.width > 0 {
		return len(l.data) / l.width
	}
	return len(l.ends)
}

// start is where value i begins in data, with its length.
func (l *list) start(i int) int {
	if l.width > 0 || i == 0 {
		return i * l.width
	}
	return int(l.ends[i-1])
}

func (l *list) at(i int) string {
	if l.width > 0 {
		return word.String(l.data[i*l.width:][:l.width])
	}
	return word.String(l.data[l.start(i)+4 : l.ends[i]])
}

// texts returns the values from from up to to, in dst's storage.
func (l *list) texts(dst []string, from, to int) []string {
	dst = column.Resize(dst, to-from)
	data, start := word.String(l.data), l.start(from)
	for i, end := range l.ends[from:to] {
		dst[i], start = data[start+4:end], int(end)
	}
	return dst
}

func (l *list) add(s string) {
	if l.width > 0 {
		l.data = append(l.data, s...)
		return
	}
	l.data = append(binary.LittleEndian.AppendUint32(l.data, uint32(len(s))), s...)
	l.ends = append(l.ends, uint32(len(l.data)))
}

// form says what a buffer's entries are.
type form uint8

const (
	texts   form = iota
	numbers      // as package decimal encodes them
	times        // numbers of seconds
	words        // as they are to be stored
)

// null is the code of no value.
const null = -1

// buffer is one leaf's values in a row group. Each has the code of an entry, and equal values
// share one for as long as that pays. So what is learnt of a value is mostly learnt once.
type buffer struct {
	form form
	mark decimal.Mark
	// not is the types that are ruled out by where the values came from.
	not exclusion

	entries list
	codes   []int32
	// defs and reps are the levels of each code, in a nested column.
	defs, reps []uint8
	// textSize is the size of the values if none were shared.
	textSize int

	index index
	// unshared says that the search for equal values has been given up.
	unshared bool
	trial    int // the number of codes at which that is next considered, or 0 for firstTrial
}

// index finds the entry of a value.
type index struct {
	slots []int32 // a code plus one, or zero
	keys  []key   // by code
}

// key is a short value and its length, or the hash of a longer one.
type key struct{ low, high uint64 }

const (
	longestInKey = 15
	firstTrial   = 8 << 10
	leastTrial   = 1 << 10
	// A dictionary stays small enough for the processor's cache, and for any reader.
	mostShared     = 1 << 16
	mostSharedSize = 1 << 20
)

var seed = maphash.MakeSeed()

func (k key) hash() uint64 {
	high, low := bits.Mul64(k.low^0x9e3779b97f4a7c15, k.high^0xd6e8feb86659fd93)
	return (high ^ low) * 0x9e3779b97f4a7c15 >> 32
}

func (b *buffer) reset() {
	b.entries.reset(0)
	clear(b.index.slots)
	*b = buffer{entries: b.entries, codes: b.codes[:0], defs: b.defs[:0], reps: b.reps[:0], index: index{b.index.slots, b.index.keys[:0]}}
}

func (b *buffer) size() int {
	return len(b.entries.data) + 4*(len(b.entries.ends)+len(b.codes)) + 2*len(b.defs) + 48*len(b.index.keys)
}

func (b *buffer) capacity() int {
	return cap(b.entries.data) + 4*(cap(b.entries.ends)+cap(b.codes)+cap(b.index.slots)) + 2*cap(b.defs) + 16*cap(b.index.keys)
}

// add appends values. The empty ones are null if emptyIsNull.
func (b *buffer) add(values []string, emptyIsNull bool) {
	b.reconsider()
	at := len(b.codes)
	b.codes = slices.Grow(b.codes, len(values))[:at+len(values)]
	size := 0
	for _, s := range values {
		size += 4 + len(s)
	}
	b.textSize += size
	if b.unshared {
		b.addUnshared(b.codes[at:], values, size, emptyIsNull)
	} else {
		b.addShared(b.codes[at:], values, emptyIsNull)
	}
}

func (b *buffer) addUnshared(codes []int32, values []string, size int, emptyIsNull bool) {
	l := &b.entries
	end, count := len(l.data), len(l.ends)
	data, ends := slices.Grow(l.data, size+16)[:end+size+16], slices.Grow(l.ends, len(values))[:count+len(values)]
	for i, s := range values {
		if s == "" && emptyIsNull {
			codes[i] = null
			continue
		}
		room := data[end : end+20]
		binary.LittleEndian.PutUint32(room, uint32(len(s)))
		if len(s) <= 16 {
			low, high := word.LoadPair(s)
			binary.LittleEndian.PutUint64(room[4:], low)
			binary.LittleEndian.PutUint64(room[12:], high)
		} else {
			copy(data[end+4:], s)
		}
		end += 4 + len(s)
		codes[i], ends[count] = int32(count), uint32(end)
		count++
	}
	l.data, l.ends = data[:end], ends[:count]
}

// addShared works in passes, so that the cache misses of many values overlap.
func (b *buffer) addShared(codes []int32, values []string, emptyIsNull bool) {
	x := &b.index
	x.makeRoom()
	var keys [64]key
	for ; len(values) > 0; codes, values = codes[min(len(codes), len(keys)):], values[min(len(values), len(keys)):] {
		some, slots := values[:min(len(values), len(keys))], x.slots
		for i, s := range some {
			var k key
			if len(s) <= longestInKey {
				k.low, k.high = word.LoadPair(s)
				k.high |= uint64(len(s)) << 56
			} else {
				k = key{maphash.String(seed, s), 0xff << 56}
			}
			keys[i], codes[i] = k, int32(k.hash()&uint64(len(slots)-1))
		}
		for i, home := range codes[:len(some)] {
			codes[i] = slots[home] - 1
		}
		for i, s := range some {
			switch code := codes[i]; {
			case s == "" && emptyIsNull:
				codes[i] = null
			case code < 0 || x.keys[code] != keys[i] || len(s) > longestInKey:
				codes[i] = b.findOrAdd(keys[i], s)
			}
		}
	}
}

func (b *buffer) findOrAdd(k key, s string) int32 {
	x := &b.index
	for at := k.hash(); ; at++ {
		slot := &x.slots[at&uint64(len(x.slots)-1)]
		code := *slot - 1
		if code < 0 {
			x.keys = append(x.keys, k)
			*slot = int32(len(x.keys))
			b.entries.add(s)
			x.makeRoom()
			return int32(len(x.keys) - 1)
		}
		if x.keys[code] == k && (len(s) <= longestInKey || b.entries.at(int(code)) == s) {
			return code
		}
	}
}

// makeRoom keeps three quarters of the slots free.
func (x *index) makeRoom() {
	if 4*len(x.keys) >= len(x.slots) {
		x.double()
	}
}

func (x *index) double() {
	x.slots = make([]int32, max(16, 2*len(x.slots)))
	mask := uint64(len(x.slots) - 1)
	for code, k := range x.keys {
		at := k.hash() & mask
		for x.slots[at] != 0 {
			at = (at + 1) & mask
		}
		x.slots[at] = int32(code + 1)
	}
}

// reconsider gives up sharing if the entries are too many, or will be: among n values drawn
// from d, about n²/2d have been seen before. One that repeats its neighbour says nothing of d.
func (b *buffer) reconsider() {
	if b.unshared || len(b.codes) < cmp.Or(b.trial, firstTrial) && len(b.entries.data) < mostSharedSize && b.entries.len() < mostShared {
		return
	}
	changes, before := 0, int32(null)
	for _, code := range b.codes {
		if code != before && code != null {
			changes, before = changes+1, code
		}
	}
	entries := b.entries.len()
	scattered := 4*entries > len(b.codes) && 16*(changes-entries) < changes
	b.unshared, b.trial = scattered || entries >= mostShared || len(b.entries.data) >= mostSharedSize, 8*len(b.codes)
}

func (b *buffer) addNull() { b.codes = append(b.codes, null) }

func (b *buffer) addLevels(def, rep uint8) { b.defs, b.reps = append(b.defs, def), append(b.reps, rep) }
