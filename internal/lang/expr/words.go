package expr

import (
	"math/bits"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

const block = 64 // the bytes that one mask covers

func buildWords(c *compiler, k call) *term {
	x := c.text(k.args[0])
	return c.explode(k, column.Text, x, func(e *explosion, record int32) { e.addWords(x.Text[record]) })
}

func (e *explosion) addWords(s string) {
	for s != "" {
		if e.n > mostPieces-block/2 {
			e.makeRoom(block / 2)
		}
		n, used := cutBlock(s, (*blockWords)(e.text[e.n:]), (*blockRecords)(e.records[e.n:]), e.record)
		if used == 0 {
			n, used = 1, longWordLen(s)
			e.text[e.n], e.records[e.n] = s[:used], e.record
		}
		e.n, s = e.n+n, s[min(used, len(s)):]
	}
}

type (
	blockWords   [block / 2]string
	blockRecords [block / 2]int32
)

// cutBlockPortable writes the n words that end within the first block of s, and
// at least as many copies of record. The next block starts after used bytes: at
// the word that is cut off, if any, so that nothing carries over.
func cutBlockPortable(s string, words *blockWords, records *blockRecords, record int32) (n, used int) {
	inWord := wordMask(s)
	starts, ends := inWord&^(inWord<<1), ^inWord&(inWord<<1)
	for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
		words[n], records[n] = s[bits.TrailingZeros64(starts):bits.TrailingZeros64(ends)], record
		n++
	}
	return n, bits.TrailingZeros64(starts)
}

func longWordLen(s string) int {
	for n := 0; ; n += block {
		if run := bits.TrailingZeros64(^wordMask(s[n:])); run < block {
			return n + run
		}
	}
}

// wordMask has a bit for each of the first 64 bytes of s, set unless the
// byte is ASCII white space or lies past the end.
func wordMask(s string) uint64 {
	var mask uint64
	n := min(len(s), block)
	for at := 0; at < n; at += 8 {
		w := word.Load(s[at:])
		low := w &^ word.Highs
		notSpace := (low ^ ' '*word.Ones) + 0x7f*word.Ones
		fromTab, pastReturn := low+(0x80-'\t')*word.Ones, low+(0x7f-'\r')*word.Ones
		inWord := (w | notSpace&(^fromTab|pastReturn)) & word.Highs
		mask |= inWord * 0x0002040810204081 >> 56 << (at & 63)
	}
	return mask & (1<<n - 1)
}
