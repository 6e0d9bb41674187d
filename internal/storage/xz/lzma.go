package xz

const (
	// A probability that a bit is 0 is a fraction of 1<<probabilityBits.
	probabilityBits = 11
	moveBits        = 5

	states = 12
	// firstMatchState and those above it follow a match.
	firstMatchState = 7
	literalSize     = 0x300
	shortestMatch   = 2
	// overshoot is the most that a copy writes beyond its match. A window is that much longer than matches reach.
	overshoot = 32
	// From firstDirectSlot on, the middle bits of a distance have no probabilities.
	firstDirectSlot = 14
)

// chunkData is the stored bytes of a chunk. Reading wraps around, and so needs no check.
type chunkData = [1 << 16]byte

// rangeDecoder is passed by value, which keeps it in registers.
type rangeDecoder struct {
	width, code uint32
	at          uint
}

// fill must come before each bit.
func (r rangeDecoder) fill(in *chunkData) rangeDecoder {
	if r.width < 1<<24 {
		return rangeDecoder{r.width << 8, r.code<<8 | uint32(in[uint16(r.at)]), r.at + 1}
	}
	return r
}

// choose decodes a bit on which the caller branches anyway.
func (r rangeDecoder) choose(p *uint16) (rangeDecoder, bool) {
	bound := r.width >> probabilityBits * uint32(*p)
	if r.code < bound {
		*p += (1<<probabilityBits - *p) >> moveBits
		return rangeDecoder{bound, r.code, r.at}, false
	}
	*p -= *p >> moveBits
	return rangeDecoder{r.width - bound, r.code - bound, r.at}, true
}

// split decodes a bit without a branch. isZero has all bits set if it is 0.
func (r rangeDecoder) split(p uint32) (_ rangeDecoder, isZero uint32) {
	bound := r.width >> probabilityBits * p
	isZero = uint32((uint64(r.code) - uint64(bound)) >> 32)
	return rangeDecoder{bound&isZero | (r.width-bound)&^isZero, r.code - bound&^isZero, r.at}, isZero
}

// adapt is what choose does to a probability.
func adapt(p, isZero uint32) uint16 {
	return uint16(p - (p-(1<<probabilityBits-1<<moveBits+1)&isZero)>>moveBits)
}

// tree decodes a number below len(probs), which is a power of two, from its highest bit.
func (r rangeDecoder) tree(in *chunkData, probs []uint16) (rangeDecoder, uint32) {
	node, p, mask := uint32(1), uint32(probs[1]), uint32(len(probs)-1)
	for node <= mask {
		// Both children are fetched while the bit is found.
		left, right := uint32(probs[2*node&mask]), uint32(probs[(2*node+1)&mask])
		var isZero uint32
		r, isZero = r.fill(in).split(p)
		probs[node] = adapt(p, isZero)
		node, p = 2*node+1+isZero, right^(left^right)&isZero
	}
	return r, node & mask
}

// reversedTree decodes a number of n bits from its lowest.
func (r rangeDecoder) reversedTree(in *chunkData, probs []uint16, n uint32) (_ rangeDecoder, value uint32) {
	for node, i := uint32(1), uint32(0); i < n; i++ {
		var isZero uint32
		p := uint32(probs[node])
		r, isZero = r.fill(in).split(p)
		probs[node] = adapt(p, isZero)
		node, value = 2*node+1+isZero, value|(1+isZero)<<(i&31)
	}
	return r, value
}

// afterMatch decodes a literal, whose bits have probabilities of their own while they are those of expected.
func (r rangeDecoder) afterMatch(in *chunkData, probs *[literalSize]uint16, expected uint32) (rangeDecoder, uint32) {
	node := uint32(1)
	for agreeing := uint32(0x100); node < 0x100; {
		expected <<= 1
		var isZero uint32
		at := &probs[agreeing+expected&agreeing+node]
		p := uint32(*at)
		r, isZero = r.fill(in).split(p)
		*at = adapt(p, isZero)
		node, agreeing = 2*node+1+isZero, agreeing&(expected^isZero)
	}
	return r, node
}

type lengthModel struct {
	notShort, long uint16
	shorts, mids   [16][8]uint16
	longs          [256]uint16
}

func (r rangeDecoder) length(in *chunkData, m *lengthModel, place int) (rangeDecoder, uint32) {
	probs, least := m.shorts[place&15][:], uint32(shortestMatch)
	r, longer := r.fill(in).choose(&m.notShort)
	if longer {
		probs, least = m.mids[place&15][:], least+8
		if r, longer = r.fill(in).choose(&m.long); longer {
			probs, least = m.longs[:], least+8
		}
	}
	r, more := r.tree(in, probs)
	return r, least + more
}

// model is the probabilities.
type model struct {
	isMatch, isLongRepeat                   [states][16]uint16
	isRepeat, notFirst, notSecond, notThird [states]uint16
	slots                                   [4][64]uint16
	nearBits                                [128]uint16
	lowBits                                 [16]uint16
	lengths, repeatLengths                  lengthModel
	literals                                [16][literalSize]uint16
}

// distance decodes a new match's distance, less one.
func (r rangeDecoder) distance(in *chunkData, m *model, length uint32) (rangeDecoder, uint32) {
	r, slot := r.tree(in, m.slots[min(length-shortestMatch, 3)][:])
	if slot < 4 {
		return r, slot
	}
	n, distance := slot/2-1, 2|slot&1
	if slot < firstDirectSlot {
		r, low := r.reversedTree(in, m.nearBits[distance<<n-slot:], n)
		return r, distance<<n + low
	}
	for range n - 4 {
		r = r.fill(in)
		r.width >>= 1
		isZero := uint32(int32(r.code-r.width) >> 31)
		r.code, distance = r.code-r.width&^isZero, 2*distance+1+isZero
	}
	r, low := r.reversedTree(in, m.lowBits[:], 4)
	return r, distance<<4 + low
}

