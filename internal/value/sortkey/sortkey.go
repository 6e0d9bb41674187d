// Package sortkey encodes values as keys whose byte order is the one order of
// mrx: numbers by value, then other text by bytes, then empty values. No key is
// a prefix of another of its kind, so keys can be joined to order by several
// columns.
//
//	number  class and exponent, base-100 digits   1204.5  c2 19 09 64
//	text    classText, escaped bytes, 0           "ab"    fe 61 62 00
//	empty   classEmpty                            ""      ff
//
// A date that starts with its year is text, in a spelling that orders by instant.
//
// A Group key adds what it takes to tell equal values apart and to get their
// text back. The Append functions may write to dst's spare capacity beyond what
// they return.
package sortkey

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"mrx/internal/base/word"
)

// The first byte of a key that is not a number's.
const (
	classText  = 0xfe
	classEmpty = 0xff
)

const (
	terminator = 0
	escape     = 1 // precedes 1 for a byte 0, and 2 for a byte 1
	written    = 3 // follows an escape in a time's Group key, before the text as it was written
)

// AppendBytes appends s, escaped and terminated, without a class byte.
func AppendBytes(dst []byte, s string) []byte {
	start := len(dst)
	dst = slices.Grow(dst, len(s)+8)
	to, from := dst[start:start+len(s)+8], word.Bytes(s)
	var special uint64
	for ; len(from) > 8; to, from = to[8:], from[8:] {
		w := binary.LittleEndian.Uint64(from)
		binary.LittleEndian.PutUint64(to, w)
		special |= specialBytes(w)
	}
	w := word.Load(word.String(from))
	binary.LittleEndian.PutUint64(to, w)
	to[len(from)] = terminator
	if special|specialBytes(w)<<uint(64-8*len(from)) != 0 {
		return append(appendEscaped(dst, s), terminator)
	}
	return dst[:start+len(s)+1]
}

// specialBytes marks the first byte of w that needs an escape, and maybe later ones.
func specialBytes(w uint64) uint64 { return (w - 2*word.Ones) &^ w & word.Highs }

func appendEscaped(dst []byte, s string) []byte {
	for i := range len(s) {
		if s[i] <= escape {
			dst = append(dst, escape, s[i]+1)
		} else {
			dst = append(dst, s[i])
		}
	}
	return dst
}

// appendUnescaped appends the text that s stands for.
func appendUnescaped(dst []byte, s string) []byte {
	for i := 0; i < len(s); i++ {
		if s[i] == escape {
			i++
			dst = append(dst, s[i]-1)
		} else {
			dst = append(dst, s[i])
		}
	}
	return dst
}

// AppendInverted is AppendBytes for descending order.
func AppendInverted(dst []byte, s string) []byte {
	key := AppendBytes(dst, s)
	Invert(key[len(dst):])
	return key
}

// AppendFromInverted appends the text for which AppendInverted has given key.
func AppendFromInverted(dst []byte, key string) []byte {
	start := len(dst)
	dst = append(dst, key[:len(key)-1]...)
	Invert(dst[start:])
	if bytes.IndexByte(dst[start:], escape) < 0 {
		return dst
	}
	return appendUnescaped(dst[:start], word.String(dst[start:])) // which never overtakes what it reads
}

// plainLen is the number of bytes before the first escape or terminator in s,
// which holds one.
func plainLen(s string) int {
	for i := 0; ; i += 8 {
		if special := specialBytes(word.Load(s[i:])); special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
}

// skipBytes returns where the terminated bytes at key[from:] end, or -1 if they
// do not, or from is -1.
func skipBytes(key string, from int) int {
	if from < 0 {
		return -1
	}
	if length := strings.IndexByte(key[from:], terminator); length >= 0 {
		return from + length + 1
	}
	return -1
}

// Invert reverses the order of a key among those of its kind.
func Invert(b []byte) {
	for ; len(b) >= 32; b = b[32:] {
		binary.LittleEndian.PutUint64(b, ^binary.LittleEndian.Uint64(b))
		binary.LittleEndian.PutUint64(b[8:], ^binary.LittleEndian.Uint64(b[8:]))
		binary.LittleEndian.PutUint64(b[16:], ^binary.LittleEndian.Uint64(b[16:]))
		binary.LittleEndian.PutUint64(b[24:], ^binary.LittleEndian.Uint64(b[24:]))
	}
	for ; len(b) >= 8; b = b[8:] {
		binary.LittleEndian.PutUint64(b, ^binary.LittleEndian.Uint64(b))
	}
	for i := range b {
		b[i] = ^b[i]
	}
}

// appendNatural is AppendBytes with each run of digits as a '0', its length less
// leading zeros, and those digits.
func appendNatural(dst []byte, s string) []byte {
	const shortest, longer = escape + 1, 0xff
	for s != "" {
		text := 0
		for text < len(s) && s[text]-'0' > 9 {
			text++
		}
		end := text
		for end < len(s) && s[end]-'0' <= 9 {
			end++
		}
		dst = appendEscaped(dst, s[:text])
		if end > text {
			digits := strings.TrimLeft(s[text:end], "0")
			dst = append(dst, '0')
			length := len(digits)
			for ; length >= longer-shortest; length -= longer - shortest {
				dst = append(dst, longer)
			}
			dst = append(append(dst, byte(shortest+length)), digits...)
		}
		s = s[end:]
	}
	return append(dst, terminator)
}
