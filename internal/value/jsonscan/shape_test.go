package jsonscan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Each line is followed in memory by what would complete or spoil it.
func TestWideMatchAgreesWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		var sh shape
		pattern := randomShape(r, 0)
		sh.learn(filled(r, pattern), nil)
		for range 30 {
			line := filled(r, pattern)
			if r.IntN(2) == 0 {
				line = damaged(r, line)
			}
			length := len(line)
			if r.IntN(4) == 0 {
				length = r.IntN(length + 1)
			}
			line = (line + oneOf(r, "1", ".5", "e1", `"`, "}"))[:length]
			got, starts := sh.match(line), slices.Clone(sh.starts)
			if want := sh.matchSteps(line, false) == len(line); got != want || want && !slices.Equal(starts, sh.starts) {
				t.Fatalf("%q against %q: got %v at %v, want %v at %v", line, pattern, got, starts, want, sh.starts)
			}
		}
	}
}
