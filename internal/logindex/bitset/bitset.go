// Package bitset holds sets of small numbers, such as the lines of a block.
package bitset

import (
	"math/bits"
	"slices"
)

// Set has a bit for each number below its size.
type Set []uint64

// Reset empties the set, and makes room for the numbers below size.
func (s *Set) Reset(size int) {
	n := (size + 63) / 64
	*s = slices.Grow((*s)[:0], n)[:n]
	clear(*s)
}

// Fill makes it the set of all numbers below size.
func (s *Set) Fill(size int) {
	s.Reset(size)
	s.AddRange(0, size)
}

// Add puts in one number.
func (s Set) Add(n int) { s[n>>6] |= 1 << (n & 63) }

// AddRange puts in the numbers from from up to, but without, to.
func (s Set) AddRange(from, to int) {
	for from < to {
		n := min(64-from&63, to-from)
		s[from>>6] |= (1<<n - 1) << (from & 63)
		from += n
	}
}

// Has reports whether n is in the set. It may be beyond the size.
func (s Set) Has(n int) bool { return n>>6 < len(s) && s[n>>6]>>(n&63)&1 != 0 }

// Empty reports whether the set has no number.
func (s Set) Empty() bool { return !slices.ContainsFunc(s, func(w uint64) bool { return w != 0 }) }

// And keeps the numbers that other has too.
func (s Set) And(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// AndNot removes the numbers of other.
func (s Set) AndNot(other Set) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Or adds the numbers of other.
func (s Set) Or(other Set) {
	for i := range s {
		s[i] |= other[i]
	}
}

// All yields the numbers in order.
func (s Set) All(yield func(int) bool) {
	for i, w := range s {
		for ; w != 0; w &= w - 1 {
			if !yield(64*i + bits.TrailingZeros64(w)) {
				return
			}
		}
	}
}
