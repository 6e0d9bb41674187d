package words

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestNeedlesAreFoundAsByAPlainSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	draw := func(n int) []byte {
		// Each pair differs only in the bit of letter case.
		const alphabet = "aAbB@`\n*"
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		return text
	}
	for range 20_000 {
		text, needle := draw(r.IntN(300)), draw(1+r.IntN(4))
		if from := r.IntN(len(text) + 1); r.IntN(2) == 0 && from < len(text) {
			needle = text[from:min(len(text), from+1+r.IntN(50))]
		}
		lower := Lower(nil, needle)
		if got, want := IndexFold(text, string(lower)), bytes.Index(Lower(nil, text), lower); got != want {
			t.Fatalf("%q in %q: at %d, not %d", lower, text, got, want)
		}
		if Contains(text, needle) != bytes.Contains(text, needle) {
			t.Fatalf("Contains(%q, %q) is wrong", text, needle)
		}
	}
}
