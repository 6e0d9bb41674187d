package inflate

import "encoding/binary"

const (
	longestMatch = 258
	windowSize   = 32 << 10
	// outputSize is the window and what is decoded at a time. It stays in the
	// processor's second cache.
	outputSize = windowSize + 128<<10
	// overshoot is room for a last token and the excess of its wide copies.
	overshoot = longestMatch + 128
	// idleDistance is that of a token without a match, which copies all the same.
	// Bytes that far back are not waiting to be stored.
	idleDistance = 1024
)

// token is up to two literals, or a match after at most one.
type token struct {
	// head has the literals in bits 0-15, their number in bits 16-23, and above them
	// the match's length, or 0. With longLength, the length is in bits 0-15.
	head     uint32
	distance uint16
	bit      uint16 // the lowest bits of its place in the input
}

const (
	oneLiteral  = 1 << 16
	lengthShift = 24
	longLength  = 255
)

// window turns tokens into output.
type window struct {
	// out[oldest:written] is what a match may refer to.
	oldest, written int
	_               [idleDistance]byte
	out             [outputSize + overshoot]byte
}

// makeRoom drops what no match can refer to, if the output is full.
func (w *window) makeRoom() {
	if w.written >= outputSize {
		dropped := w.written - windowSize
		w.written = copy(w.out[:], w.out[dropped:w.written])
		w.oldest = max(0, w.oldest-dropped)
	}
}

// executePortable appends tokens until the output is full, and returns their number.
// It is not ok if a match refers to before the oldest byte.
func (w *window) executePortable(tokens []token) (n int, ok bool) {
	out, at := &w.out, w.written
	for ; n < len(tokens) && at < outputSize; n++ {
		head, distance := tokens[n].head, int(tokens[n].distance)
		binary.LittleEndian.PutUint16(out[at:], uint16(head))
		at += int(uint8(head >> 16))
		length, from := int(head>>lengthShift), at-distance
		if from >= w.oldest && length <= min(distance, 32) {
			*(*[32]byte)(out[at:]) = [32]byte(out[from:])
			at += length
			continue
		}
		if length == longLength {
			length = int(uint16(head))
		}
		if from < w.oldest && length > 0 {
			return 0, false
		}
		for end := at + length; at < end; {
			at += copy(out[at:end], out[from:at])
		}
	}
	w.written = at
	return n, true
}
