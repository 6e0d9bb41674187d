package simd

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/base/word"
	"mrx/internal/testkit/keytest"
)

// Pieces end at a page that cannot be read, so that a read too far is a crash.
func TestConcatIsJoin(t *testing.T) {
	const size = 1 << 16
	text := keytest.Guarded(t, size)
	r := rand.New(rand.NewPCG(1, 2))
	for i := range size {
		text[i] = byte(r.Uint32())
	}
	defer func(was bool) { vectorized = was }(vectorized)
	for _, vectorized = range []bool{vectorized, false} {
		for range 2000 {
			rows, gap, longest := 1+r.IntN(20), r.IntN(5), []int{4, 40, 200, 9000}[r.IntN(4)]
			pieces := make([][]string, 1+r.IntN(4))
			for i := range pieces {
				for range rows {
					end := size - r.IntN(2)*r.IntN(100)
					pieces[i] = append(pieces[i], word.String(text[end-r.IntN(longest):end]))
				}
			}
			room := r.IntN(rows*longest*2 + 64)
			dst, ends, from := make([]byte, room+64), make([]uint32, rows), r.IntN(rows)
			n, at := Concat(dst[:room], 0, gap, pieces, from, ends[:rows-from]), 0
			for row := from; row < rows; row++ {
				want := ""
				for _, piece := range pieces {
					want += piece[row]
				}
				end := at + gap + len(want)
				if fits := end <= room-concatSlack && end-at <= LongestJoined; fits != (row < from+n) {
					t.Fatalf("vectorized %v: wrote %d rows, and whether row %d fits is %v", vectorized, n, row-from, fits)
				} else if !fits {
					break
				}
				if int(ends[row-from]) != end || string(dst[at+gap:end]) != want {
					t.Fatalf("vectorized %v: row %d is %q", vectorized, row, dst[at:ends[row-from]])
				}
				at = end
			}
			if strings.Trim(string(dst[room:]), "\x00") != "" {
				t.Fatalf("vectorized %v: wrote past the end", vectorized)
			}
		}
	}
}
