package words

import (
	"encoding/binary"
	"math/bits"

	"mrx/internal/base/word"
)

// IndexFold returns where text first has a needle, which is in lower case, in any ASCII letter case. It returns -1 if nowhere.
func IndexFold(text []byte, needle string) int {
	for from := 0; ; from++ {
		at := candidate(text[from:], needle, 0x20)
		if at < 0 {
			return -1
		}
		from += at
		if hasPrefixFold(text[from:], needle) {
			return from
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

// Contains is bytes.Contains, but does not slow down where the needle's first byte is common.
func Contains(text, needle []byte) bool {
	for len(needle) > 0 {
		at := candidate(text, word.String(needle), 0)
		if at < 0 {
			return false
		}
		if string(text[at:at+len(needle)]) == string(needle) {
			break
		}
		text = text[at+1:]
	}
	return true
}

// probes are the first, the middle and the last byte of a needle, each with the ignored bits set.
type probes struct {
	middle, last int // offsets
	bytes        [3]byte
	ignored      byte
}

func probesOf(needle string, ignored byte) probes {
	middle, last := len(needle)/2, len(needle)-1
	return probes{middle, last, [3]byte{needle[0] | ignored, needle[middle] | ignored, needle[last] | ignored}, ignored}
}

// candidate returns the first place where text has the needle's probes, or -1.
func candidate(text []byte, needle string, ignored byte) int {
	p := probesOf(needle, ignored)
	for at := p.skip(text); at+p.last < len(text); at++ {
		if text[at]|ignored == p.bytes[0] && text[at+p.middle]|ignored == p.bytes[1] && text[at+p.last]|ignored == p.bytes[2] {
			return at
		}
	}
	return -1
}

// skipPortable returns the first candidate, or else a place near the end of text.
func (p *probes) skipPortable(text []byte) (at int) {
	differs := func(offset int, want byte) uint64 {
		return (binary.LittleEndian.Uint64(text[offset:]) | ones*uint64(p.ignored)) ^ ones*uint64(want)
	}
	for ; at+p.last+8 <= len(text); at += 8 {
		x := differs(at, p.bytes[0]) | differs(at+p.middle, p.bytes[1]) | differs(at+p.last, p.bytes[2])
		if zeros := (x - ones) &^ x & highs; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	return at
}
