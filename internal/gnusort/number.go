package gnusort

import (
	"encoding/binary"
	"strings"

	"mrx/internal/sortkey"
)

// A number is what -n reads at the front of a key: -?DIGITS[.DIGITS], of any
// length. Anything else is zero.
type number struct {
	negative        bool
	whole, fraction string // without the zeros that do not count
	rest            string
}

func readNumber(s string) (n number) {
	s, n.negative = strings.CutPrefix(s[skipBlanks(s, 0):], "-")
	n.whole, s = cutDigits(trimLeadingZeros(s))
	if s != "" && s[0] == '.' {
		n.fraction, s = cutDigits(s[1:])
		n.fraction = strings.TrimRight(n.fraction, "0")
	}
	n.rest = s
	return n
}

func (n number) isZero() bool { return n.whole == "" && n.fraction == "" }

// The first byte of a number's key. Negative numbers have their keys inverted.
const (
	zeroMark  = 0x80
	shortMark = 0x81 // plus the count of whole digits
	longMark  = 0xff // the count follows in eight bytes
)

// appendKey writes the count of whole digits, and then two digits a byte: twice
// their value, plus one if more follow.
func (n number) appendKey(dst []byte) []byte {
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
	n, unit := readNumber(s), 0
	if !n.isZero() && n.rest != "" {
		if unit = strings.IndexByte("KMGTPEZY", n.rest[0]) + 1; n.rest[0] == 'k' {
			unit = 1
		}
	}
	if n.negative {
		unit = -unit
	}
	return n.appendKey(append(dst, byte(zeroMark+unit)))
}
