package expr

import (
	"math"
	"testing"

	"mrx/internal/value/decimal"
)

func TestCoefRangeAgreesWithComparison(t *testing.T) {
	coefs := []int64{-math.MaxInt64, -math.MaxInt64 + 1, -11, -10, -2, -1, 0, 1, 2, 9, 10, 15, math.MaxInt64 - 1, math.MaxInt64}
	for _, r := range []relation{less, less | equal, equal, less | greater, greater | equal, greater} {
		for i := range 2 * len(coefs) {
			limit := decimal.New(coefs[i/2], i%2)
			within := newCoefRange(r, limit)
			for _, x := range coefs {
				got := (uint64(x)-within.first <= within.span) != within.outside
				if within.known && got != r.admits(decimal.Cmp(decimal.Int(x), limit)) {
					t.Errorf("relation %03b of %d to %v is %v", r, x, limit, got)
				}
			}
		}
	}
}
