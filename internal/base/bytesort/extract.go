package bytesort

import "math/bits"

// extractor closes the gaps between the bits of a mask, as PEXT does. Each bit goes down by the
// number of gaps below it, and moves[i] has the bits, where they then stand, that go down by 1<<i.
// Regular gaps, such as those of text or digits, leave half of the moves empty.
type extractor struct {
	mask  uint64
	moves [6]uint64
}

// plan prepares a zero extractor. The lowest bit of the mask stays where it is.
func (x *extractor) plan(mask uint64) {
	x.mask = mask
	span := (mask | -mask) & (1<<bits.Len64(mask) - 1)
	for i, gaps := 0, span&^mask; gaps != 0; i++ {
		// odd has the places with an odd number of gaps up to them.
		odd := gaps ^ gaps<<1
		odd ^= odd << 2
		odd ^= odd << 4
		odd ^= odd << 8
		odd ^= odd << 16
		odd ^= odd << 32
		moving := mask & odd
		x.moves[i], mask, gaps = moving, mask^moving|moving>>(1<<i&63), gaps&^odd
	}
}

// add puts the bits of one word of each window into words, from shift up.
//
//go:noinline
func (x *extractor) add(words []Word, windows []window, which uint, shift uint64) {
	mask, turn := x.mask, int(shift)-bits.TrailingZeros64(x.mask)
	by1, by2, by4, by8, by16, by32 := x.moves[0], x.moves[1], x.moves[2], x.moves[3], x.moves[4], x.moves[5]
	move := func(v, moving uint64, by uint) uint64 {
		moving &= v
		return v ^ moving | moving>>by
	}
	windows, which = windows[:len(words)], which%4
	switch {
	case by1|by2|by4|by8|by16|by32 == 0:
		for i := range words {
			words[i] |= bits.RotateLeft64(windows[i][which]&mask, turn)
		}
	case by8|by16|by32 == 0:
		for i := range words {
			v := move(move(move(windows[i][which]&mask, by1, 1), by2, 2), by4, 4)
			words[i] |= bits.RotateLeft64(v, turn)
		}
	case by1|by2|by32 == 0:
		for i := range words {
			v := move(move(move(windows[i][which]&mask, by4, 4), by8, 8), by16, 16)
			words[i] |= bits.RotateLeft64(v, turn)
		}
	default:
		for i := range words {
			v := move(move(move(windows[i][which]&mask, by1, 1), by2, 2), by4, 4)
			words[i] |= bits.RotateLeft64(move(move(move(v, by8, 8), by16, 16), by32, 32), turn)
		}
	}
}
