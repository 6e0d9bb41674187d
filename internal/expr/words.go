package expr

import (
	"math/bits"

	"mrx/internal/column"
	"mrx/internal/word"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	block = 64 // the bytes that one mask covers
)

func buildWords(c *compiler, k call) *term {
	x := c.text(k.args[0])
	return c.explode(k, column.Text, x, func(e *explosion, record int32) { e.addWords(x.Text[record]) })
}

// addWords finds the words of a block from a mask of its bytes. Each block
// starts outside a word or at its first byte, so that none carries over.
func (e *explosion) addWords(s string) {
	for s != "" {
		if e.n > mostPieces-block/2 {
			e.makeRoom(block / 2)
		}
		inWord := wordMask(s)
		starts, ends := inWord&^(inWord<<1), ^inWord&(inWord<<1)
		out, n := e.text, e.n
		for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			out[n] = s[bits.TrailingZeros64(starts):bits.TrailingZeros64(ends)]
			n++
		}
		next := min(bits.TrailingZeros64(starts), len(s))
		if next == 0 {
			next = longWordLen(s)
			out[n] = s[:next]
			n++
		}
		e.n, s = n, s[next:]
	}
}

func longWordLen(s string) int {
	for n := 0; ; n += block {
		if run := bits.TrailingZeros64(^wordMask(s[n:])); run < block {
			return n + run
		}
	}
}

// wordMask has a bit for each of the first 64 bytes of s, set unless the byte
// is ASCII white space or lies past the end.
func wordMask(s string) uint64 {
	var mask uint64
	n := min(len(s), block)
	for at := 0; at < n; at += 8 {
		w := word.Load(s[at:])
		low := w &^ highBits
		notSpace := (low ^ ' '*lowBits) + 0x7f*lowBits
		fromTab, pastReturn := low+(0x80-'\t')*lowBits, low+(0x7f-'\r')*lowBits
		inWord := (w | notSpace&(^fromTab|pastReturn)) & highBits
		mask |= inWord * 0x0002040810204081 >> 56 << (at & 63)
	}
	return mask & (1<<n - 1)
}
