// Package hashtable numbers the distinct keys of batches of rows, for groups, joins and distinct values.
package hashtable

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// tableKey is a key in two words, so that a short one is compared in registers.
// Up to inlineKey bytes stand as they are, with the length in the last byte.
// A longer key is its hash, and then longKey above its length.
type tableKey struct{ low, high uint64 }

const (
	inlineKey = 15
	longKey   = 0xff << 56

	firstSlots = 1 << 10
	// Up to cachedSlots, the slots are kept so empty that a key mostly has its home slot.
	// Beyond it they are in buckets, of which half is in use at most.
	cachedSlots = 1 << 14
	bucketSlots = 8
	// roomySlots is the size that even a small table has room for.
	roomySlots = 1 << 12
	// Overhead is what a table takes beyond its keys.
	Overhead = 4*roomySlots + 4096
	// KeyCost is a group's key, the place of a long one, and up to four slots.
	KeyCost = 16 + 4 + 4*4
)

// Table numbers distinct keys from 1 in order of appearance, so that the
// frequent ones, and their states, lie close together.
type Table struct {
	// slots are probed linearly. Each is 0, or a group in the bits that number a slot,
	// below those of its key's hash that its home leaves over.
	slots []uint32
	keys  []tableKey
	// places has where each long key starts in long.
	places []uint32
	long   []byte
	hasher
	seed   maphash.Seed
	frozen bool

	// For each key of a batch:
	probes                []tableKey
	homes, groups, starts []uint32
	others, unsolved      []int32
}

// hasher hashes a key, whose search starts at the slot that the top bits number.
type hasher struct {
	mixers [2]uint64
	factor uint64 // of 32 bits
	shift  uint64
}

// hashOf multiplies the halves of each word, as the NH hash does, since vectors can do that too.
func (h *hasher) hashOf(k tableKey) uint32 {
	low, high := k.low^h.mixers[0], k.high^h.mixers[1]
	sum := uint64(uint32(low))*(low>>32) + uint64(uint32(high))*(high>>32)
	return uint32(sum^sum>>32) * uint32(h.factor)
}

// home is the slot at which the search for a hash starts.
func (t *Table) home(hash uint32) uint32 {
	if len(t.slots) > cachedSlots {
		return hash >> (t.shift & 31) &^ (bucketSlots - 1)
	}
	return hash >> (t.shift & 31)
}

// fingerprint is what a slot holds of a hash.
func (t *Table) fingerprint(hash uint32) uint32 { return hash * uint32(len(t.slots)) }

// New takes capacity*KeyCost+longRoom+Overhead bytes from r.
func New(r *memory.Region, capacity, longRoom int) *Table {
	const golden = 0x9e3779b1
	t := &Table{
		slots:  memory.Slice[uint32](r, max(roomySlots, 4*capacity))[:firstSlots],
		keys:   memory.Slice[tableKey](r, capacity)[:1],
		places: memory.Slice[uint32](r, capacity),
		long:   memory.Slice[byte](r, longRoom)[:0],
		hasher: hasher{[2]uint64{rand.Uint64(), rand.Uint64()}, golden, uint64(32 - bits.TrailingZeros(firstSlots))},
		seed:   maphash.MakeSeed(),
	}
	t.keys[0].high = longKey // equal to no key
	return t
}

// Prefaulter returns a function that makes the room for keys resident. It may run while the table fills.
func (t *Table) Prefaulter() func() {
	keys := t.keys
	return func() { memory.Prefault(keys) }
}

// End is one more than the greatest group.
func (t *Table) End() int { return len(t.keys) }

// HasRoom reports whether all the keys would fit if they were new.
func (t *Table) HasRoom(keys []string) bool {
	if len(t.keys)+len(keys) > cap(t.keys) {
		return false
	}
	size := 0
	for _, key := range keys {
		size += len(key)
	}
	return len(t.long)+size <= cap(t.long)
}

