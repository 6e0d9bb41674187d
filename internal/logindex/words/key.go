// Package words turns text into the keys that an index files it under, and
// keeps lists of the blocks in which each key occurs. Different words may share
// a key, so a list may name too many blocks but never too few.
package words

import (
	"encoding/binary"
	"math/bits"

	"github.com/twmb/murmur3"
)

// Key stands for a word, a run of ASCII letters, digits and underscores, in
// lower case. From its highest byte down:
//
//	up to 8 bytes:  | the word, padded with zeros            |
//	longer:         | its first 5 bytes | 3 bytes of murmur3 |
//	an address:     | '.' | 4 bytes of murmur3 | 0 0 0       |
//
// An address is four numbers joined by dots. Its parts are too common to lead anywhere.
type Key uint64

// Unlisted leads to the blocks that have too many words to list.
const Unlisted Key = 0

const (
	keptBytes    = 5
	addressParts = 4
	ones         = 0x0101010101010101
	highs        = 0x80 * ones
)

// IsPart reports whether c can be part of a word.
func IsPart(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '_' }

// between sets the high bit of each byte of x that lies from low to high.
func between(x, low, high uint64) uint64 {
	seven := x &^ highs
	return (seven + (0x80-low)*ones) &^ (seven + (0x7f-high)*ones) &^ x & highs
}

// Lower appends text to dst with its ASCII letters in lower case.
func Lower(dst, text []byte) []byte {
	dst = append(dst, text...)
	rest := dst[len(dst)-len(text):]
	for ; len(rest) >= 8; rest = rest[8:] {
		x := binary.LittleEndian.Uint64(rest)
		binary.LittleEndian.PutUint64(rest, x|between(x, 'A', 'Z')>>2)
	}
	for i, c := range rest {
		if c-'A' < 26 {
			rest[i] = c | 0x20
		}
	}
	return dst
}

// partMask has a bit for each of the first 64 bytes of text that is part of a word.
func partMask(text []byte) (mask uint64) {
	if len(text) < 64 {
		var padded [64]byte
		copy(padded[:], text)
		text = padded[:]
	}
	for i := 0; i < 64; i += 8 {
		x := binary.LittleEndian.Uint64(text[i:])
		parts := between(x, 'a', 'z') | between(x, '0', '9') | between(x, '_', '_')
		mask |= (parts >> 7) * 0x0102040810204080 >> 56 << i
	}
	return mask
}

// front returns the first n bytes of text, at most 8, as the highest of a key.
func front(text []byte, n int) Key {
	if len(text) < 8 {
		var padded [8]byte
		copy(padded[:], text)
		text = padded[:]
	}
	return Key(binary.BigEndian.Uint64(text) &^ (^uint64(0) >> (8 * uint(n))))
}

func isNumber(word []byte) bool {
	for _, c := range word {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}

// Scanner finds the keys of a text that is in lower case.
type Scanner struct {
	text  []byte
	at    int // of the next 64 bytes
	start int // of the word that is open, or -1
	// numbers counts the numbers joined by dots that end with the last word,
	// starts holds where the last of them start, and next is where one more would.
	numbers, next int
	starts        [addressParts]int
}

// NewScanner returns a Scanner at the front of text.
func NewScanner(text []byte) Scanner { return Scanner{text: text, start: -1} }

// Next appends the keys of the words that end in the next few hundred bytes.
// It reports whether any text is left.
func (s *Scanner) Next(keys []Key) (_ []Key, more bool) {
	text, start := s.text, s.start
	for stop := min(s.at+512, len(text)); s.at <= stop; s.at += 64 {
		mask := partMask(text[s.at:])
		edges := mask ^ mask<<1
		if start >= 0 {
			edges ^= 1
		}
		for ; edges != 0; edges &= edges - 1 {
			edge := s.at + bits.TrailingZeros64(edges)
			if start < 0 {
				start = edge
				continue
			}
			if edge-start <= 8 {
				keys = append(keys, front(text[start:], edge-start))
			} else {
				keys = append(keys, front(text[start:], keptBytes)|Key(murmur3.Sum32(text[start:edge])>>8))
			}
			if start == s.next || edge < len(text) && text[edge] == '.' {
				keys = s.address(keys, start, edge)
			}
			start = -1
		}
	}
	s.start = start
	return keys, s.at <= len(text)
}

// address appends the key of the address that ends with a word, if one does.
func (s *Scanner) address(keys []Key, start, end int) []Key {
	if start != s.next {
		s.numbers = 0
	}
	if s.next = -1; !isNumber(s.text[start:end]) {
		return keys
	}
	if end < len(s.text) && s.text[end] == '.' {
		s.next = end + 1
	}
	s.starts[s.numbers%addressParts] = start
	if s.numbers++; s.numbers < addressParts {
		return keys
	}
	return append(keys, '.'<<56|Key(murmur3.Sum32(s.text[s.starts[s.numbers%addressParts]:end]))<<24)
}

// Range is the keys from First to Last, both included.
type Range struct{ First, Last Key }

// Needed returns ranges in each of which a block has a key if it holds phrase,
// which is in lower case, between word borders. With open set, its last word may go on.
func Needed(phrase []byte, open bool) []Range {
	var ranges []Range
	whole := len(phrase)
	for open && whole > 0 && IsPart(phrase[whole-1]) {
		whole--
	}
	var keys []Key
	for s, more := NewScanner(phrase[:whole]), true; more; {
		keys, more = s.Next(keys)
	}
	for _, key := range keys {
		ranges = append(ranges, Range{key, key})
	}
	if n := min(len(phrase)-whole, keptBytes); n > 0 {
		first := front(phrase[whole:], n)
		ranges = append(ranges, Range{first, first | ^Key(0)>>(8*n)})
	}
	return ranges
}
