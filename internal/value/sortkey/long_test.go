package sortkey

import (
	"math"
	"math/rand/v2"
	"testing"

	"mrx/internal/value/decimal"
)

func TestKeysOfLongNumbersAreTheSameInBulk(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for round := range 8000 {
		numbers, keys := make([]decimal.Num, round%60), make([]string, round%60)
		for i := range numbers {
			coef, unit := int64(r.Uint64())>>r.IntN(64), int64(math.Pow10(r.IntN(19)))
			if r.IntN(2) == 0 { // beside a multiple of a power of ten
				coef = coef/unit*unit + r.Int64N(3) - 1
			}
			if r.IntN(20) > 0 {
				numbers[i] = decimal.New(coef, r.IntN(65))
			}
		}
		appendNumbers(nil, keys, numbers, round%7 < 3)
		for i, n := range numbers {
			if round%7 < 3 {
				n = n.Neg()
			}
			if want := AppendNumber(nil, n); keys[i] != string(want) {
				t.Fatalf("the key of %v is %x, want %x", n, keys[i], want)
			}
		}
	}
}
