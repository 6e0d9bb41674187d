package word

import (
	"math/rand/v2"
	"os"
	"testing"
	"unicode/utf8"

	"mrx/internal/testkit/keytest"
)

// The texts lie at both edges of a page, as the lines of a mapped file may.
func TestIsUTF8ReadsOnlyItsPage(t *testing.T) {
	size := os.Getpagesize()
	page := keytest.Guarded(t, size)
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		var text []byte
		for kinds, n := 1+r.IntN(4), r.IntN(70); n > 0; n-- {
			text = utf8.AppendRune(text, []rune("aя世😀")[r.IntN(kinds)])
		}
		if len(text) > 0 && r.IntN(2) == 0 {
			text[r.IntN(len(text))] = byte(r.Uint32())
		}
		text = text[:max(0, len(text)-r.IntN(3))]
		for _, place := range [][]byte{page[:len(text)], page[size-len(text):]} {
			if copy(place, text); IsUTF8(String(place)) != utf8.Valid(text) {
				t.Fatalf("%q: got %v", text, !utf8.Valid(text))
			}
		}
	}
}
