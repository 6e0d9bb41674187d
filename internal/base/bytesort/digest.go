package bytesort

import (
	"math/bits"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
)

const (
	windowBytes = 31
	goesOn      = windowBytes + 1
)

// A window is windowBytes of a key, padded with zeros, and then the number of bytes
// that the key has from their start, up to goesOn. Its words are big-endian.
type window [4]uint64

func (w *window) load(rest string) {
	a, b := word.LoadPair(rest)
	w[0], w[1], w[2], w[3] = bits.ReverseBytes64(a), bits.ReverseBytes64(b), 0, uint64(min(len(rest), goesOn))
	if len(rest) > 16 {
		c, d := word.LoadPair(rest[16:])
		w[2], w[3] = bits.ReverseBytes64(c), w[3]|bits.ReverseBytes64(d)&^0xff
	}
}

// digester makes the digests of keys from their windows at one depth.
type digester struct {
	depth     int
	indexMask Word
	// varying has the bits in which some window has differed from first.
	first, varying window
	// chosen is the leading ones of those, and shifts says where each word's go in a Word.
	chosen, shifts window
}

func (d *digester) start(first string) {
	d.first.load(first)
	d.varying, d.chosen = window{}, window{}
}

// choose takes as many of the varying bits as a digest holds, and reports whether they are new.
func (d *digester) choose() (changed bool) {
	top, bottom := 64, bits.Len64(d.indexMask)
	for i, mask := range &d.varying {
		if bits.OnesCount64(mask) > top-bottom {
			mask = leadingOnes(mask, top-bottom)
		}
		top -= bits.OnesCount64(mask)
		changed = changed || mask != d.chosen[i]
		d.chosen[i], d.shifts[i] = mask, uint64(top&63)
	}
	return changed
}

// leadingOnes returns the first n of the more bits that are set in mask.
func leadingOnes(mask uint64, n int) uint64 {
	if n == 0 {
		return 0
	}
	drop := 0
	for step := 32; step > 0; step /= 2 {
		if bits.OnesCount64(mask>>((drop+step)&63)) >= n {
			drop += step
		}
	}
	return mask >> drop << drop
}

// decides reports whether equal digests mean equal keys.
func (d *digester) decides() bool {
	return d.chosen == d.varying && (d.first[3]|d.varying[3])&goesOn == 0
}

// covered is the number of leading bytes that are alike in windows with equal digests.
func (d *digester) covered() int {
	for i, mask := range &d.varying {
		if left := mask &^ d.chosen[i]; left != 0 {
			return min(8*i+bits.LeadingZeros64(left)/8, windowBytes)
		}
	}
	return windowBytes
}

// digest puts the chosen bits into the words, and adds to the varying ones.
func (d *digester) digest(words []Word, entries []Entry) {
	if processor.HasCompress {
		digestVector(d, words, entries)
		return
	}
	var room [64]field
	fields := d.appendFields(room[:0])
	var w window
	for i, old := range words {
		old &= d.indexMask
		e := &entries[old>>1]
		w.load(e.text(d.depth, int(e.KeyLen)))
		d.varying[0] |= w[0] ^ d.first[0]
		d.varying[1] |= w[1] ^ d.first[1]
		d.varying[2] |= w[2] ^ d.first[2]
		d.varying[3] |= w[3] ^ d.first[3]
		for _, f := range fields {
			old |= bits.RotateLeft64(w[f.word%4]&f.mask, int(f.turn))
		}
		words[i] = old
	}
}

// A field is neighbouring chosen bits, which one rotation takes to their place.
type field struct {
	mask uint64
	word uint32
	turn int32
}

func (d *digester) appendFields(fields []field) []field {
	for i, mask := range &d.chosen {
		for to := int(d.shifts[i]); mask != 0; {
			from := bits.TrailingZeros64(mask)
			stretch := mask &^ (mask + 1<<from)
			fields = append(fields, field{stretch, uint32(i), int32(to - from)})
			mask, to = mask&^stretch, to+bits.OnesCount64(stretch)
		}
	}
	return fields
}
