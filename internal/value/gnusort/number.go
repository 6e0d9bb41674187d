package gnusort

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/sortkey"
)

// A number is what -n reads at the front of a key: -?DIGITS[.DIGITS], of any
// length. Anything else is zero.
type number struct {
	negative        bool
	whole, fraction string // without the zeros that do not count
	unit            byte   // what follows, if anything
}

// groupMark is passed over among whole digits. GNU sort means by this value that
// the locale has no thousands separator, but on x86 the byte itself matches it.
const groupMark = 0x80

func (n *number) read(s string) {
	s, n.negative = strings.CutPrefix(s[skipBlanks(s, 0):], "-")
	n.whole, s = cutDigits(trimLeadingZeros(s))
	grouped := s != "" && s[0] == groupMark
	if grouped {
		n.whole, s = joinGroups(n.whole, s)
	}
	if s != "" && s[0] == '.' {
		n.fraction, s = cutFraction(s[1:])
	}
	if s != "" && !grouped {
		n.unit = s[0]
	}
}

func joinGroups(first, s string) (whole, rest string) {
	digits := []byte(first)
	for ; s != "" && (word.IsDigit(s[0]) || s[0] == groupMark); s = s[1:] {
		if s[0] != groupMark {
			digits = append(digits, s[0])
		}
	}
	return trimLeadingZeros(string(digits)), s
}

// appendNumber writes the key of -n.
func appendNumber(dst []byte, s string) []byte {
	s = s[skipBlanks(s, 0):]
	magnitude, sign, end := readInteger(s)
	return appendBegun(dst, s, magnitude, sign, end)
}

// appendBegun is appendNumber for a text that readInteger has seen.
func appendBegun(dst []byte, s string, magnitude, sign uint64, end int) []byte {
	if end == 0 || end < len(s) && s[end] == groupMark {
		var n number
		n.read(s)
		return n.appendKey(dst)
	}
	dst = appendInteger(dst, magnitude, sign)
	if end == len(s) || s[end] != '.' {
		return dst
	}
	fraction, _ := cutFraction(s[end+1:])
	return addFraction(dst, fraction, byte(sign))
}

// addFraction adds digits, if there are any, to an integer's key, which sign has inverted or not.
func addFraction(key []byte, digits string, sign byte) []byte {
	if digits == "" {
		return key
	}
	start := len(key)
	key[start-1] = fractionFollows ^ sign
	key = appendPairs(key, digits)
	key[len(key)-1]-- // no more follow
	for i := start; i < len(key); i++ {
		key[i] ^= sign
	}
	return key
}

// cutFraction is cutDigits without trailing zeros.
func cutFraction(s string) (digits, rest string) {
	digits, rest = cutDigits(s)
	for strings.HasSuffix(digits, "0") {
		digits = digits[:len(digits)-1]
	}
	return digits, rest
}

// readInteger reads the front of s if it is up to mostDigits digits that do not
// start with a zero, perhaps after a minus. If not, end is 0. The sign is all
// ones for a minus. It does not branch on what varies among like numbers.
func readInteger(s string) (magnitude, sign uint64, end int) {
	if s == "" {
		return 0, 0, 0
	}
	sign = uint64((int64(s[0]^'-') - 1) >> 63)
	end = int(sign & 1)
	s = s[end:]
	first, second := word.LoadPair(s)
	magnitude, count := leadingDigits(first)
	if count == 0 || byte(first) == '0' {
		return 0, 0, 0
	}
	if count == 8 {
		low, more := leadingDigits(second)
		magnitude, count = magnitude*powersOfTen[more]+low, count+more
		if more == 8 {
			low, more = leadingDigits(word.Load(s[count:]))
			magnitude, count = magnitude*powersOfTen[more]+low, count+more
		}
	}
	if count > mostDigits {
		return 0, 0, 0
	}
	return magnitude, sign, end + count
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingDigits reads the digits at the front of eight bytes of text.
func leadingDigits(w uint64) (value uint64, count int) {
	w ^= word.Zeros
	count = bits.TrailingZeros64(word.AboveNine(w)) >> 3
	return word.EightDigits(w << uint(64-8*count)), count
}

func (n *number) isZero() bool { return n.whole == "" && n.fraction == "" }

// A number's key is a mark, its whole part, and integerEnd or a fraction:
//
//	300     | 82 | 01 2c | 01 |
//	300.25  | 82 | 01 2c | 03 32 |
//
// A whole part of up to mostDigits is binary. A longer one and a fraction are
// written by appendPairs. Negative numbers have their keys inverted.
const (
	zeroMark  = 0x80 // plus the bytes of a binary whole part
	pairsMark = 0x89 // plus the digits beyond mostDigits
	longMark  = 0xff // the count of digits follows in eight bytes

	mostDigits = 19
	// integerRoom is what appendInteger may write to.
	integerRoom = 16

	// The bytes next to integerEnd are left for integerKeys.
	integerEnd      = 1
	fractionFollows = 3
)

// appendInteger writes the key of an integer. The sign is all ones if it is negative.
func appendInteger(dst []byte, magnitude, sign uint64) []byte {
	start, size := len(dst), (bits.Len64(magnitude)+7)>>3
	dst = slices.Grow(dst, integerRoom)
	key := dst[start : start+integerRoom]
	key[0] = byte(zeroMark+size) ^ byte(sign)
	binary.BigEndian.PutUint64(key[1:], magnitude<<((64-8*size)&63)^sign)
	key[1+size] = integerEnd ^ byte(sign)
	return dst[:start+size+2]
}

func (n *number) appendKey(dst []byte) []byte {
	start := len(dst)
	switch beyond := len(n.whole) - mostDigits; {
	case beyond <= 0:
		magnitude, _, _ := readInteger(n.whole)
		dst = appendInteger(dst, magnitude, 0)
	case beyond < longMark-pairsMark:
		dst = append(appendPairs(append(dst, pairsMark+byte(beyond)), n.whole), integerEnd)
	default:
		dst = append(appendPairs(binary.BigEndian.AppendUint64(append(dst, longMark), uint64(len(n.whole))), n.whole), integerEnd)
	}
	dst = addFraction(dst, n.fraction, 0)
	if n.negative && !n.isZero() {
		sortkey.Invert(dst[start:])
	}
	return dst
}

// appendPairs writes two digits a byte: twice their value, plus one.
func appendPairs(dst []byte, digits string) []byte {
	for ; len(digits) > 1; digits = digits[2:] {
		dst = append(dst, digits[0]&15*20+digits[1]&15*2+1)
	}
	if digits != "" {
		dst = append(dst, digits[0]&15*20+1)
	}
	return dst
}

// appendHuman writes the key of -h: the sign and unit decide before the number
// does, so 2000K comes before 1M.
func appendHuman(dst []byte, s string) []byte {
	var n number
	n.read(s)
	unit := 0
	if !n.isZero() {
		if unit = strings.IndexByte("KMGTPEZYRQ", n.unit) + 1; n.unit == 'k' {
			unit = 1
		}
	}
	if n.negative {
		unit = -unit
	}
	return n.appendKey(append(dst, byte(zeroMark+unit)))
}
