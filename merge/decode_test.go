package merge

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/spill"
)

func TestTwinsDecodeAlike(t *testing.T) {
	defer func(was bool) { vectorized = was }(vectorized)
	available := vectorized
	r := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		front := strings.Repeat("k", []int{0, 3, 30, 100, 5100, 40000}[r.IntN(6)])
		keys := make([]string, 1+r.IntN(100))
		for i := range keys {
			keys[i] = front[r.IntN(2)*min(len(front), r.IntN(8)):]
			for range r.IntN(12) {
				keys[i] += string([]byte{"\x00k\xff"[r.IntN(3)]})
			}
		}
		slices.Sort(keys)
		var block []byte
		for _, key := range keys {
			value, header := strings.Repeat("v", r.IntN(9)), make([]byte, spill.MaxHeader)
			block = append(append(block, header[:spill.PutHeader(header, len(key), len(value))]...), key+value...)
		}
		heads := func(vector bool) (all []head) {
			vectorized = vector
			for c, previous := (&cursor{block: block, run: 5}), ""; c.decoded < len(block); previous = keys[len(all)-1] {
				c.decode(previous)
				all = append(all, c.heads[:c.count]...)
			}
			return all
		}
		if got, want := heads(available), heads(false); len(want) != len(keys) || !slices.Equal(got, want) {
			t.Fatalf("keys of %d bytes decode as\n%x, not\n%x", len(front), got, want)
		}
	}
}
