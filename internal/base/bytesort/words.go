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
	fewWords    = 24
	widestDigit = 13
	narrowDigit = 6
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

func pivot(words []Word) Word {
	median := func(a, b, c Word) Word { return max(min(a, b), min(max(a, b), c)) }
	n := len(words)
	if n <= manyWords {
		return median(words[n/4], words[n/2], words[n-n/4])
	}
	var sample [15]Word
	step := n / len(sample)
	for i := range sample {
		sample[i] = words[i*step+step/2]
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
	var varying Word
	for _, w := range from {
		varying |= w ^ from[0]
	}
	top := bits.Len64(varying)
	width := min(top, widestDigit, max(narrowDigit, bits.Len(uint(len(from)))))
	base := len(s.counts)
	s.counts = append(s.counts, make([]uint32, 1<<width)...)
	ends := s.counts[base:]
	scatter(other, from, ends, uint(top-width))

	// Neighbouring small buckets are finished by one insertion sort.
	var small, start uint32
	for _, end := range ends {
		if end-start > fewWords {
			insertWords(home[small:start], other[small:start])
			s.radix(other[start:end], from[start:end], home[start:end])
			small = end
		}
		start = end
	}
	insertWords(home[small:], other[small:])
	s.counts = s.counts[:base]
}

// scatter moves from into to in the order of the digit at shift. ends, which is zero,
// receives where each bucket ends.
func scatter(to, from []Word, ends []uint32, shift uint) {
	mask := Word(len(ends) - 1)
	for _, w := range from {
		ends[w>>(shift&63)&mask]++
	}
	var sum uint32
	for i, count := range ends {
		ends[i], sum = sum, sum+count
	}
	for _, w := range from {
		end := &ends[w>>(shift&63)&mask]
		to[*end] = w
		*end++
	}
}

// insertWords sorts from into to, which may be the same.
func insertWords(to, from []Word) {
	to = to[:len(from)]
	for i, w := range from {
		for ; i > 0 && to[i-1] > w; i-- {
			to[i] = to[i-1]
		}
		to[i] = w
	}
}
