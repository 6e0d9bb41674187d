package mapstage

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"mrx/internal/column"
	"mrx/internal/memory"
	"mrx/internal/word"
)

// tableKey is a key in two words, so that a short one is compared in registers.
// Up to inlineKey bytes stand as they are, with the length in the last byte.
// A longer key is its hash, and then longKey above its length.
type tableKey struct{ low, high uint64 }

const (
	inlineKey = 15
	longKey   = 0xff << 56

	firstSlots = 1 << 10
	// sparseSlots is the size up to which the slots are kept three quarters
	// empty. Beyond it, cache misses cost more than collisions.
	sparseSlots = 1 << 18
	// groupCost is a group's key, the place of a long one, and up to four slots.
	groupCost = 16 + 4 + 4*4
)

// table numbers distinct keys from 1 in order of appearance, so that the
// frequent ones, and their states, lie close together.
type table struct {
	slots []uint32 // open addressing; 0 is empty
	shift uint8    // of a hash, to give a slot
	keys  []tableKey
	// places has where each long key starts in long.
	places []uint32
	long   []byte

	seed     maphash.Seed
	mixers   [2]uint64
	probes   []probe
	groups   []uint32
	unsolved []int32
}

type probe struct {
	key  tableKey
	slot uint64
}

// newTable takes capacity*groupCost+longRoom bytes and a little more from r.
func newTable(r *memory.Region, capacity, longRoom int) *table {
	t := &table{
		slots:  memory.Slice[uint32](r, max(firstSlots, 4*capacity))[:firstSlots],
		shift:  uint8(64 - bits.TrailingZeros(firstSlots)),
		keys:   memory.Slice[tableKey](r, capacity)[:1],
		places: memory.Slice[uint32](r, capacity),
		long:   memory.Slice[byte](r, longRoom)[:0],
		seed:   maphash.MakeSeed(),
		mixers: [2]uint64{rand.Uint64(), rand.Uint64()},
	}
	t.keys[0].high = longKey // equal to no key
	return t
}

// end is one more than the greatest group.
func (t *table) end() int { return len(t.keys) }

// hasRoom reports whether all the keys would fit if they were new.
func (t *table) hasRoom(keys []string) bool {
	size := 0
	for _, key := range keys {
		size += len(key)
	}
	return len(t.keys)+len(keys) <= cap(t.keys) && len(t.long)+size <= cap(t.long)
}

func (t *table) slotOf(k tableKey) uint64 {
	high, low := bits.Mul64(k.low^t.mixers[0], k.high^t.mixers[1])
	return (high ^ low) * 0x9e3779b97f4a7c15 >> (t.shift & 63)
}

// find returns the group of each key, adding those that are new. It works in
// passes, whose cache misses do not wait for one another.
func (t *table) find(keys []string) []uint32 {
	t.reserve(len(keys))
	t.probes, t.groups, t.unsolved = column.Resize(t.probes, len(keys)), column.Resize(t.groups, len(keys)), column.Resize(t.unsolved, len(keys))
	probes, groups := t.probes[:len(keys)], t.groups[:len(keys)]
	anyLong := false
	for i, key := range keys {
		var k tableKey
		if len(key) <= inlineKey {
			k.low, k.high = word.LoadPair(key)
			k.high |= uint64(len(key)) << 56
		} else {
			k, anyLong = tableKey{maphash.String(t.seed, key), longKey | uint64(len(key))}, true
		}
		probes[i] = probe{k, t.slotOf(k)}
	}
	slots, known := t.slots, t.keys
	for i := range probes {
		groups[i] = slots[probes[i].slot]
	}
	unsolved := 0
	for i, group := range groups {
		have, want := known[group], probes[i].key
		t.unsolved[unsolved] = int32(i)
		differ := (have.low ^ want.low) | (have.high ^ want.high)
		unsolved += int((differ | -differ) >> 63)
	}
	for _, i := range t.unsolved[:unsolved] {
		groups[i] = t.findOne(probes[i], keys[i])
	}
	if anyLong {
		for i, key := range keys {
			if len(key) > inlineKey && t.key(groups[i]) != key {
				groups[i] = t.findOne(probes[i], key)
			}
		}
	}
	return groups
}

func (t *table) findOne(p probe, key string) uint32 {
	for slot := p.slot; ; slot = (slot + 1) & uint64(len(t.slots)-1) {
		group := t.slots[slot]
		if group == 0 {
			group = uint32(len(t.keys))
			t.slots[slot], t.keys = group, append(t.keys, p.key)
			if len(key) > inlineKey {
				t.places[group], t.long = uint32(len(t.long)), append(t.long, key...)
			}
			return group
		}
		if t.keys[group] == p.key && (len(key) <= inlineKey || t.key(group) == key) {
			return group
		}
	}
}

// key returns a view of a group's key.
func (t *table) key(group uint32) string {
	k := &t.keys[group]
	if k.high >= longKey {
		return word.String(t.long[t.places[group]:][:uint32(k.high)])
	}
	// The words are little-endian, as is every processor that mrx runs on.
	return unsafe.String((*byte)(unsafe.Pointer(k)), k.high>>56)
}

// reserve makes the slots sparse enough for n more keys.
func (t *table) reserve(n int) {
	size, wanted := len(t.slots), len(t.keys)+n
	for size < 2*wanted || size < min(4*wanted, sparseSlots) && 2*size <= cap(t.slots) {
		size *= 2
	}
	if size == len(t.slots) {
		return
	}
	clear(t.slots)
	t.slots, t.shift = t.slots[:size], uint8(64-bits.TrailingZeros(uint(size)))
	for group := 1; group < len(t.keys); group++ {
		slot := t.slotOf(t.keys[group])
		for t.slots[slot] != 0 {
			slot = (slot + 1) & uint64(size-1)
		}
		t.slots[slot] = uint32(group)
	}
}

func (t *table) reset() {
	clear(t.slots)
	t.keys, t.long = t.keys[:1], t.long[:0]
}
