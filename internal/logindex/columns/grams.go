package columns

import (
	"encoding/binary"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/logindex/query"
)

// A large dictionary takes longer to unpack than all else that a search for part of
// a word does with a block. So the head then starts with a Bloom filter of the
// dictionary's grams: each four bytes in a row, in any letter case, within one word.
const (
	gramSize = 4
	// gramsMark starts a head that has a filter. No compressed section starts so.
	gramsMark = 1
	// leastFiltered is the stored size of a dictionary from which it has a filter, of an eighth of that.
	leastFiltered = 4 << 10
)

type gramFilter []byte

func (f gramFilter) bitOf(gram uint32) uint64 {
	return uint64((gram|0x20202020)*0x9e3779b1) * uint64(8*len(f)) >> 32
}

// appendGrams appends the filter for a dictionary, if that is stored in enough bytes to have one.
func appendGrams(dst, dictionary []byte, stored int) []byte {
	if stored < leastFiltered {
		return dst
	}
	size := stored / 8
	dst = slices.Grow(binary.AppendUvarint(append(dst, gramsMark), uint64(size)), size)
	f := gramFilter(dst[len(dst):][:size])
	clear(f)
	for at := 0; at+gramSize <= len(dictionary); at++ {
		gram := binary.LittleEndian.Uint32(dictionary[at:])
		// Of the bytes in a dictionary, only LF is below 0x20. A branch on that would be a poor guess.
		var inWord byte
		if (gram|gram>>1)&0x20202020 == 0x20202020 {
			inWord = 1
		}
		bit := f.bitOf(gram)
		f[bit/8] |= inWord << (bit % 8)
	}
	return dst[:len(dst)+size]
}

// cutGrams returns the filter at the front of a stored head, if any, and the rest.
func cutGrams(head []byte) (f gramFilter, rest []byte) {
	if len(head) == 0 || head[0] != gramsMark {
		return nil, head
	}
	size, n := binary.Uvarint(head[1:])
	if n <= 0 || size > uint64(len(head)-1-n) {
		return nil, nil
	}
	return head[1+n:][:size], head[1+n:][size:]
}

// mayHave reports whether the dictionary may hold one of the terms, which are words or parts of words.
func (f gramFilter) mayHave(terms []query.Term) bool {
	return len(f) == 0 || slices.ContainsFunc(terms, func(t query.Term) bool {
		for rest := word.Bytes(t.Text); len(rest) >= gramSize; rest = rest[1:] {
			if bit := f.bitOf(binary.LittleEndian.Uint32(rest)); f[bit/8]>>(bit%8)&1 == 0 {
				return false
			}
		}
		return true
	})
}
