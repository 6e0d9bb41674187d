package gnusort

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
)

func TestWideFieldEndsAgreeWithPortable(t *testing.T) {
	const alphabet = "aaaaaaaa  \t\n:\x00\x10\x89\xa0)*"
	r := rand.New(rand.NewPCG(1, 1))
	text := make([]byte, 10000)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	all := string(text)
	for _, sep := range []separator{{blanks: true}, {tab: ':'}, {tab: 0}, {tab: 0xa0}} {
		for start := range len(all) - 300 {
			line := all[start : start+r.IntN(300)]
			if !processor.HasVectors && word.CanOverread(line, 63) {
				continue
			}
			m := r.IntN(12)
			n := m + r.IntN(12)
			if mth, nth := fieldEndsWide(line, m, n, sep); mth != sep.fieldEnd(line, m) || nth != sep.fieldEnd(line, n) {
				t.Fatalf("%+v, fields %d and %d of %q: got %d and %d", sep, m, n, line, mth, nth)
			}
		}
	}
}

func TestShortNumbersAgreeWithLong(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20000 {
		s := strconv.Itoa(r.IntN(1<<r.IntN(31))) + []string{"", ".", ".5", " 7", "\x801", "\xb1", "/", ":"}[r.IntN(8)]
		var n number
		n.read(s)
		if got, want := appendNumber(nil, s), n.appendKey(nil); string(got) != string(want) {
			t.Fatalf("%q: got %x, want %x", s, got, want)
		}
	}
}
