package word

import (
	"math/rand/v2"
	"os"
	"testing"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// The texts lie at both edges of a page, as the lines of a mapped file may.
func TestIsUTF8ReadsOnlyItsPage(t *testing.T) {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(pages) })
	page := pages[size : 2*size]
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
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
