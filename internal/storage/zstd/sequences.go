package zstd

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	leastMatch    = 3
	offsetSymbols = 32
	sequenceSize  = 12
)

// sequence says to append some literals, and then a copy of earlier output.
type sequence struct{ literals, length, offset uint32 }

// A sequence may repeat one of the last three offsets, or the last less one. Those
// of the block before are not known while a block is decoded, so it starts from
// placeholders, and whoever executes it adds the difference to the real ones.
const (
	firstPlaceholder = 0xf000_0000
	placeholderShift = 20
)

type recentOffsets [3]uint32

var (
	// placeholders have room below them for a step down in each sequence.
	placeholders   = recentOffsets{firstPlaceholder + 1<<placeholderShift - 1, firstPlaceholder + 2<<placeholderShift - 1, firstPlaceholder + 3<<placeholderShift - 1}
	initialOffsets = recentOffsets{1, 4, 8}
)

// resolve returns the offset that a value stands for, and makes it the most recent.
func (r *recentOffsets) resolve(value, literals uint32) uint32 {
	rank, offset := value-1, min(value-3, firstPlaceholder-1)
	if literals == 0 {
		rank++
	}
	switch {
	case value > 3:
	case rank == 0:
		return r[0]
	case rank == 3:
		offset = r[0] - 1
	default:
		offset = r[rank]
	}
	if rank > 1 {
		r[2] = r[1]
	}
	r[0], r[1] = offset, r[0]
	return offset
}

// sequenceReader is where the decoding of a block's sequences stands.
type sequenceReader struct {
	// The unread bits of the block's input are those from first up to bit. The highest is read first.
	first, bit int
	states     [fields]entry
	recent     recentOffsets
}

// bitsAt returns n bits, at most 32, from the given one up.
func bitsAt(data []byte, bit, n int) uint32 {
	return uint32(binary.LittleEndian.Uint64(data[bit>>3:]) >> (bit & 7) & (1<<(n&63) - 1))
}

// take may go below the first bit by the bits of one sequence.
func (b *block) take(n int) uint32 {
	b.reader.bit -= n
	return bitsAt(b.input[:], b.reader.bit, n)
}

func (b *block) decodeSequences() error {
	b.sequences = slices.Grow(b.sequences[:0], b.sequenceCount)[:b.sequenceCount]
	r := &b.reader
	r.recent = placeholders
	if b.sequenceCount == 0 {
		return nil
	}
	// A set bit marks the end.
	r.first, r.bit = 8*b.firstByte, 8*(b.end-1)+bits.Len8(b.input[b.end-1])-1
	for f := range fields {
		d := &b.codes.distributions[f]
		if *d != b.built.distributions[f] {
			d.build(&b.tables[f], &alphabets[f])
			b.built.distributions[f] = *d
		}
		r.states[f] = b.tables[f][b.take(d.log)]
	}
	// Only the widest offsets could be taken for placeholders.
	usual := b.codes.distributions[offset].symbols < offsetSymbols
	for rest := b.sequences; r.bit >= r.first; rest = rest[1:] {
		if usual {
			rest = rest[b.decodeUsual(rest[:len(rest)-1]):]
		}
		if r.bit < r.first {
			break
		}
		rest[0] = b.readValues()
		if len(rest) == 1 {
			if r.bit != r.first {
				break
			}
			return nil
		}
		for _, f := range [...]field{literalLength, matchLength, offset} {
			r.states[f] = b.tables[f][r.states[f].next()+b.take(r.states[f].stateBits())]
		}
	}
	return errSequences
}

func (b *block) readValues() (s sequence) {
	states := &b.reader.states
	value := 1<<states[offset].extraBits() + b.take(states[offset].extraBits())
	s.length = states[matchLength].base() + b.take(states[matchLength].extraBits())
	s.literals = states[literalLength].base() + b.take(states[literalLength].extraBits())
	s.offset = b.reader.recent.resolve(value, s.literals)
	return s
}

// decodeUsualPortable fills the front of out, and returns its length. It stops at a
// sequence whose bits do not fit in one word, and when it has gone below the first bit.
func (b *block) decodeUsualPortable(out []sequence) (n int) {
	r := &b.reader
	bit, literals, length, off := r.bit, r.states[literalLength], r.states[matchLength], r.states[offset]
	for ; n < len(out) && bit >= r.first; n++ {
		total := int(uint8(literals + length + off))
		if total > 56 {
			break
		}
		bit -= total
		word := binary.LittleEndian.Uint64(b.input[bit>>3:]) >> (bit & 7)
		take := func(n int) uint32 {
			value := uint32(word & (1<<(n&63) - 1))
			word >>= n & 63
			return value
		}
		offState, lengthState, literalsState := take(off.stateBits()), take(length.stateBits()), take(literals.stateBits())
		s := &out[n]
		s.literals = literals.base() + take(literals.extraBits())
		s.length = length.base() + take(length.extraBits())
		if value := 1<<(off.extraBits()&31) + take(off.extraBits()); value > 3 {
			s.offset = value - 3
			r.recent[0], r.recent[1], r.recent[2] = s.offset, r.recent[0], r.recent[1]
		} else {
			s.offset = r.recent.resolve(value, s.literals)
		}
		off = b.tables[offset][(off.next()+offState)%tableSize]
		length = b.tables[matchLength][(length.next()+lengthState)%tableSize]
		literals = b.tables[literalLength][(literals.next()+literalsState)%tableSize]
	}
	r.bit, r.states[literalLength], r.states[matchLength], r.states[offset] = bit, literals, length, off
	return n
}
