package logindex

import (
	"bytes"
	"hash/crc32"
)

// sum stands for some bytes: their number and two CRCs of them. Unlike a hash,
// it can be put together from the sums of stretches that different tasks read.
type sum struct {
	size      int64
	ieee, cas uint32
}

// with returns the sum of the bytes followed by more.
func (s sum) with(more []byte) sum {
	return sum{s.size + int64(len(more)), crc32.Update(s.ieee, crc32.IEEETable, more), crc32.Update(s.cas, castagnoli(), more)}
}

// join returns the sum of the bytes followed by those of next.
func (s sum) join(next sum) sum {
	return sum{
		s.size + next.size,
		shift(s.ieee, next.size, crc32.IEEE) ^ next.ieee,
		shift(s.cas, next.size, crc32.Castagnoli) ^ next.cas,
	}
}

// shift multiplies crc by x^(8n), which is what n further bytes do to it.
func shift(crc uint32, n int64, polynomial uint32) uint32 {
	for power := uint32(1) << (31 - 8); n > 0; n, power = n>>1, multiply(power, power, polynomial) {
		if n&1 != 0 {
			crc = multiply(crc, power, polynomial)
		}
	}
	return crc
}

// multiply works modulo the polynomial, with x^0 in the highest bit.
func multiply(a, b, polynomial uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 31)
		b = b>>1 ^ polynomial&-(b&1)
	}
	return product
}

// headSize is how much of a first line tells files apart at a glance.
const headSize = 256

// headOf sums the front of the first line of text.
func headOf(text []byte) sum {
	line, _, _ := bytes.Cut(text[:min(len(text), headSize)], []byte{'\n'})
	return sum{}.with(line)
}

func (c *codec) sum(s *sum) {
	both := uint64(s.ieee)<<32 | uint64(s.cas)
	c.count(&s.size)
	c.uint(&both)
	s.ieee, s.cas = uint32(both>>32), uint32(both)
}
