package bzip2

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"mrx/internal/storage/decoding"
)

const (
	longestCode = 20
	// rootBits is the longest code that one look-up finds.
	rootBits    = 10
	mostSymbols = 258
	mostCodes   = 6
	// groupSize is how many symbols are written in one code before the next is chosen.
	groupSize = 50

	errOverrun = decoding.Damage("a block has no end")
	errCodes   = decoding.Damage("a block's codes are invalid")
	errTooLong = decoding.Damage("a block is longer than its level allows")
)

// bitReader reads from the highest bit of each byte. Zeros follow the data, so
// whoever has read bits asks overrun before trusting them.
type bitReader struct {
	data []byte
	bit  uint
}

// peek returns at least the next 57 bits, the first in the highest place.
func (r *bitReader) peek() uint64 {
	if at := int(r.bit / 8); at+8 <= len(r.data) {
		return binary.BigEndian.Uint64(r.data[at:]) << (r.bit % 8)
	}
	var padded [8]byte
	copy(padded[:], r.data[min(int(r.bit/8), len(r.data)):])
	return binary.BigEndian.Uint64(padded[:]) << (r.bit % 8)
}

func (r *bitReader) take(n uint) uint64 {
	value := r.peek() >> (64 - n)
	r.bit += n
	return value
}

func (r *bitReader) overrun() bool { return r.bit > 8*uint(len(r.data)) }

// code is a canonical Huffman code.
type code struct {
	// root has a symbol above five bits of length, or 0 if the code is longer.
	root    [1 << rootBits]uint16
	counts  [longestCode + 1]uint32 // by length
	symbols []uint16                // in the order of their codes
}

func (c *code) build(lengths []uint8) bool {
	*c = code{symbols: c.symbols[:0]}
	next := 0 // the first unused code, at the longest length
	for length := uint8(1); length <= longestCode; length++ {
		for symbol, own := range lengths {
			if own != length {
				continue
			}
			end := next + 1<<(longestCode-length)
			if end > 1<<longestCode {
				return false
			}
			for at := next >> (longestCode - rootBits); length <= rootBits && at < end>>(longestCode-rootBits); at++ {
				c.root[at] = uint16(symbol<<5) | uint16(length)
			}
			c.symbols, next = append(c.symbols, uint16(symbol)), end
			c.counts[length]++
		}
	}
	return true
}

// search returns what root would hold for the code at the top of w, or 0 if there is none.
func (c *code) search(w uint64) uint16 {
	var first, index uint32
	for length := uint16(1); length <= longestCode; length++ {
		count := c.counts[length]
		if n := uint32(w>>(64-length)) - first; n < count {
			return c.symbols[index+n]<<5 | length
		}
		first, index = (first+count)<<1, index+count
	}
	return 0
}

// block decodes one block after another in the same storage.
type block struct {
	start int64 // the bit of the input at which its mark stands
	size  int   // the most bytes that it may have
	done  sync.WaitGroup

	bits int64 // its stored length
	crc  uint32
	text []byte // its data, in which runs are still shortened
	err  error

	codes     [mostCodes]code
	selectors []uint8
	unsorter
}

func (b *block) decode(in bitReader) {
	from := in.bit
	in.bit += magicBits
	b.crc = uint32(in.take(32))
	randomised, origin := in.take(1) == 1, int(in.take(24))
	used, err := b.readCodes(&in)
	if err == nil {
		err = b.readSymbols(&in, used)
	}
	switch b.bits, b.err = int64(in.bit-from), err; {
	case in.overrun():
		b.err = errOverrun
	case err != nil:
	case randomised:
		b.err = decoding.Damage("a block is randomised, as no bzip2 has written since 0.9.5")
	case origin >= len(b.text):
		b.err = decoding.Damage("a block starts beyond its end")
	default:
		b.unsort(b.text, origin)
	}
}

