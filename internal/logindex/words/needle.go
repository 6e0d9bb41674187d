package words

import (
	"bytes"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// IndexFold returns where text first has a needle, which is in lower case, in any ASCII letter case. It returns -1 if nowhere.
func IndexFold(text []byte, needle string) int {
	return index(text, needle, 0x20, func(rest []byte) bool { return hasPrefixFold(rest, needle) })
}

// Contains is bytes.Contains, but is not slowed by each place that has the needle's first byte.
func Contains(text, needle []byte) bool {
	return len(needle) == 0 || index(text, word.String(needle), 0, func(rest []byte) bool { return bytes.HasPrefix(rest, needle) }) >= 0
}

// index tries matches wherever text has the needle's first, middle and last byte, with or without caseBit.
// Its Prober is not kept: a query may have thousands of words, and that is far larger than one.
func index(text []byte, needle string, caseBit byte, matches func(rest []byte) bool) int {
	offsets := [...]int{0, len(needle) / 2, len(needle) - 1}
	prober := simd.NewProber(offsets, len(needle))
	for probe, at := range offsets {
		prober.Accept(0, probe, needle[at])
		prober.Accept(0, probe, needle[at]^caseBit)
	}
	for at := 0; ; at++ {
		at = prober.Next(word.String(text), at)
		if at < 0 || matches(text[at:]) {
			return at
		}
	}
}

func hasPrefixFold(text []byte, lower string) bool {
	for i := range len(lower) {
		c := text[i]
		if c-'A' < 26 {
			c |= 0x20
		}
		if c != lower[i] {
			return false
		}
	}
	return true
}
