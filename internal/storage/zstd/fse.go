package zstd

import (
	"math/bits"

	"mrx/internal/storage/decoding"
)

// field is one of the three numbers of a sequence, in the order of a block's tables.
type field int

const (
	literalLength field = iota
	offset
	matchLength
	fields
)

const (
	mostSymbols = 53
	largestLog  = 9
	tableSize   = 1 << largestLog
)

// entry is a state of a field's decoder.
//
//	bits  0-7   the next two counts together
//	bits  8-15  the number of bits that choose the next state
//	bits 16-31  the state that they add to
//	bits 32-39  the number of the value's extra bits
//	bits 40-63  the length that they add to; for an offset, that is 1 << their number
type entry uint64

func (e entry) stateBits() int { return int(uint8(e >> 8)) }
func (e entry) next() uint32   { return uint32(e) >> 16 }
func (e entry) extraBits() int { return int(uint8(e >> 32)) }
func (e entry) base() uint32   { return uint32(e >> 40) }

// alphabet is what the format fixes for a field.
type alphabet struct {
	largestLog int
	meanings   []entry // by symbol, without the parts about states
	predefined distribution
}

var alphabets = [fields]alphabet{
	literalLength: {
		9, lengths(0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		distribution{6, 36, [mostSymbols]int16{
			4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
		}},
	},
	offset: {
		8, offsets(),
		distribution{5, 29, [mostSymbols]int16{
			1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1,
		}},
	},
	matchLength: {
		9, lengths(leastMatch, 32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		distribution{6, 53, [mostSymbols]int16{
			1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
			1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
		}},
	},
}

// lengths returns the symbols for the lengths from least up: some of one length each, and then ranges.
func lengths(least entry, single int, extraBits ...entry) (meanings []entry) {
	for _, extra := range append(make([]entry, single), extraBits...) {
		meanings = append(meanings, least<<40|extra<<32|extra)
		least += 1 << extra
	}
	return meanings
}

func offsets() (meanings []entry) {
	for extra := range entry(offsetSymbols) {
		meanings = append(meanings, extra<<32|extra)
	}
	return meanings
}

// distribution gives each symbol its share of 1<<log states. A share of -1 is one
// state, at the table's end. The zero value is no distribution.
type distribution struct {
	log, symbols int
	shares       [mostSymbols]int16
}

// The ways in which a block gives a distribution.
const (
	predefinedMode = iota
	oneSymbolMode
	describedMode
	repeatMode
)

var errTable = decoding.Damage("a block's codes are invalid")

// read takes a distribution from the front of data, and returns its length there.
// Eight bytes can be read beyond data.
func (d *distribution) read(a *alphabet, mode byte, data []byte) (int, error) {
	switch {
	case mode == predefinedMode:
		*d = a.predefined
		return 0, nil
	case mode == repeatMode && d.symbols > 0:
		return 0, nil
	case mode == describedMode:
		return d.readShares(a, data)
	case mode == oneSymbolMode && len(data) > 0 && int(data[0]) < len(a.meanings):
		*d = distribution{symbols: int(data[0]) + 1}
		d.shares[data[0]] = 1
		return 1, nil
	}
	return 0, errTable
}

func (d *distribution) readShares(a *alphabet, data []byte) (int, error) {
	peek := func(bit, n int) int { return int(bitsAt(data[:len(data)+8], min(bit, 8*len(data)), n)) }
	*d = distribution{log: 5 + peek(0, 4)}
	bit := 4
	for left := 1 << d.log; left > 0; {
		if d.symbols >= len(a.meanings) || d.log > a.largestLog {
			return 0, errTable
		}
		// The share plus one is at most left+1, so the smallest values need a bit less.
		width := bits.Len(uint(left + 1))
		short := 1<<width - 1 - (left + 1)
		value := peek(bit, width-1)
		if value < short {
			width--
		} else if peek(bit+width-1, 1) == 1 {
			value += 1<<(width-1) - short
		}
		share := value - 1
		d.shares[d.symbols] = int16(share)
		d.symbols, bit, left = d.symbols+1, bit+width, left-max(share, -share)
		for zeros := 3; share == 0 && zeros == 3; bit += 2 {
			zeros = peek(bit, 2)
			d.symbols += zeros
		}
	}
	if bit > 8*len(data) {
		return 0, errTable
	}
	return (bit + 7) / 8, nil
}

// build spreads the symbols over the states, as RFC 8878 does in section 4.1.1.
func (d *distribution) build(table *[tableSize]entry, a *alphabet) {
	var symbolAt [tableSize]uint8
	var ranks [64]uint16 // by symbol: its share, plus the number of its states that are built
	size := 1 << d.log
	end := size
	for symbol, share := range d.shares[:d.symbols] {
		ranks[symbol] = uint16(max(share, -share))
		if share < 0 {
			end--
			symbolAt[end] = uint8(symbol)
		}
	}
	at, step := 0, size>>1+size>>3+3
	for symbol, share := range d.shares[:d.symbols] {
		for range share {
			symbolAt[at%tableSize] = uint8(symbol)
			at = (at + step) & (size - 1)
			for at >= end {
				at = (at + step) & (size - 1)
			}
		}
	}
	for state, symbol := range symbolAt[:size] {
		rank := uint32(ranks[symbol%64])
		ranks[symbol%64]++
		n := uint32(d.log+1-bits.Len32(rank)) % 32
		table[state] = a.meanings[symbol] + entry((rank<<n-uint32(size))<<16|n<<8|n)
	}
}
