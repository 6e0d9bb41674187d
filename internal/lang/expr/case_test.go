package expr

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestCaseAndLengthOfAnyText(t *testing.T) {
	f := &frame{state: &state{room: math.MaxInt}}
	check := func(s string) {
		for to, first := range map[int]byte{unicode.LowerCase: 'A', unicode.UpperCase: 'a'} {
			var want strings.Builder
			for i, r := range s {
				if r == utf8.RuneError {
					want.WriteByte(s[i])
				} else {
					want.WriteRune(unicode.To(to, r))
				}
			}
			if got := recase(f, s, first, to); got != want.String() {
				t.Fatalf("%q becomes %q, want %q", s, got, want.String())
			}
		}
		if got := countCharacters(s); got != utf8.RuneCountInString(s) {
			t.Fatalf("%q has %d characters", s, got)
		}
		f.arena.Reset()
	}
	for r := range rune(0x20000) {
		if r != utf8.RuneError && utf8.ValidRune(r) {
			check(string(r))
			check(string(r) + "z")
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	parts := []string{"-", "a", "Z", "é", "Ж", "я", "世", "Ａ", "𐐀", "\xc3", "\xe1", "\xa9", "ı", "Ⱥ"}
	for range 5000 {
		var s strings.Builder
		for kinds, n := 1+r.IntN(len(parts)), r.IntN(80); n > 0; n-- {
			s.WriteString(parts[r.IntN(kinds)])
		}
		check(s.String())
	}
}
