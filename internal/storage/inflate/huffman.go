package inflate

import "math/bits"

// entry is what one lookup tells about the next bits of input.
//
//	bits  0-7   the length of the first code
//	bits  8-15  the number of its extra bits
//	bits 16-23  the size: all the bits that it stands for, or rareSize
//	bits 24-31  how far the extra bits are shifted to add to the value, or isLink or isStop
//	bits 32-63  the value: a token's head, a distance, or a link's target
type entry uint64

const (
	// rareSize is negative as a byte, even with another size added to it.
	rareSize entry = 0xc0 << 16
	// isLink sends a long code on to a second table, indexed by its other bits.
	isLink entry = 0x40 << 24
	// isStop marks the end of a block, and a code that stands for nothing.
	isStop entry = 0x80 << 24

	invalid    = isStop | rareSize
	endOfBlock = invalid | 1<<32
)

func (e entry) code() uint    { return uint(e & 63) }
func (e entry) extra() uint   { return uint(e >> 8 & 63) }
func (e entry) size() int     { return int(int8(e >> 16)) }
func (e entry) value() uint32 { return uint32(e >> 32) }

// valueIn adds the extra bits to the value, given input that starts with the code.
func (e entry) valueIn(input uint64) uint32 {
	return e.value() + uint32(input>>e.code()&(1<<e.extra()-1))<<(e>>24&31)
}

const (
	longestCode = 15

	lengthSymbols   = 288 // literals, the end of a block, and lengths
	distanceSymbols = 32
	headerSymbols   = 19

	// The bits that index the first level of each table.
	lengthRoot   = 11
	distanceRoot = 9
	headerRoot   = 7

	// A second table serves at least two symbols.
	lengthEntries = 1<<lengthRoot + lengthSymbols/2<<(longestCode-lengthRoot)
	// noDistance is the entry for a token without a match.
	noDistance = 1<<distanceRoot + distanceSymbols/2<<(longestCode-distanceRoot)
)

// tables holds the two codes of a block.
type tables struct {
	// An entry of the first level stands for as much of a token as its bits hold.
	lengths   [lengthEntries]entry
	distances [noDistance + 1]entry
}

// The meanings are the entries of each symbol, without their codes.
var lengthMeanings, distanceMeanings, headerMeanings = meanings()

func meanings() (lengths [lengthSymbols]entry, distances [distanceSymbols]entry, header [headerSymbols]entry) {
	for symbol := range entry(lengthSymbols) {
		switch n := symbol - 257; {
		case symbol < 256:
			lengths[symbol] = (symbol | oneLiteral) << 32
		case symbol == 256:
			lengths[symbol] = endOfBlock
		case n < 27:
			base, extra := 3+n, max(n/4, 1)-1
			if n >= 4 {
				base = 3 + (4+n%4)<<extra
			}
			lengths[symbol] = base<<lengthShift<<32 | lengthShift<<24 | extra<<8
		case n == 27:
			lengths[symbol] = (longLength<<lengthShift|227)<<32 | 5<<8
		case n == 28:
			lengths[symbol] = (longLength<<lengthShift | longestMatch) << 32
		default:
			lengths[symbol] = invalid
		}
	}
	for symbol := range entry(distanceSymbols) {
		switch extra := symbol/2 - 1; {
		case symbol < 2:
			distances[symbol] = (1 + symbol) << 32
		case symbol < 30:
			distances[symbol] = (1+(2+symbol%2)<<extra)<<32 | extra<<8
		default:
			distances[symbol] = invalid
		}
	}
	for symbol := range entry(headerSymbols) {
		header[symbol] = symbol << 32
	}
	return lengths, distances, header
}

// code is a canonical Huffman code.
type code struct {
	// symbols is in the order of their codes. Those of length n are symbols[starts[n]:starts[n+1]].
	symbols [lengthSymbols]codedSymbol
	starts  [longestCode + 2]int
}

// codedSymbol has a symbol's code as it comes in the input, with its first bit lowest.
type codedSymbol struct{ symbol, bits uint16 }

func (c *code) ofLength(n int) []codedSymbol { return c.symbols[c.starts[n]:c.starts[n+1]] }

// set makes the code in which each symbol has the given length. It reports false if no usable code has those.
func (c *code) set(lengths []uint8) bool {
	var counts, next, codes [longestCode + 1]int
	for _, length := range lengths {
		counts[length&longestCode]++
	}
	used, space := 0, 1<<longestCode
	for length := 1; length <= longestCode; length++ {
		c.starts[length], next[length], codes[length] = used, used, (1<<longestCode-space)<<1
		used += counts[length]
		space -= counts[length] << (longestCode - length)
	}
	c.starts[longestCode+1] = used
	// Only a code of no symbols, or of one in one bit, may leave space unused.
	if space != 0 && (used > 1 || used != counts[1]) {
		return false
	}
	for symbol, length := range lengths {
		if length &= longestCode; length != 0 {
			c.symbols[next[length]] = codedSymbol{uint16(symbol), bits.Reverse16(uint16(codes[length]))}
			next[length]++
			codes[length] += 1 << (16 - length)
		}
	}
	return true
}

// fill makes a table in which each entry stands for one symbol.
func (c *code) fill(table []entry, root int, meanings []entry) {
	table[0] = invalid
	for length := 1; length <= root; length++ {
		// The table doubles with each length, which repeats the shorter codes.
		copy(table[1<<(length-1):], table[:1<<(length-1)])
		for _, s := range c.ofLength(length) {
			e := meanings[s.symbol] | entry(length)
			table[s.bits] = e | entry(e.code()+e.extra())<<16
		}
	}
	c.fillLinked(table, root, meanings)
}

