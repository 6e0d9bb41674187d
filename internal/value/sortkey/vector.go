package sortkey

import (
	"slices"
	"sync"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// The assembly makes the keys of runs of usual values. It gives the same bytes as
// the general code, which takes over wherever it stops.

const (
	// vectorNumbers is how many numbers are taken at once.
	vectorNumbers = 4
	// vectorText bounds the texts.
	vectorText = 32
)

// appendUsualNumbers is appendNumbers for the leading numbers of one to thirteen
// digits. It returns how many it has taken.
func appendUsualNumbers(dst []byte, keys []string, numbers []decimal.Num, flip uint64) ([]byte, int) {
	const slot = 8
	n := min(len(keys), (cap(dst)-len(dst))/slot) &^ (vectorNumbers - 1)
	if n == 0 || !processor.HasVectors {
		return dst, 0
	}
	n = numberKeysVector(dst[len(dst):cap(dst)], keys[:n], numbers[:n], flip)
	return keepAlive(dst, n*slot, keys[:n]), n
}

// appendSmallNumbers goes on from a row, with zeros, missing numbers and all that have 64 bits. It returns the row at which it stops.
func appendSmallNumbers(dst []byte, keys []string, numbers []decimal.Num, from int, flip uint64) ([]byte, int) {
	const slot = 16
	n := (len(keys) - from) &^ 7
	if n == 0 || !processor.HasCompress {
		return dst, from
	}
	dst = slices.Grow(dst, n*slot)
	n = smallKeysVector(dst[len(dst):cap(dst)], keys[from:from+n], numbers[from:from+n], flip)
	return keepAlive(dst, n*slot, keys[from:from+n]), from + n
}

// startsWord reports whether appendWords is worth a try at s.
func startsWord(s string) bool {
	return uint(len(s)-1) < vectorText && s[0]|0x20-'a' < 26 && processor.HasVectors
}

// appendWords appends the Order keys of the leading texts that are short, start with
// a letter, and can be nothing but text. It returns how many it has taken. If tagged
// is set, each key has a zero after it. In ascending order they are the Group keys too.
func appendWords(dst []byte, keys, texts []string, desc, tagged bool) ([]byte, int) {
	var flip byte
	if desc {
		flip = ^flip
	}
	n, size := wordKeysVector(dst[len(dst):cap(dst)], keys[:len(texts)], texts, doubtfulStarts(), 2+word.OneIf(tagged), flip)
	return keepAlive(dst, size, keys[:n]), n
}

// keepAlive extends dst over keys that the assembly has written behind it. That stores
// strings with no write barrier, so the first is stored again for the collector to see.
func keepAlive(dst []byte, size int, keys []string) []byte {
	if len(keys) > 0 {
		keys[0] = word.String(dst[len(dst):][:len(keys[0])])
	}
	return dst[:len(dst)+size]
}

// startSet has a bit for the low five bits of each of a text's first three bytes.
type startSet [1 << 15 / 64]uint64

// doubtfulStarts are those of words that may be a date or null.
var doubtfulStarts = sync.OnceValue(func() *startSet {
	set := new(startSet)
	for _, name := range append(timestamp.Names(), "null") {
		bit := uint(name[0]&31) | uint(name[1]&31)<<5 | uint(name[2]&31)<<10
		set[bit/64] |= 1 << (bit % 64)
	}
	return set
})

// appendGroupWords is appendWords for the Group keys of the rows of v from one on. It returns the row at which it stops.
func appendGroupWords(dst []byte, keys []string, v *column.Vector, from int) ([]byte, int) {
	dst, n := appendWords(dst, keys[from:], v.Text[from:], false, v.Type == column.Mixed)
	if v.Type == column.Mixed && len(v.Tags) > 0 {
		for i, key := range keys[from : from+n] {
			word.Bytes(key)[len(key)-1] = byte(v.Tags[from+i])
		}
	}
	return dst, from + n
}
