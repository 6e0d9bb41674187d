package words

import (
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// Needle finds a text in any ASCII letter case.
type Needle struct {
	lower  string
	prober *simd.Prober
}

// NewNeedle takes a text in lower case.
func NewNeedle(lower string) Needle {
	offsets := [...]int{0, len(lower) / 2, len(lower) - 1}
	n := Needle{lower, simd.NewProber(offsets, len(lower))}
	for probe, at := range offsets {
		n.prober.Accept(0, probe, lower[at])
		n.prober.Accept(0, probe, lower[at]^0x20)
	}
	return n
}

// Index returns where text first has the needle from an offset on, or -1.
func (n Needle) Index(text []byte, from int) int {
	for {
		at := n.prober.Next(word.String(text), from)
		if at < 0 || hasPrefixFold(text[at:], n.lower) {
			return at
		}
		from = at + 1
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
