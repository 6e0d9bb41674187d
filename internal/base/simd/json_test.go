package simd

import (
	"math/rand/v2"
	"testing"
)

func TestMarkJSON(t *testing.T) {
	if !MarksJSON() {
		t.Skip("the processor has no vectors")
	}
	var text [8 * 256]byte
	for i, n := range rand.New(rand.NewPCG(1, 2)).Perm(len(text)) {
		text[i] = byte(n)
	}
	var stops, nonDigits [len(text) / 8]byte
	MarkJSON(stops[:], nonDigits[:], string(text[:]))
	for i, c := range text {
		stop, nonDigit := stops[i/8]>>(i%8)&1 == 1, nonDigits[i/8]>>(i%8)&1 == 1
		if stop != (c < ' ' || c == '"' || c == '\\') || nonDigit != (c < '0' || c > '9') {
			t.Fatalf("%q at %d: stop %v, no digit %v", c, i, stop, nonDigit)
		}
	}
}