// Reader returns a view of a finished table, with which one more goroutine can look keys up.
func (t *Table) Reader() *Table {
	return &Table{slots: t.slots, keys: t.keys, places: t.places, long: t.long, hasher: t.hasher, seed: t.seed, frozen: true}
}

// Find returns the group of each key. A new one is added, or if the table is
// frozen, has the group 0. It works in passes, whose cache misses do not wait for one another.
func (t *Table) Find(keys []string) []uint32 {
	n := len(keys)
	if !t.frozen {
		t.Reserve(n)
	}
	t.probes, t.homes, t.groups = column.Resize(t.probes, n), column.Resize(t.homes, n), column.Resize(t.groups, n)
	t.others, t.unsolved = column.Resize(t.others, n), column.Resize(t.unsolved, n)
	long := t.hash(keys)
	unsolved := t.unsolved[:t.match()]
	if t.frozen {
		unsolved = t.unsettled(unsolved)
	}
	for _, i := range unsolved {
		t.groups[i] = t.findOne(i, keys[i])
	}
	// A long key has matched only by its hash and length so far.
	t.starts = column.Resize(t.starts, len(long))
	for at, i := range long {
		t.starts[at] = t.places[t.groups[i]]
	}
	processor.PrefetchAt(t.long, t.starts)
	for at, i := range long {
		if key := keys[i]; t.groups[i] != 0 && word.String(t.long[t.starts[at]:][:len(key)]) != key {
			t.groups[i] = t.findOne(i, key)
		}
	}
	return t.groups
}

// hash fills probes, puts their hashes in homes, and lists the long keys.
func (t *Table) hash(keys []string) (long []int32) {
	done, others := 0, t.others[:0]
	if processor.HasVectors {
		done = len(keys) &^ 3
		others = others[:hashVector(&t.hasher, t.slots, keys[:done], t.probes, t.homes, t.others)]
	}
	for i := done; i < len(keys); i++ {
		others = append(others, int32(i))
	}
	long = others[:0]
	for _, i := range others {
		key, k := keys[i], tableKey{}
		if len(key) <= inlineKey {
			k.low, k.high = word.LoadPair(key)
			k.high |= uint64(len(key)) << 56
		} else {
			k, long = tableKey{maphash.String(t.seed, key), longKey | uint64(len(key))}, append(long, i)
		}
		t.probes[i], t.homes[i] = k, t.hashOf(k)
	}
	return long
}

// match gives each probe the group in the first slot where its key may be, and puts
// that slot in homes. It lists as unsolved those whose key that group does not have.
func (t *Table) match() (unsolved int) {
	if processor.HasVectors {
		return matchVector(t.shift, t.slots, t.keys, t.probes, t.homes, t.groups, t.unsolved)
	}
	mask := uint32(len(t.slots) - 1)
	for i, hash := range t.homes {
		t.homes[i], t.groups[i] = t.home(hash), t.fingerprint(hash)
	}
	if len(t.slots) > cachedSlots {
		t.starts = column.Resize(t.starts, len(t.homes))
		t.prefetch(t.homes, t.starts)
		for i, home := range t.homes {
			t.homes[i] += uint32(bits.TrailingZeros32(candidates(t.bucket(home), t.groups[i], mask)))
		}
	}
	for i, home := range t.homes {
		t.groups[i] = t.slots[home] & mask
	}
	for i, group := range t.groups {
		if t.keys[group] != t.probes[i] {
			t.unsolved[unsolved] = int32(i)
			unsolved++
		}
	}
	return unsolved
}

func (t *Table) bucket(home uint32) *[bucketSlots]uint32 {
	return (*[bucketSlots]uint32)(t.slots[home:])
}

// candidates has a bit for each slot that is empty or has the fingerprint, and one for the last.
func candidates(bucket *[bucketSlots]uint32, fingerprint, mask uint32) uint32 {
	found := uint32(1)
	for i := bucketSlots - 2; i >= 0; i-- {
		found = found<<1 | uint32((uint64(bucket[i])-1|(uint64(bucket[i]&^mask^fingerprint)-1))>>63)
	}
	return found
}

