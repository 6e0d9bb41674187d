package pattern

import (
	"math"
	"math/bits"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"mrx/internal/base/simd"
)

const (
	bucketCount = 8
	// maxRate is the share of positions at which a prefilter may stop and still beat the DFA.
	maxRate = 0.04
	// hitCost is the cost of a line that the DFA must read, in stops of a prefilter.
	hitCost = 10
)

// filters are the prefilters of a pattern. Any of them may be nil.
type filters struct {
	// Each match starts with a needle of prefix, and holds one of inner.
	prefix, inner *prefilter
	// first is the better of the two, and second the other.
	first, second *prefilter
	exact         bool // each hit of prefix is a match
	// whole is all of an anchored pattern such as ^\d{4}-, which then needs no other engine.
	whole *needle
}

func filtersOf(tree *syntax.Regexp, anchored bool) (f filters) {
	sequence := sequenceOf(tree)
	if !anchored {
		f.prefix = newPrefilter(prefixes(tree))
	} else if needles := prefixes(sequence[1:]...); len(needles) == 1 && !needles[0].loose {
		return filters{whole: &needles[0]}
	}
	f.exact = f.prefix != nil && !slices.ContainsFunc(f.prefix.needles, func(n needle) bool { return n.loose })
	// The hits of first are taken for matches then, so it must be the prefix.
	if !f.exact {
		f.inner = new(innerSearch).best(sequence, nil)
	}
	// One that is much weaker than the prefix would turn little more away.
	if f.prefix != nil && f.inner != nil && (f.inner.cost > max(f.prefix.cost, maxRate/1000) || slices.EqualFunc(f.inner.needles, f.prefix.needles, sameSets)) {
		f.inner = nil
	}
	f.first, f.second = f.prefix, f.inner
	if better(f.first, f.second) != f.first {
		f.first, f.second = f.second, f.first
	}
	return f
}

func sameSets(a, b needle) bool { return slices.Equal(a.sets, b.sets) }

// A prefilter finds needles in text.
type prefilter struct {
	needles []needle
	buckets [bucketCount][]needle
	width   int // of the shortest needle
	prober  *simd.Prober
	cost    float64 // a guess at the work that it leaves for each byte
}

// newPrefilter returns nil if the needles are too common to be worth a search.
func newPrefilter(needles []needle) *prefilter {
	if len(needles) == 0 {
		return nil
	}
	f := &prefilter{needles: needles, width: math.MaxInt}
	// Needles that start alike share a bucket, where they blur each other least.
	slices.SortFunc(needles, func(a, b needle) int {
		return slices.CompareFunc(a.sets, b.sets, func(s, t byteSet) int { return slices.Compare(s[:], t[:]) })
	})
	for b := range f.buckets {
		f.buckets[b] = needles[b*len(needles)/bucketCount : (b+1)*len(needles)/bucketCount]
	}
	for _, n := range needles {
		f.width = min(f.width, len(n.sets))
		chance := 1.0
		for _, set := range n.sets {
			chance *= frequency(set)
		}
		f.cost += hitCost * chance
	}
	if f.width == 0 {
		return nil
	}
	offsets, rate := f.chooseProbes(f.width)
	if rate > maxRate {
		return nil
	}
	f.cost += rate
	f.probeAt(offsets)
	return f
}

func (f *prefilter) probeAt(offsets [simd.ProbeCount]int) {
	f.prober = simd.NewProber(offsets, f.width)
	for b := range f.buckets {
		for probe, offset := range offsets {
			set := f.bytesAt(b, offset)
			for c := range set.all() {
				f.prober.Accept(b, probe, c)
			}
		}
	}
}

func (f *prefilter) bytesAt(bucket, offset int) (set byteSet) {
	for _, n := range f.buckets[bucket] {
		set.addAll(n.sets[offset])
	}
	return set
}

// chooseProbes picks the offsets that leave the fewest candidates, one at a time,
// and guesses the share of positions that pass them all.
func (f *prefilter) chooseProbes(width int) (offsets [simd.ProbeCount]int, rate float64) {
	passing := make([][bucketCount]float64, width)
	for offset := range passing {
		for b := range f.buckets {
			passing[offset][b] = frequency(byNibbles(f.bytesAt(b, offset)))
		}
	}
	left := [bucketCount]float64{1, 1, 1, 1, 1, 1, 1, 1}
	for probe := range min(len(offsets), width) {
		least := math.Inf(1)
		for offset := range width {
			sum := 0.0
			for b := range left {
				sum += left[b] * passing[offset][b]
			}
			// Neighbours in real text go together, so probes that lie apart tell more.
			weighted := sum
			if slices.Contains(offsets[:probe], offset-1) || slices.Contains(offsets[:probe], offset+1) {
				weighted *= 2
			}
			if weighted < least && !slices.Contains(offsets[:probe], offset) {
				offsets[probe], least, rate = offset, weighted, sum
			}
		}
		for b := range left {
			left[b] *= passing[offsets[probe]][b]
		}
	}
	return offsets, rate
}

// byNibbles returns the bytes that a vector probe cannot tell from those of set.
func byNibbles(set byteSet) (wider byteSet) {
	var low, high uint64
	for c := range set.all() {
		low, high = low|1<<(c&15), high|1<<(c>>4)
	}
	for h := range 16 {
		wider[h/4] |= high >> h & 1 * low << (h % 4 * 16)
	}
	return wider
}

// frequency guesses the share of a log's bytes that are in set.
func frequency(set byteSet) (share float64) {
	for c := range set.all() {
		switch {
		case c == ' ':
			share += 0.1
		case strings.IndexByte("etaoinsr012", c) >= 0:
			share += 0.035
		case strings.IndexByte("3456789cdlmpu.:/-\"", c) >= 0, c >= 0xc2 && c <= 0xe9:
			share += 0.017
		case strings.IndexByte("bfghwy,=_", c) >= 0:
			share += 0.008
		case c > ' ' && c < 0xc0 && c != utf8.RuneSelf-1:
			share += 0.003
		default:
			share += 0.0005
		}
	}
	return min(share, 1)
}

func better(a, b *prefilter) *prefilter {
	if a == nil || b != nil && b.cost < a.cost {
		return b
	}
	return a
}

// index returns the first position from at on where a needle starts, or -1.
func (f *prefilter) index(s string, at int) int {
	for {
		hit := f.prober.Next(s, at)
		if hit < 0 || f.starts(s[hit:], f.prober.Buckets(s, hit)) {
			return hit
		}
		at = hit + 1
	}
}

// starts reports whether s starts with a needle of the given buckets.
func (f *prefilter) starts(s string, buckets uint8) bool {
	for ; buckets != 0; buckets &= buckets - 1 {
		needles := f.buckets[bits.TrailingZeros8(buckets)%bucketCount]
		for i := range needles {
			if needles[i].starts(s) {
				return true
			}
		}
	}
	return false
}

func (n *needle) starts(s string) bool {
	if len(s) < len(n.sets) {
		return false
	}
	for i := range n.sets {
		if !n.sets[i].has(s[i]) {
			return false
		}
	}
	return true
}

func (f *prefilter) memory() int {
	if f == nil {
		return 0
	}
	size := int(unsafe.Sizeof(*f)+unsafe.Sizeof(*f.prober)) + bytesOf(f.needles)
	for _, n := range f.needles {
		size += bytesOf(n.sets)
	}
	return size
}
