package bytesort

import (
	"math"
	"math/bits"
	"slices"

	"mrx/internal/base/processor"
)

const (
	// networkWords is the most words that a sorting network takes.
	networkWords = 64
	// Among more than manyWords, a better pivot pays.
	manyWords = 512
	// fewWords is the size up to which insertion beats a radix pass.
	fewWords    = 16
	widestDigit = 13
)

// WordSorter sorts words: by quicksort where there is AVX-512, and elsewhere
// by radix, most significant digit first.
type WordSorter struct {
	// counts is a stack of the bucket tables of the radix passes in progress.
	counts []uint32
}

// Sort orders words, and overwrites spare.
func (s *WordSorter) Sort(words, spare []Word) {
	if !processor.HasCompress {
		s.radix(words, spare[:len(words)], words)
	} else if len(words) <= networkWords || !slices.IsSorted(words) {
		quicksort(words, spare[:len(words)], words, 2*bits.Len(uint(len(words))))
	}
}

// quicksort orders from into home, which is either from or other. It makes at most so many levels of cuts.
func quicksort(from, other, home []Word, levels int) {
	for ; len(from) > networkWords; levels-- {
		if levels == 0 {
			copy(home, from)
			slices.Sort(home)
			return
		}
		p := pivot(from)
		n := partitionVector(other, from, p)
		if n > 0 {
			quicksort(other[:n], from[:n], home[:n], levels-1)
		} else if p < math.MaxUint64 {
			// The pivot is the least word, and its copies are in order.
			n = partitionVector(other, from, p+1)
			copy(home, other[:n])
		}
		from, other, home = other[n:], from[n:], home[n:]
	}
	networkVector(home, from)
}

// pivot is a median of words from each stretch of them. Their places within those vary, since
// the words of a merge are a few sorted runs, with whose starts even steps would keep pace.
func pivot(words []Word) Word {
	const golden = 0x9e3779b9
	n, random := len(words), uint32(len(words))
	within := func(stretch int) int {
		random = random*golden + 1
		return int(uint64(random) * uint64(stretch) >> 32)
	}
	if n <= manyWords {
		third := n / 3
		a, b, c := words[within(third)], words[third+within(third)], words[2*third+within(third)]
		return max(min(a, b), min(max(a, b), c))
	}
	var sample [15]Word
	step := n / len(sample)
	for i := range sample {
		sample[i] = words[i*step+within(step)]
	}
	networkVector(sample[:], sample[:])
	return sample[len(sample)/2]
}

// radix orders from into home, which is either from or other.
func (s *WordSorter) radix(from, other, home []Word) {
	if len(from) <= fewWords {
		insertWords(home, from)
		return
	}
	// The words of equal keys come in order.
	if slices.IsSorted(from) {
		copy(home, from)
		return
	}
	// Digits count from the least word: the words of a merge's round are close
	// together, but may lie on both sides of a high power of two.
	least, greatest := extremes(from)
	width := min(bits.Len(uint(len(from)))+1, widestDigit)
	shift := uint(max(bits.Len64(greatest-least)-width, 0))
	base := len(s.counts)
	s.counts = append(s.counts, make([]uint32, (greatest-least)>>shift+1)...)
	ends := s.counts[base:]
	scatter(other, from, ends, least, shift)

	// Neighbouring small buckets are finished by one insertion sort.
	var done uint32
	for rest := ends; len(rest) > 0; {
		var start, end uint32
		start, end, rest = nextLarge(rest, done)
		insertWords(home[done:start], other[done:start])
		s.radix(other[start:end], from[start:end], home[start:end])
		done = end
	}
	s.counts = s.counts[:base]
}

// The loops of a pass are not inlined, because radix leaves them too few registers.

//go:noinline
func extremes(words []Word) (least, greatest Word) {
	least, greatest = words[0], words[0]
	for i := len(words) - 1; i > 0; i -= 2 {
		a, b := words[i], words[i-1]
		least, greatest = min(least, min(a, b)), max(greatest, max(a, b))
	}
	return least, greatest
}

// scatter moves from into to in the order of the bits from shift up of each word's distance
// from least. ends, which is zero, receives where each bucket ends.
//
//go:noinline
func scatter(to, from []Word, ends []uint32, least Word, shift uint) {
	for _, w := range from {
		ends[(w-least)>>(shift&63)]++
	}
	var sum uint32
	for i, count := range ends {
		ends[i], sum = sum, sum+count
	}
	for _, w := range from {
		end := &ends[(w-least)>>(shift&63)]
		at := *end
		to[at], *end = w, at+1
	}
}

// nextLarge finds the first bucket of more than fewWords among those that begin at from,
// and returns the ends of the later ones too. If there is none, it gives an empty one behind them all.
//
//go:noinline
func nextLarge(ends []uint32, from uint32) (start, end uint32, rest []uint32) {
	start = from
	for i, end := range ends {
		if end-start > fewWords {
			return start, end, ends[i+1:]
		}
		start = end
	}
	return start, start, nil
}

// insertWords sorts from into to, which may be the same. The greatest four words so far stay in
// registers, so a word that is at most that far from its place costs no branch that is hard to predict.
func insertWords(to, from []Word) {
	const held = 4
	to = to[:len(from)]
	var a, b, c, d Word // in ascending order; the zeros are the first to leave, and are dropped
	for i, w := range from {
		d, w = max(d, w), min(d, w)
		c, w = max(c, w), min(c, w)
		b, w = max(b, w), min(b, w)
		a, w = max(a, w), min(a, w)
		if i < held {
			continue
		}
		at := i - held
		for ; at > 0 && to[at-1] > w; at-- {
			to[at] = to[at-1]
		}
		to[at] = w
	}
	last := [held]Word{d, c, b, a}
	for i := range min(held, len(to)) {
		to[len(to)-1-i] = last[i]
	}
}
