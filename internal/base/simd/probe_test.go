package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProber(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rand.Rand) {
		const letters = "abqr\xe1\xf2" // they share nibbles
		for range 5000 {
			width := 1 + r.IntN(9)
			offsets := [ProbeCount]int{r.IntN(width), r.IntN(width), r.IntN(width)}
			p, accepts := NewProber(offsets, width), map[[3]int]bool{}
			for range 1 + r.IntN(6) {
				bucket := 5 + r.IntN(3)
				for probe := range offsets {
					b := letters[r.IntN(len(letters))]
					p.Accept(bucket, probe, b)
					accepts[[3]int{bucket, probe, int(b)}] = true
				}
			}
			text := randomText(r, 60, "a", "b", "q", "r", "\xe1", "\xf2", "........")
			from := r.IntN(len(text) + 1)
			var want, listed, stepped []int
			for at := from; at+width <= len(text); at++ {
				for bucket := range 8 {
					passes := func(probe int) bool { return accepts[[3]int{bucket, probe, int(text[at+offsets[probe]])}] }
					if passes(0) && passes(1) && passes(2) {
						want = append(want, at)
						break
					}
				}
			}
			for at, dst := from, make([]int, Slack+1+r.IntN(4)); at >= 0; {
				var n int
				n, at = p.Candidates(dst, text, at)
				listed = append(listed, dst[:n]...)
			}
			for at := p.Next(text, from); at >= 0; at = p.Next(text, at+1) {
				stepped = append(stepped, at)
			}
			isFalse := func(at int) bool { return p.Buckets(text, at) == 0 }
			if !slices.Equal(listed, stepped) || !slices.Equal(slices.DeleteFunc(listed, isFalse), want) {
				t.Fatalf("%q from %d: got %v and %v, want %v", text, from, listed, stepped, want)
			}
		}
	})
}
