package gnusort

import (
	"encoding/binary"
	"strconv"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/sortkey"
)

// The first byte of a key of -g. Negative numbers have their keys inverted.
const (
	unreadableMark = 0
	nanMark        = 1
	positiveMark   = zeroMark + 1
)

// appendGeneral writes the key of -g, which reads the front of s as C's strtold
// does: first what is no number, then NaNs, then numbers by their rounded value.
func appendGeneral(dst []byte, s string) []byte {
	s, negative := cutSign(strings.TrimLeft(s, whiteSpace))
	if hasFoldedPrefix(s, "NAN") {
		return appendNaN(dst, s[len("NAN"):], negative)
	}
	value, ok := readMagnitude(s)
	if !ok {
		return append(dst, unreadableMark)
	}
	if value.mantissa == 0 {
		return append(dst, zeroMark)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(append(dst, positiveMark), value.exponent)
	dst = binary.BigEndian.AppendUint64(dst, value.mantissa)
	if negative {
		sortkey.Invert(dst[start:])
	}
	return dst
}

// appendNaN orders NaNs as they lie in memory: by the payload of nan(123), low
// byte first, and then by sign.
func appendNaN(dst []byte, rest string, negative bool) []byte {
	const quiet = 3 << 62
	dst = binary.LittleEndian.AppendUint64(append(dst, nanMark), nanPayload(rest)|quiet)
	if negative {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func nanPayload(s string) uint64 {
	s, opened := strings.CutPrefix(s, "(")
	s, _, closed := strings.Cut(s, ")")
	if !opened || !closed {
		return 0
	}
	base := 10
	if hasFoldedPrefix(s, "0X") {
		s, base = s[2:], 16
	} else if strings.HasPrefix(s, "0") {
		base = 8
	}
	if _, rest := cutDigitsOf(s, base); rest != "" {
		return 0
	}
	payload, _ := strconv.ParseUint(s, base, 64) // too large a payload is all ones, as in C
	return payload
}

func readMagnitude(s string) (value extended, ok bool) {
	if hasFoldedPrefix(s, "INF") {
		return infinity, true
	}
	if hasFoldedPrefix(s, "0X") {
		if whole, fraction, rest := cutMantissa(s[2:], 16); whole != "" || fraction != "" {
			return fromHex(whole, fraction, readExponent(rest, "P")), true
		}
	}
	whole, fraction, rest := cutMantissa(s, 10)
	return fromDecimal(whole, fraction, readExponent(rest, "E")), whole != "" || fraction != ""
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func cutMantissa(s string, base int) (whole, fraction, rest string) {
	whole, rest = cutDigitsOf(s, base)
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigitsOf(rest[1:], base)
	}
	return whole, fraction, rest
}

func cutDigitsOf(s string, base int) (digits, rest string) {
	i := 0
	for i < len(s) && (word.IsDigit(s[i]) || base == 16 && upper(s[i])-'A' < 6) {
		i++
	}
	return s[:i], s[i:]
}

// readExponent reads the exponent that letter starts, or gives 0.
func readExponent(s, letter string) int {
	const beyondAnyLine = 1 << 50
	if !hasFoldedPrefix(s, letter) {
		return 0
	}
	s, negative := cutSign(s[1:])
	exponent := 0
	for ; s != "" && word.IsDigit(s[0]); s = s[1:] {
		exponent = min(exponent*10+int(s[0]-'0'), beyondAnyLine)
	}
	if negative {
		return -exponent
	}
	return exponent
}
