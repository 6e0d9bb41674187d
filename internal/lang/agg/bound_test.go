package agg

import (
	"math/rand/v2"
	"testing"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func TestBoundsOfOneScaleAndOfSeveral(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		e := &extreme{bounds: make([]bound, 40), sign: 1 - int64(trial%2)*2}
		want, count := make([]decimal.Num, len(e.bounds)), 1+r.IntN(10)
		for batch := range 30 {
			if r.IntN(10) == 0 {
				e.Reset(len(e.bounds))
				clear(want)
			}
			groups, v := make([]uint32, r.IntN(400)), &column.Vector{Type: column.Number}
			for i := range groups {
				groups[i] = uint32(1 + r.IntN(count))
				value := decimal.New(r.Int64N(2000)-1000, 2)
				switch r.IntN(400) {
				case 0:
					value = decimal.New(r.Int64N(2000)-1000, 2-trial/2%2)
				case 1:
					value = decimal.Num{}
				case 2:
					groups[i] = uint32(r.IntN(count + batch))
				}
				v.Num = append(v.Num, value)
				if best := &want[groups[i]]; !value.Missing() && (best.Missing() || decimal.Cmp(value, *best) == int(e.sign)) {
					*best = value
				}
			}
			e.Add(groups, []*column.Vector{v})
			for group, best := range want {
				if got := e.load(&e.bounds[group]).value; got.Missing() != best.Missing() || !best.Missing() && decimal.Cmp(got, best) != 0 {
					t.Fatalf("trial %d, batch %d: group %d has %v, want %v", trial, batch, group, got, best)
				}
			}
		}
	}
}
