package agg

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"mrx/internal/base/word"
)

const (
	// A bag notes where a pack starts about every startSpacing bytes.
	startSpacing = 1 << 10
	// fewestStarts is the size of a bag from which a sample saves more than it costs.
	fewestStarts = 16
	// margin is in standard deviations of a rank in the sample. About one guess in a hundred misses.
	margin = 2.6
)

// bracket is the first survey of a large bag, after Floyd and Rivest. It guesses from a sample between
// which words the wanted rank lies, and so stores few. If the rank is among those,
// it reports true, and how many rows come before them.
func (s *selector) bracket(b *bag, rankIn func(count uint64) uint64) (before uint64, ok bool) {
	if b.spool != nil || len(b.starts) < fewestStarts {
		return 0, false
	}
	held := word.String(b.held)
	if !s.guess(held, b.starts, rankIn) {
		return 0, false
	}
	half, _ := slices.BinarySearch(b.starts, len(held)/2)
	middle := b.starts[min(half, len(b.starts)-1)]
	t := sieve{found: s.items[:0]}
	if ok = t.sift(held[:middle], held[middle:], s.low, s.high); ok {
		s.found, s.count = t.found, t.within
		s.rank = rankIn(t.all)
		ok = t.below <= s.rank && s.rank-t.below < t.within
	}
	if !ok {
		s.low, s.high = 0, math.MaxUint64
	}
	return t.below, ok
}

// guess sets low and high, unless entries often stand for several rows.
func (s *selector) guess(held string, starts []int, rankIn func(count uint64) uint64) bool {
	var room [len(s.batch)]uint64
	sample, step := room[:0], (len(starts)+len(room)-1)/len(room)
	each := min(max(len(room)/len(starts), 1), 4)
	var rows uint64
	for i := 0; i < len(starts); i += step {
		some, _ := s.read(s.batch[:each], held[starts[i]:])
		for _, it := range some {
			sample, rows = append(sample, it.word), rows+it.times
		}
	}
	n, rank := float64(len(sample)), float64(rankIn(uint64(len(sample))))
	if float64(rows) > n*17/16 || rank >= n {
		return false
	}
	slices.Sort(sample)
	reach := margin*math.Sqrt(rank*(1-rank/n)) + 2
	if at := int(rank - reach); at > 0 {
		s.low = sample[at]
	}
	if at := int(rank + reach); at < len(sample) {
		s.high = sample[at]
	}
	return true
}

// sieve counts rows by their first words, and keeps the items from low to high.
type sieve struct {
	found              []item
	all, below, within uint64
}

// sift reads two packs in step, since where an entry starts is known only once the one before
// has been loaded. It reports false if found is too small.
func (t *sieve) sift(a, b string, low, high uint64) bool {
	for a != "" || b != "" {
		i, j := t.siftPlain(a, b, low, high-low)
		if a, b = a[i:], b[j:]; cap(t.found)-len(t.found) < 2 {
			return false
		}
		a, b = t.siftOne(a, low, high), t.siftOne(b, low, high)
	}
	return true
}

func (t *sieve) siftOne(pack string, low, high uint64) (rest string) {
	if pack == "" {
		return ""
	}
	key, times, rest := cutEntry(pack)
	first := bits.ReverseBytes64(word.Load(key))
	switch t.all += times; {
	case first < low:
		t.below += times
	case first <= high:
		t.found, t.within = append(t.found, item{first, times}), t.within+times
	}
	return rest
}

// siftPlain goes on while both entries are plain, and returns how far it has come in each pack.
func (t *sieve) siftPlain(a, b string, low, span uint64) (i, j int) {
	const longestPlain = 64
	for {
		into := t.found[len(t.found):cap(t.found)]
		steps := min((len(a)-i-1)/longestPlain, (len(b)-j-1)/longestPlain, len(into)/2)
		if steps == 0 {
			return i, j
		}
		p, q := unsafe.Pointer(unsafe.StringData(a[i:])), unsafe.Pointer(unsafe.StringData(b[j:]))
		pEnd, qEnd, left, kept, below := siftPairs(p, q, &into[0], steps, low, span)
		i, j = i+int(uintptr(pEnd)-uintptr(p)), j+int(uintptr(qEnd)-uintptr(q))
		t.found = t.found[:len(t.found)+kept]
		t.all, t.below, t.within = t.all+2*uint64(steps-left), t.below+below, t.within+uint64(kept)
		if left > 0 {
			return i, j
		}
	}
}

// siftPairs takes a step in each pack, which must have the room for that, and has no branch that depends on a word.
//
//go:noinline
func siftPairs(p, q unsafe.Pointer, into *item, steps int, low, span uint64) (pEnd, qEnd unsafe.Pointer, left, kept int, below uint64) {
	for ; steps > 0; steps-- {
		x, y := (*[9]byte)(p), (*[9]byte)(q)
		if !isPlain(x[0] | y[0]) {
			break
		}
		p, q = unsafe.Add(p, 1+uint(x[0])/2), unsafe.Add(q, 1+uint(y[0])/2)
		first := binary.BigEndian.Uint64(x[1:]) & keyBytes[x[0]]
		*(*item)(unsafe.Add(unsafe.Pointer(into), kept*itemSize)) = item{first, 1}
		below, kept = below+bit(first < low), kept+int(bit(first-low <= span))
		first = binary.BigEndian.Uint64(y[1:]) & keyBytes[y[0]]
		*(*item)(unsafe.Add(unsafe.Pointer(into), kept*itemSize)) = item{first, 1}
		below, kept = below+bit(first < low), kept+int(bit(first-low <= span))
	}
	return p, q, steps, kept, below
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// keyBytes has, for a plain entry's head, the bytes of a word that belong to its key.
var keyBytes = func() (masks [256]uint64) {
	for head := range masks {
		masks[head] = ^(uint64(math.MaxUint64) >> (4 * head))
	}
	return masks
}()
