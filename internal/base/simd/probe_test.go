package simd

import (
	"math/rand/v2"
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
			from, want, wantBuckets := r.IntN(len(text)+1), -1, uint8(0)
			for at := from; at+width <= len(text) && want < 0; at++ {
				for bucket := range 8 {
					passes := func(probe int) bool { return accepts[[3]int{bucket, probe, int(text[at+offsets[probe]])}] }
					if passes(0) && passes(1) && passes(2) {
						want, wantBuckets = at, wantBuckets|1<<bucket
					}
				}
			}
			if got, buckets := p.Index(text, from); got != want || buckets != wantBuckets {
				t.Fatalf("%q from %d: got %d and %b, want %d and %b", text, from, got, buckets, want, wantBuckets)
			}
		}
	})
}
