package column

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/testkit/keytest"
)

func TestJoinAgainstConcatenation(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	var j Concatenator
	for range 200 {
		n, pieces := r.IntN(40), make([][]string, r.IntN(5))
		want := make([]string, n)
		for i := range pieces {
			pieces[i] = keytest.Draw(r.Int(), n, func(r *rand.Rand) string {
				if r.IntN(200) == 0 {
					return strings.Repeat("x", r.IntN(1<<15))
				}
				return keytest.Bytes(r, r.IntN(1<<r.IntN(8)), 256)
			})
			for row, piece := range pieces[i] {
				want[row] += piece
			}
		}
		if got := j.Join(pieces, n); !slices.Equal(got, want) {
			t.Fatalf("got %.40q, want %.40q", got, want)
		}
	}
}
