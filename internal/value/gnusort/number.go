package gnusort

import (
	"encoding/binary"
	"math/bits"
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
		n.fraction, s = cutDigits(s[1:])
		for strings.HasSuffix(n.fraction, "0") {
			n.fraction = n.fraction[:len(n.fraction)-1]
		}
	}
	if s != "" && !grouped {
		n.unit = s[0]
	}
}

func joinGroups(first, s string) (whole, rest string) {
	digits := []byte(first)
	for ; s != "" && (isDigit(s[0]) || s[0] == groupMark); s = s[1:] {
		if s[0] != groupMark {
			digits = append(digits, s[0])
		}
	}
	return trimLeadingZeros(string(digits)), s
}

// appendNumber writes the key of -n.
func appendNumber(dst []byte, s string) []byte {
	s = s[skipBlanks(s, 0):]
	w := word.Load(s) ^ ones*'0'
	count := bits.TrailingZeros64((w+ones*(0x80-10)|w)&highs) >> 3
	if next := byte(w>>(8*count&63)) ^ '0'; count == 0 || count == 8 || byte(w) == 0 || next == '.' || next == groupMark {
		var n number
		n.read(s)
		return n.appendKey(dst)
	}
	// A short whole number has all its pairs made at once, with no branch on its length.
	const evenBytes, eachPair = 0x00ff00ff00ff00ff, 0x0001000100010001
	w &= 1<<(8*count&63) - 1
	w = w&evenBytes*20 + w>>8&evenBytes*2 + eachPair
	w = (w | w>>8) & 0x0000ffff0000ffff
	w = (w|w>>16)<<8 | uint64(shortMark+count)
	pairs := (count + 1) >> 1
	return binary.LittleEndian.AppendUint64(dst, w&^(1<<(8*pairs&63)))[:len(dst)+1+pairs]
}

func (n *number) isZero() bool { return n.whole == "" && n.fraction == "" }

// The first byte of a number's key. Negative numbers have their keys inverted.
const (
	zeroMark  = 0x80
	shortMark = 0x81 // plus the count of whole digits
	longMark  = 0xff // the count follows in eight bytes
)

// appendKey writes the count of whole digits, and then two digits a byte: twice
// their value, plus one if more follow.
func (n *number) appendKey(dst []byte) []byte {
	if n.isZero() {
		return append(dst, zeroMark)
	}
	start := len(dst)
	if len(n.whole) < longMark-shortMark {
		dst = append(dst, shortMark+byte(len(n.whole)))
	} else {
		dst = binary.BigEndian.AppendUint64(append(dst, longMark), uint64(len(n.whole)))
	}
	dst = appendPairs(appendPairs(dst, n.whole), n.fraction)
	dst[len(dst)-1]--
	if n.negative {
		sortkey.Invert(dst[start:])
	}
	return dst
}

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