// readCodes reads the codes and the order in which they are used, and returns the bytes that occur.
func (b *block) readCodes(in *bitReader) (used []byte, err error) {
	for ranges := uint16(in.take(16)); ranges != 0; {
		high := bits.LeadingZeros16(ranges)
		ranges &^= 0x8000 >> high
		for low := range 16 {
			if in.take(1) == 1 {
				used = append(used, byte(high<<4|low))
			}
		}
	}
	codes, groups := int(in.take(3)), int(in.take(15))
	if len(used) == 0 || codes < 2 || codes > mostCodes {
		return nil, errCodes
	}
	recent := [mostCodes]uint8{0, 1, 2, 3, 4, 5}
	for b.selectors = b.selectors[:0]; len(b.selectors) < groups; {
		rank := bits.LeadingZeros64(^in.peek())
		if rank >= codes {
			return nil, errCodes
		}
		in.bit += uint(rank) + 1
		chosen := recent[rank]
		copy(recent[1:], recent[:rank])
		recent[0], b.selectors = chosen, append(b.selectors, chosen)
	}
	lengths := make([]uint8, len(used)+2, mostSymbols)
	for i := range codes {
		length := uint8(in.take(5))
		for symbol := range lengths {
			for length-1 < longestCode && in.take(1) == 1 {
				length += 1 - 2*uint8(in.take(1))
			}
			if lengths[symbol] = length; length-1 >= longestCode {
				return nil, errCodes
			}
		}
		if !b.codes[i].build(lengths) {
			return nil, errCodes
		}
	}
	return used, nil
}

// readSymbols sets text to the block's sorted bytes. A symbol is a digit of the
// length of a run of the latest byte, a byte's rank among the recent ones, or the end.
func (b *block) readSymbols(in *bitReader, used []byte) error {
	const slack = 8
	if cap(b.text) < b.size+slack {
		b.text = make([]byte, b.size+slack)
	}
	var recent [256]byte
	copy(recent[:], used)
	// The first eight of recent are kept in front instead.
	front := binary.LittleEndian.Uint64(recent[:])
	text, n, weight, end := b.text[:b.size+slack], 0, 1, len(used)+1
	for _, selector := range b.selectors {
		c := &b.codes[selector]
		var w uint64
		var held uint16
		for range groupSize {
			if held < longestCode {
				w, held = in.peek(), 57
			}
			entry := c.root[w>>(64-rootBits)]
			if entry == 0 {
				if entry = c.search(w); entry == 0 {
					return errCodes
				}
			}
			length, symbol := entry&31, int(entry>>5)
			w, held, in.bit = w<<length, held-length, in.bit+uint(length)
			if symbol < 2 {
				stop := n + weight<<symbol
				if stop > b.size {
					return errTooLong
				}
				for run := front & 0xff * 0x0101010101010101; n < stop; n += 8 {
					binary.LittleEndian.PutUint64(text[n:], run)
				}
				n, weight = stop, 2*weight
				continue
			}
			if symbol == end {
				b.text = text[:n]
				return nil
			}
			if n == b.size {
				return errTooLong
			}
			if rank := uint8(symbol - 1); rank < 8 {
				shift := 8 * rank & 63
				moved := uint64(1)<<shift<<8 - 1
				front = front&^moved | front<<8&moved | front>>shift&0xff
			} else {
				chosen := recent[rank]
				copy(recent[9:], recent[8:rank])
				recent[8], front = byte(front>>56), front<<8|uint64(chosen)
			}
			text[n], n, weight = byte(front), n+1, 1
		}
	}
	return errCodes
}

// runDecoder lengthens runs again: four equal bytes are followed by a count of further ones.
type runDecoder struct {
	text       []byte
	last       byte
	same, owed int
}

func (d *runDecoder) read(p []byte) (n int) {
	for n < len(p) {
		switch {
		case d.owed > 0:
			p[n], n, d.owed = d.last, n+1, d.owed-1
		case len(d.text) == 0:
			return n
		case d.same == 4:
			d.owed, d.same, d.text = int(d.text[0]), 0, d.text[1:]
		default:
			text, last, same, i := d.text[:min(len(d.text), len(p)-n)], d.last, d.same, 0
			for ; i < len(text) && same < 4; i++ {
				if text[i] != last {
					same = 0
				}
				last, same = text[i], same+1
			}
			n, d.text, d.last, d.same = n+copy(p[n:], text[:i]), d.text[i:], last, same
		}
	}
	return n
}
