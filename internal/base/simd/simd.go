// Package simd finds line ends, table cells, blank-separated fields and the
// literals of patterns, many bytes at a time. Each search is written twice: in
// AVX2 assembly, and in Go for other processors and for the last bytes of the data.
// Those for lines, cells and JSON are in NEON too.
package simd

import (
	"encoding/binary"
	"math/bits"

	"mrx/internal/base/word"
)

const blockSize = 64

// Slack is the room that a list of offsets needs beyond those that are wanted.
// A block's offsets are written all at once, and a few more than it has.
const Slack = blockSize + 16

// block is 64 bytes as eight little-endian words.
type block [blockSize / 8]uint64

// load takes up to 64 bytes and returns a bit for each that there was.
func (b *block) load(data []byte) (present uint64) {
	present = ^uint64(0)
	if len(data) < blockSize {
		var padded [blockSize]byte
		present = 1<<copy(padded[:], data) - 1
		data = padded[:]
	}
	for i := range b {
		b[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return present
}

// equal returns a bit for each byte that is c.
func (b *block) equal(c byte) (mask uint64) {
	const gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	for _, w := range b {
		mask = mask>>8 | word.EqualBytes(w, c)*gather&(0xff<<56)
	}
	return mask
}

// flatten writes the offset after each byte of mask to dst[n:], and returns
// the new count. The block starts at base.
func flatten(dst []uint32, n, base int, mask uint64) int {
	for ; mask != 0; mask &= mask - 1 {
		dst[n] = uint32(base + bits.TrailingZeros64(mask) + 1)
		n++
	}
	return n
}

// LineEnds writes the offset after each newline of data to dst, up to
// len(dst)-Slack of them, and returns how many.
func LineEnds(dst []uint32, data []byte, newline byte) int {
	want := len(dst) - Slack
	var n, at int
	if scanning {
		n, at = lineEndsVector(dst, want, data, newline)
	}
	var b block
	for ; at < len(data) && n < want; at += blockSize {
		present := b.load(data[at:])
		n = flatten(dst, n, at, b.equal(newline)&present)
	}
	return min(n, want)
}