// fillLinked makes the second tables, for the codes that are longer than root.
func (c *code) fillLinked(table []entry, root int, meanings []entry) {
	linked, free := -1, 1<<root
	for length := root + 1; length <= longestCode; length++ {
		for _, s := range c.ofLength(length) {
			if first := int(s.bits) & (1<<root - 1); first != linked {
				linked, table[first] = first, entry(free)<<32|isLink|rareSize
				free += 1 << (longestCode - root)
			}
			for i := int(table[linked].value()) + int(s.bits)>>root; i < free; i += 1 << (length - root) {
				table[i] = meanings[s.symbol] | rareSize | entry(length)
			}
		}
	}
}

// follower is a literal, or a length with its extra bits, as the second part of an entry.
type follower struct {
	bits uint32
	adds entry
}

// fillLengths is fill for literals and lengths. As far as the bits reach, a length has
// an entry for each value of its extra bits, and a literal one for each follower.
func (c *code) fillLengths(table *[lengthEntries]entry) {
	const mask = 1<<lengthRoot - 1
	var followers [2 * 256]follower
	var literals [lengthRoot + 1][]codedSymbol // by size
	var following [lengthRoot + 1][]follower
	var ranges [29]codedSymbol // the lengths so far
	var rangeCodes [29]int
	rangeCount, rest := 0, followers[:0]

	table[0] = invalid
	for size := 1; size <= lengthRoot; size++ {
		copy(table[1<<(size-1):], table[:1<<(size-1)])
		sized, symbols := entry(size)<<16, c.ofLength(size)
		for _, s := range symbols {
			e := lengthMeanings[s.symbol] | entry(size)
			if s.symbol < 256 {
				table[s.bits&mask] = e | sized
				rest = append(rest, follower{uint32(s.bits), (entry(s.symbol)<<8|oneLiteral)<<32 | sized})
				continue
			}
			if table[s.bits&mask] = e | rareSize; e&isStop == 0 {
				ranges[rangeCount], rangeCodes[rangeCount] = s, size
				rangeCount++
			}
		}
		literals[size] = symbols[:len(rest)]
		for i, s := range ranges[:rangeCount] {
			e, length := lengthMeanings[s.symbol], rangeCodes[i]
			if length+int(e.extra()) != size {
				continue
			}
			for extra := range uint32(1) << e.extra() {
				f := follower{uint32(s.bits) | extra<<length, entry(e.valueIn(uint64(extra)))<<32 | sized}
				if table[f.bits&mask] = f.adds | entry(size); f.adds.value()>>lengthShift != longLength {
					rest = append(rest, f)
				}
			}
		}
		following[size], rest = rest, rest[len(rest):]
		for first := 1; first < size; first++ {
			if len(following[size-first]) > 0 {
				pair(table, literals[first], uint(first), following[size-first])
			}
		}
	}
	c.fillLinked(table[:], lengthRoot, lengthMeanings[:])
}

// pair makes the entries for each literal, whose code has the given length, with each follower.
func pair(table *[lengthEntries]entry, literals []codedSymbol, length uint, followers []follower) {
	for _, f := range followers {
		bits, e := f.bits<<(length&15), f.adds+oneLiteral<<32+entry(length<<16|length)
		for _, s := range literals {
			table[(uint32(s.bits)|bits)&(1<<lengthRoot-1)] = e + entry(s.symbol)<<32
		}
	}
}

// build reports false if the lengths do not make two codes.
func (t *tables) build(lengths, distances []uint8) bool {
	var c code
	if !c.set(lengths) {
		return false
	}
	if c.fillLengths(&t.lengths); !c.set(distances) {
		return false
	}
	c.fill(t.distances[:], distanceRoot, distanceMeanings[:])
	t.distances[noDistance] = idleDistance << 32
	return true
}

// length returns the entry of the token, or of the rare symbol, that input starts with.
func (t *tables) length(input uint64) entry {
	e := t.lengths[input&(1<<lengthRoot-1)]
	if e&isLink != 0 {
		return t.lengths[e.value()+uint32(input&(1<<longestCode-1)>>lengthRoot)]
	}
	return e
}

// token decodes the token that input starts with, given its entry. It returns its
// number of bits, or 0 if the block cannot go on there.
func (t *tables) token(e entry, input uint64) (_ token, size uint) {
	if e&isStop != 0 {
		return token{}, 0
	}
	head, size := e.value(), uint(e.size())
	if e.size() < 0 {
		head, size = e.valueIn(input), e.code()+e.extra()
	}
	if head>>lengthShift == 0 {
		return token{head: head, distance: idleDistance}, size
	}
	input >>= size
	if e = t.distances[input&(1<<distanceRoot-1)]; e&isLink != 0 {
		e = t.distances[e.value()+uint32(input&(1<<longestCode-1)>>distanceRoot)]
	}
	if e&isStop != 0 {
		return token{}, 0
	}
	return token{head: head, distance: uint16(e.valueIn(input))}, size + e.code() + e.extra()
}

// firstSymbol returns an entry for no more than one literal or one match.
func (e entry) firstSymbol() entry {
	if e.size() > int(e.code()) {
		return entry(e.value()&0xff|oneLiteral)<<32 | entry(e.code())<<16
	}
	return e
}