// lzma is the state of an LZMA decoder, and its output.
type lzma struct {
	rc rangeDecoder
	// The bits of the byte before, and of the position, that choose among probabilities.
	contextBits, literalMask, placeMask int

	state     uint32
	distances [4]uint32 // the latest, less one
	owed      int       // of a match that did not fit

	// The output goes round in window.
	// A match may reach back to oldest, which is negative once it has gone round.
	window     []byte
	at, oldest int

	model
	in chunkData
}

var afterLiteral = [16]uint32{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}

// decode fills the window up to end, and reports whether the data was sound.
func (z *lzma) decode(end int) bool {
	for {
		if z.owed > 0 {
			from := z.at - int(z.distances[0]) - 1
			if from < z.oldest || z.at-from > len(z.window) {
				return false
			}
			n := min(z.owed, end-z.at)
			repeat(z.window, z.at, from, n)
			z.at, z.owed = z.at+n, z.owed-n
		}
		if z.at >= end {
			return true
		}
		z.decodeUsual(end)
	}
}

// decodeUsualPortable goes on up to end, or up to a match that a plain copy cannot make, which is then owed.
func (z *lzma) decodeUsualPortable(end int) {
	const step = 16
	rc, in, window, state := z.rc, &z.in, z.window, z.state
	at, length := z.at, 0
	for {
		from := at - int(z.distances[0]) - 1
		if length > 0 && from >= max(0, z.oldest) && at-from >= step && at+length <= min(end, len(window)-step) {
			for i := 0; i < length; i += step {
				*(*[step]byte)(window[at+i:]) = [step]byte(window[from+i:])
			}
			at, length = at+length, 0
		}
		if at >= end || length > 0 {
			z.rc, z.state, z.at, z.owed = rc, state, at, length
			return
		}
		var yes bool
		var value uint32
		position := at - z.oldest
		place := position & z.placeMask & 15
		if rc, yes = rc.fill(in).choose(&z.isMatch[state][place]); !yes {
			before := 0
			if position > 0 {
				before = int(back(window, at-1))
			}
			probs := &z.literals[(position&z.literalMask<<z.contextBits+before>>(8-z.contextBits))&15]
			if state < firstMatchState {
				rc, value = rc.tree(in, probs[:0x100])
			} else {
				rc, value = rc.afterMatch(in, probs, uint32(back(window, at-int(z.distances[0])-1)))
			}
			window[at], at, state = byte(value), at+1, afterLiteral[state&15]
			continue
		}
		d, wasMatch := &z.distances, state >= firstMatchState
		if rc, yes = rc.fill(in).choose(&z.isRepeat[state]); !yes {
			rc, value = rc.length(in, &z.lengths, place)
			d[1], d[2], d[3], length = d[0], d[1], d[2], int(value)
			rc, d[0] = rc.distance(in, &z.model, value)
			state = pick(wasMatch, 10, 7)
			continue
		}
		if rc, yes = rc.fill(in).choose(&z.notFirst[state]); !yes {
			if rc, yes = rc.fill(in).choose(&z.isLongRepeat[state][place]); !yes {
				length, state = 1, pick(wasMatch, 11, 9)
				continue
			}
		} else if rc, yes = rc.fill(in).choose(&z.notSecond[state]); !yes {
			d[0], d[1] = d[1], d[0]
		} else if rc, yes = rc.fill(in).choose(&z.notThird[state]); !yes {
			d[0], d[1], d[2] = d[2], d[0], d[1]
		} else {
			d[0], d[1], d[2], d[3] = d[3], d[0], d[1], d[2]
		}
		rc, value = rc.length(in, &z.repeatLengths, place)
		length, state = int(value), pick(wasMatch, 11, 8)
	}
}

func pick(first bool, a, b uint32) uint32 {
	if first {
		return a
	}
	return b
}

// back returns the byte at a place that may lie in the round before.
func back(window []byte, at int) byte { return window[at+len(window)&(at>>63)] }

// repeat copies n bytes to window[at:], from a place that may overlap them or lie in the round before.
func repeat(window []byte, at, from, n int) {
	if from < 0 {
		done := copy(window[at:at+n], window[len(window)+from:])
		at, from, n = at+done, 0, n-done
	}
	for n > 0 {
		done := copy(window[at:at+n], window[from:at])
		at, n = at+done, n-done
	}
}

// reset makes every bit as likely as not.
func (z *lzma) reset() {
	z.state, z.distances = 0, [4]uint32{}
	even := func(lists ...[]uint16) {
		for _, probs := range lists {
			for i := range probs {
				probs[i] = 1 << probabilityBits / 2
			}
		}
	}
	even(z.isRepeat[:], z.notFirst[:], z.notSecond[:], z.notThird[:], z.nearBits[:], z.lowBits[:])
	for i := range 16 {
		even(z.isMatch[i%states][:], z.isLongRepeat[i%states][:], z.slots[i%4][:], z.literals[i][:])
	}
	for _, m := range [...]*lengthModel{&z.lengths, &z.repeatLengths} {
		m.notShort, m.long = 1<<probabilityBits/2, 1<<probabilityBits/2
		even(m.longs[:])
		for i := range m.shorts {
			even(m.shorts[i][:], m.mids[i][:])
		}
	}
}
