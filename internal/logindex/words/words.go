// Package words cuts text into words, and keeps the lists that lead from a
// word to the blocks that hold it. A word is a run of ASCII letters, digits and
// underscores. Words are listed by a hash, so a list may name too many blocks
// but never too few.
package words

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// IsPart reports whether c can be part of a word.
func IsPart(c byte) bool { return isPart[c] }

var isPart = func() (table [256]bool) {
	for c := range byte(128) {
		table[c] = c-'0' < 10 || (c|0x20)-'a' < 26 || c == '_'
	}
	return table
}()

// between sets the high bit of each byte that lies from low to high. All bytes are below 128.
func between(x, low, high uint64) uint64 { return (x + (0x80-low)*ones) &^ (x + (0x7f-high)*ones) }

// parts has the high bit of each byte of x that can be part of a word.
func parts(x uint64) uint64 {
	seven := x &^ highs
	return (between(seven|0x20*ones, 'a', 'z') | between(seven, '0', '9') | between(seven, '_', '_')) &^ x & highs
}

// Lower appends text to dst with its ASCII letters in lower case.
func Lower(dst, text []byte) []byte {
	dst = append(dst, text...)
	rest := dst[len(dst)-len(text):]
	for ; len(rest) >= 8; rest = rest[8:] {
		x := binary.LittleEndian.Uint64(rest)
		binary.LittleEndian.PutUint64(rest, x|between(x&^highs, 'A', 'Z')&^x&highs>>2)
	}
	for i, c := range rest {
		if c-'A' < 26 {
			rest[i] = c | 0x20
		}
	}
	return dst
}

// End returns the offset of the first byte from at on that is not part of a word.
func End(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if others := ^parts(binary.LittleEndian.Uint64(text[at:])) & highs; others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for at < len(text) && isPart[text[at]] {
		at++
	}
	return at
}

// Edges appends where each word of text starts and ends: 0, 2, 4, 5 for "ab, c".
// It may read, and ignores, the bytes between the length and the capacity of text.
func Edges(edges []uint32, text []byte) []uint32 {
	var open uint64 // 1 if the byte before is part of a word
	var padded [64]byte
	for at := 0; at <= len(text); at += 64 {
		chunk := &padded
		if at+64 <= cap(text) {
			chunk = (*[64]byte)(text[at : at+64])
		} else {
			copy(padded[:], text[at:])
		}
		size := min(64, len(text)-at)
		var mask uint64
		for i := 0; i < size; i += 8 {
			mask |= (parts(binary.LittleEndian.Uint64(chunk[i&56:])) >> 7) * 0x0102040810204080 >> 56 << (i & 63)
		}
		mask &= 1<<size - 1
		changes := mask ^ (mask<<1 | open)
		open = mask >> 63
		n, count := len(edges), bits.OnesCount64(changes)
		edges = slices.Grow(edges, count)[:n+count]
		for i, found := 0, edges[n:]; i < len(found); i++ {
			found[i] = uint32(at + bits.TrailingZeros64(changes))
			changes &= changes - 1
		}
	}
	return edges
}
