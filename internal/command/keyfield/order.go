package keyfield

import (
	"encoding/binary"
	"strings"

	"mrx/internal/value/sortkey"
)

// The first byte of a stretch's encoding.
const (
	lacking byte = iota
	negative
	zero
	present // text, or a positive number
)

// AppendOrder appends bytes that order as KeyFieldBasedComparator orders the key.
func (s *Spec) AppendOrder(dst []byte, key string) []byte {
	for _, k := range s.stretches {
		start := len(dst)
		switch text, found := s.cut(key, k); {
		case !found:
			dst = append(dst, lacking)
		case k.numeric:
			dst = appendNumber(dst, text)
		default:
			dst = sortkey.AppendBytes(append(dst, present), text)
		}
		if k.reverse {
			sortkey.Invert(dst[start:])
		}
	}
	return dst
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && s[n]-'0' < 10 {
		n++
	}
	return s[:n], s[n:]
}

// appendNumber encodes the number at the front of text, which is 0 if there is none.
func appendNumber(dst []byte, text string) []byte {
	text, isNegative := strings.CutPrefix(text, "-")
	digits, rest := cutDigits(text)
	whole, fraction := strings.TrimLeft(digits, "0"), ""
	rest, hasPoint := strings.CutPrefix(rest, ".")
	if hasPoint {
		fraction, _ = cutDigits(rest)
		fraction = strings.TrimRight(fraction, "0")
	}
	if whole == "" && fraction == "" {
		return append(dst, zero)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(append(dst, present), uint32(len(whole)))
	dst = append(append(append(dst, whole...), fraction...), 0)
	switch {
	case isNegative:
		sortkey.Invert(dst[start:])
		dst[start] = negative
		return dst
	case !hasPoint && len(whole) < len(digits):
		return append(dst, 0) // 007 comes before 7
	}
	return append(dst, 1)
}
