package agg

import (
	"math/rand/v2"
	"slices"
	"testing"

	"mrx/internal/value/decimal"
	"mrx/internal/value/sortkey"
)

func TestSelectionFromLargeBags(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, draw := range map[string]func(row int) int64{
		"prices":     func(int) int64 { return random.Int64N(200_000) },
		"rising":     func(row int) int64 { return int64(row) - 9000 },
		"two values": func(int) int64 { return random.Int64N(2) },
		"any length": func(int) int64 { return random.Int64() >> random.IntN(63) * (2*random.Int64N(2) - 1) },
		"one word":   func(int) int64 { return 1e17 + random.Int64N(1000) },
		// The sample is of the packs' first entries.
		"misleading": func(row int) int64 { return int64(min(row%200, 4)*10_000) + random.Int64N(10_000) },
	} {
		for _, longest := range []int{16 << 10, 512 << 10, 4 << 20} { // with a spool, with room for few items, and for all
			w, err := newWorkspace(longest, func() Spool { return &memorySpool{open: new(int)} })
			if err != nil {
				t.Fatal(err)
			}
			var values []int64
			var pack []byte
			for row := range 10_000 {
				value, times := draw(row), 1+random.IntN(50)/49*3
				values = append(values, slices.Repeat([]int64{value}, times)...)
				if pack = appendEntry(pack, string(sortkey.AppendNumber(nil, decimal.Int(value))), uint64(times)); row%200 == 199 {
					w.bag.add(string(pack))
					pack = pack[:0]
				}
			}
			slices.Sort(values)
			for percent := range uint64(101) {
				got, next, err := w.selector.find(&w.bag, func(count uint64) uint64 { return (count - 1) * percent / 100 })
				want := values[uint64(len(values)-1)*percent/100:]
				is := func(n decimal.Num, want int64) bool { return decimal.Sub(n, decimal.Int(want)).Sign() == 0 }
				if err != nil || got.Missing() || !is(got, want[0]) || !next.Missing() && !is(next, want[1]) {
					t.Fatalf("%s, at %d%%: got %v, then %v, and %v; want %d", name, percent, got, next, err, want[:min(2, len(want))])
				}
			}
			w.release()
		}
	}
}
