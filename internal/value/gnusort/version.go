package gnusort

import (
	"encoding/binary"

	"mrx/internal/base/word"
)

// The first byte of a version's key.
const (
	emptyName = iota
	dotName
	dotDotName
	hiddenName
	otherName
)

// The bytes of a version's key. A tilde comes before everything, even the end.
// The ten values that the digits leave free mark numbers and the end.
const (
	tildeRank      = 0
	endRank        = 1
	numberRank     = 1 // plus the count of digits
	longNumberRank = 10
	firstLetter    = 11
	firstOther     = firstLetter + 2*26
)

// appendVersion writes the key of -V. Names compare without their extensions
// first, and then whole.
func appendVersion(dst []byte, s string) []byte {
	switch {
	case s == "":
		return append(dst, emptyName)
	case s == ".":
		return append(dst, dotName)
	case s == "..":
		return append(dst, dotDotName)
	case s[0] == '.':
		dst = append(dst, hiddenName)
	default:
		dst = append(dst, otherName)
	}
	stem := trimExtensions(s)
	dst = appendRuns(dst, stem)
	if len(stem) == len(s) {
		return append(dst, 0)
	}
	return appendRuns(append(dst, 1), s)
}

// trimExtensions removes the longest match of (\.[A-Za-z~][A-Za-z0-9~]*)*$.
func trimExtensions(s string) string {
	for i := len(s) - 1; i >= 0; i-- {
		switch c := s[i]; {
		case c == '.' && i+1 < len(s) && !word.IsDigit(s[i+1]):
			s = s[:i]
		case !word.IsLetter(c) && !word.IsDigit(c) && c != '~':
			return s
		}
	}
	return s
}

// appendRuns writes text and numbers by turns. Text at the very end is followed
// by the number zero, so a and a0 are equal.
func appendRuns(dst []byte, s string) []byte {
	for {
		for ; s != "" && !word.IsDigit(s[0]); s = s[1:] {
			dst = append(dst, versionRank(s[0]))
		}
		var digits string
		digits, s = cutDigits(trimLeadingZeros(s))
		if len(digits) < longNumberRank-numberRank {
			dst = append(dst, numberRank+byte(len(digits)))
		} else {
			dst = binary.BigEndian.AppendUint64(append(dst, longNumberRank), uint64(len(digits)))
		}
		if dst = appendPairs(dst, digits); s == "" {
			return append(dst, endRank)
		}
	}
}

// versionRank orders the bytes other than digits: tilde, letters, the rest.
func versionRank(c byte) byte {
	const digits, letters = 10, 26
	switch {
	case c < '0':
		return firstOther + c
	case c < 'A':
		return firstOther + c - digits
	case c <= 'Z':
		return firstLetter + c - 'A'
	case c < 'a':
		return firstOther + c - digits - letters
	case c <= 'z':
		return firstLetter + letters + c - 'a'
	case c < '~':
		return firstOther + c - digits - 2*letters
	case c == '~':
		return tildeRank
	}
	return firstOther + c - digits - 2*letters - 1
}
