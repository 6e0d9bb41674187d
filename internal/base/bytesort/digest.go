package bytesort

import (
	"math/bits"
	"unsafe"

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

// windowOf has, for each length of a key, the bytes of its window that are the key's, and then that length.
// They are in the order of memory.
var windowOf = func() (table [goesOn + 1]struct{ mask, length [4]uint64 }) {
	for n := range table {
		for i := range min(n, windowBytes) {
			table[n].mask[i/8] |= 0xff << (i % 8 * 8)
		}
		table[n].length[3] = uint64(n) << 56
	}
	return table
}()

// load may read past a short key, but never into another page.
//
//go:nocheckptr
func (w *window) load(rest string) {
	var padded [4]uint64
	from, n := (*[4]uint64)(unsafe.Pointer(unsafe.StringData(rest))), min(len(rest), goesOn)
	if nearPageEnd(from) {
		copy(word.BytesOf(padded[:]), rest)
		from = &padded
	}
	w.fill(from, n)
}

//go:nocheckptr
func (e *Entry) windowAt(depth int) *[4]uint64 {
	return (*[4]uint64)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&e.address)), depth))
}

// nearPageEnd reports whether a window's bytes may reach into a page that is not there.
func nearPageEnd(from *[4]uint64) bool {
	const smallestPage = 4096
	return (uintptr(unsafe.Pointer(from))-1)%smallestPage >= smallestPage-goesOn
}

// fill makes the window of a key that has n bytes, up to goesOn. It is small enough to be inlined.
func (w *window) fill(from *[4]uint64, n int) {
	mask := &windowOf[n].mask
	w[0] = bits.ReverseBytes64(from[0] & mask[0])
	w[1] = bits.ReverseBytes64(from[1] & mask[1])
	w[2] = bits.ReverseBytes64(from[2] & mask[2])
	w[3] = bits.ReverseBytes64(from[3]&mask[3]) | uint64(n)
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

// load fills the windows, one or more, for the leading words, and adds to the varying bits.
func (d *digester) load(windows []window, words []Word, entries []Entry) {
	if processor.HasVectors {
		loadVector(d, windows, words, entries)
		return
	}
	loadWindows(windows, words, entries, d.depth, d.indexMask)
	d.noteVarying(windows)
}

//go:noinline
func loadWindows(windows []window, words []Word, entries []Entry, depth int, indexMask Word) {
	for i, w := range words[:len(windows)] {
		e := &entries[w&indexMask>>1]
		if from := e.windowAt(depth); nearPageEnd(from) {
			windows[i].load(e.text(depth, int(e.KeyLen)))
		} else {
			// This is min(length, goesOn), for which the compiler would branch, since a load depends on it.
			over := int(e.KeyLen) - depth - goesOn
			windows[i].fill(from, goesOn+over&(over>>(bits.UintSize-1)))
		}
	}
}

// digest puts the chosen bits of the windows into their words.
func (d *digester) digest(words []Word, windows []window) {
	words = words[:len(windows)]
	if processor.HasVectors && !processor.SlowExtract {
		digestVector(d, words, windows)
		return
	}
	for i := range words {
		words[i] &= d.indexMask
	}
	for i, mask := range &d.chosen {
		if mask != 0 {
			var x extractor
			x.plan(mask)
			x.add(words, windows, uint(i), d.shifts[i])
		}
	}
}

func (d *digester) noteVarying(windows []window) {
	a, b, c, e := d.varying[0], d.varying[1], d.varying[2], d.varying[3]
	for i := range windows {
		w := &windows[i]
		a, b, c, e = a|(w[0]^d.first[0]), b|(w[1]^d.first[1]), c|(w[2]^d.first[2]), e|(w[3]^d.first[3])
	}
	d.varying = window{a, b, c, e}
}