// prefetch asks for some slots. It overwrites offsets.
func (t *Table) prefetch(slots, offsets []uint32) {
	for i, slot := range slots {
		offsets[i] = 4 * slot
	}
	processor.PrefetchAt(word.BytesOf(t.slots), offsets[:len(slots)])
}

// unsettled drops the searches that have met an empty slot, without a branch.
func (t *Table) unsettled(searches []int32) []int32 {
	n, groups := 0, t.groups
	for _, i := range searches {
		searches[n] = i
		n += int(-uint64(groups[i]) >> 63)
	}
	return searches[:n]
}

func (t *Table) findOne(i int32, key string) uint32 {
	probe, mask := t.probes[i], uint32(len(t.slots)-1)
	fingerprint := t.fingerprint(t.hashOf(probe))
	for at := t.homes[i]; ; at = (at + 1) & mask {
		group := t.slots[at] ^ fingerprint
		switch {
		case t.slots[at] != 0:
			if group <= mask && t.keys[group] == probe && (len(key) <= inlineKey || t.Key(group) == key) {
				return group
			}
		case t.frozen:
			return 0
		default:
			group = uint32(len(t.keys))
			t.slots[at], t.keys = fingerprint|group, append(t.keys, probe)
			if len(key) > inlineKey {
				t.places[group], t.long = uint32(len(t.long)), append(t.long, key...)
			}
			return group
		}
	}
}

// Key returns a view of a group's key.
func (t *Table) Key(group uint32) string {
	k := &t.keys[group]
	if k.high >= longKey {
		return word.String(t.long[t.places[group]:][:uint32(k.high)])
	}
	// The words are little-endian, as is every processor that mrx runs on.
	return unsafe.String((*byte)(unsafe.Pointer(k)), k.high>>56)
}

// Reserve makes the slots sparse enough for n more keys.
func (t *Table) Reserve(n int) {
	size, wanted := len(t.slots), len(t.keys)+n
	for size < 2*wanted || size < min(8*wanted, cachedSlots) && 2*size <= cap(t.slots) {
		size *= 2
	}
	if size == len(t.slots) {
		return
	}
	t.slots, t.shift = t.slots[:size], uint64(32-bits.TrailingZeros(uint(size)))
	clear(t.slots) // the new ones too: see memory.Region.Touch
	var hashes, homes, offsets [64]uint32
	for first := 1; first < len(t.keys); first += len(homes) {
		some := t.keys[first:min(first+len(homes), len(t.keys))]
		for i, key := range some {
			hashes[i] = t.hashOf(key)
			homes[i] = t.home(hashes[i])
		}
		t.prefetch(homes[:len(some)], offsets[:])
		for i, at := range homes[:len(some)] {
			if size > cachedSlots {
				at += filled(t.bucket(at))
			}
			for t.slots[at] != 0 {
				at = (at + 1) & uint32(size-1)
			}
			t.slots[at] = t.fingerprint(hashes[i]) | uint32(first+i)
		}
	}
}

// filled counts the slots in use, but for the last. A bucket fills from its front.
func filled(b *[bucketSlots]uint32) uint32 {
	used := func(slot uint32) uint64 { return -uint64(slot) >> 63 }
	return uint32(used(b[0]) + used(b[1]) + used(b[2]) + used(b[3]) + used(b[4]) + used(b[5]) + used(b[6]))
}

// Reset forgets every key. The slots shrink to what those keys needed, so that
// one large use does not make every later Reset slow.
func (t *Table) Reset() {
	clear(t.slots)
	for len(t.slots) > max(firstSlots, 16*len(t.keys)) {
		t.slots, t.shift = t.slots[:len(t.slots)/2], t.shift+1
	}
	t.keys, t.long = t.keys[:1], t.long[:0]
}
