package words

import (
	"math/bits"

	"mrx/internal/base/word"
	"mrx/internal/logindex/bitset"
)

// bitReader gives zeros past the end of its data.
type bitReader struct {
	data string
	at   int // in bits
}

// peek has the next 57 bits at least.
func (r *bitReader) peek() uint64 { return word.Load(r.data[min(r.at>>3, len(r.data)):]) >> (r.at & 7) }

func (r *bitReader) ended() bool { return r.at > 8*len(r.data) }

func (r *bitReader) take(n int) uint64 {
	v := r.peek() & (1<<(n&63) - 1)
	r.at += n
	return v
}

func (r *bitReader) unary() (n uint64) {
	for ; !r.ended(); n, r.at = n+32, r.at+32 {
		if zeros := bits.TrailingZeros32(uint32(r.peek())); zeros < 32 {
			r.at += zeros + 1
			return n + uint64(zeros)
		}
	}
	return n
}

func (r *bitReader) rice(k int) uint64 {
	high := r.unary()
	return high<<(k&63) | r.take(k)
}

// Lookup adds to found the blocks that a page lists for a slot. The page starts
// with the slot first, and belongs to lists of so many blocks.
func Lookup(found bitset.Set, page []byte, first, slot uint64, blocks int) error {
	if len(page) == 0 || page[0] > 32 {
		return ErrMalformed
	}
	r := bitReader{data: word.String(page[1:])}
	for at := first - 1; ; {
		at += r.rice(int(page[0])) + 1
		if r.ended() || at > slot {
			return nil
		}
		length := int(min(r.unary(), 16))
		count := 1<<length | int(r.take(length))
		k := riceBits(blocks*3/4, count)
		for i, next := 0, uint64(0); i < count; i++ {
			var block uint64
			if count == 1 {
				block = r.take(bits.Len(uint(blocks - 1)))
			} else {
				block = next + r.rice(k)
			}
			if r.ended() || block >= uint64(blocks) {
				return ErrMalformed
			}
			if at == slot {
				found.Add(int(block))
			}
			next = block + 1
		}
	}
}
