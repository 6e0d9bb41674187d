package inflate

import "math/bits"

// entry is what one lookup tells about the next bits of input.
//
//	bits  0-7   the length of the code and its extra bits together
//	bits  8-11  the length of the code
//	bits 14-15  isLink and isRare
//	bits 16-30  a literal, the base that the extra bits add to, or a link's target
//	bit  31     isLiteral
//
// Bits 6, 7, 12 and 13 are zero, so that either length can serve as a shift count.
type entry uint32

const (
	isLiteral entry = 1 << 31
	// isRare marks all that is neither a literal nor half of a match.
	isRare entry = 1 << 15
	// isLink sends a long code on to a second table, indexed by its other bits.
	isLink entry = 1 << 14

	invalid    = isRare
	endOfBlock = isRare | 1<<16
)

func (e entry) size() uint  { return uint(e & 63) }
func (e entry) base() int   { return int(e >> 16) }
func (e entry) isEnd() bool { return e&^0xfff == endOfBlock }

// value is the base plus the extra bits, given input that starts with the code.
func (e entry) value(input uint64) int {
	return e.base() + int(input&(1<<e.size()-1)>>(e>>8&63))
}

const (
	longestCode = 15

	lengthSymbols   = 288 // literals, the end of a block, and lengths
	distanceSymbols = 32
	headerSymbols   = 19

	// The bits that index the first level of each table.
	lengthRoot   = 11
	distanceRoot = 8
	headerRoot   = 7

	// A second table serves at least two symbols.
	lengthEntries   = 1<<lengthRoot + lengthSymbols/2<<(longestCode-lengthRoot)
	distanceEntries = 1<<distanceRoot + distanceSymbols/2<<(longestCode-distanceRoot)
)

// tables holds the two codes of a block.
type tables struct {
	lengths   [lengthEntries]entry
	distances [distanceEntries]entry
}

// ranged is the entry, less its code, for base plus a number of extra bits.
func ranged(base, extra int) entry { return entry(base<<16 | extra) }

func headerMeaning(symbol int) entry { return ranged(symbol, 0) }

func lengthMeaning(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return isLiteral | ranged(symbol, 0)
	case symbol == 256:
		return endOfBlock
	case n < 4:
		return ranged(3+n, 0)
	case n < 28:
		extra := n/4 - 1
		return ranged(3+(4+n%4)<<extra, extra)
	case n == 28:
		return ranged(longestMatch, 0)
	}
	return invalid
}

func distanceMeaning(symbol int) entry {
	switch {
	case symbol < 2:
		return ranged(1+symbol, 0)
	case symbol < 30:
		extra := symbol/2 - 1
		return ranged(1+(2+symbol%2)<<extra, extra)
	}
	return invalid
}

// build fills table for the canonical code in which each symbol has the given
// length. It reports false if no usable code has those lengths.
func build(table []entry, root int, lengths []uint8, meaning func(symbol int) entry) bool {
	var counts [longestCode + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	var starts [longestCode + 1]int
	used, space := 0, 1<<longestCode
	for length := 1; length <= longestCode; length++ {
		starts[length] = used
		used += counts[length]
		space -= counts[length] << (longestCode - length)
	}
	// Only a code of no symbols, or of one in one bit, may leave space unused.
	if space != 0 && (used > 1 || used != counts[1]) {
		return false
	}
	var symbols [lengthSymbols]uint16 // in the order of their codes
	for symbol, length := range lengths {
		if length != 0 {
			symbols[starts[length]] = uint16(symbol)
			starts[length]++
		}
	}

	// The table doubles with each length, which repeats the shorter codes.
	table[0] = invalid
	next, code, free := symbols[:], uint16(0), 1<<root
	linked := -1
	for length := 1; length <= longestCode; length++ {
		if length <= root {
			copy(table[1<<(length-1):], table[:1<<(length-1)])
		}
		for _, symbol := range next[:counts[length]] {
			e := meaning(int(symbol)) + entry(length<<8|length)
			index := int(bits.Reverse16(code))
			code += 1 << (16 - length)
			if length <= root {
				table[index] = e
				continue
			}
			if first := index & (1<<root - 1); first != linked {
				linked, table[first] = first, isRare|isLink|ranged(free, 0)
				free += 1 << (longestCode - root)
			}
			for i := table[linked].base() + index>>root; i < free; i += 1 << (length - root) {
				table[i] = e
			}
		}
		next = next[counts[length]:]
	}
	return true
}
