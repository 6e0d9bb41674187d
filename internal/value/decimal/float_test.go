package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestFromFloatHasTheDigitsOfStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		few := float64(r.Int64N(1 << r.IntN(54)))
		for _, f := range []float64{
			math.Ldexp(1+r.Float64(), r.IntN(110)-50),
			math.Ldexp(few, -r.IntN(60)),
			few / math.Pow10(r.IntN(20)),
			math.Nextafter(math.Pow10(r.IntN(30)-13), float64(r.IntN(2))*1e99),
		} {
			if got, want := fromFloat(f), fromScientific(strconv.AppendFloat(nil, f, 'e', -1, 64)); got != want {
				t.Fatalf("%v gives %#v, want %#v", f, got, want)
			}
		}
	}
}
