package decimal

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// used returns numbers that an earlier batch has left, now and then a wide one.
func used(r *rand.Rand, n int) []Num {
	out := make([]Num, n)
	if n > 0 && r.IntN(3) == 0 {
		out[r.IntN(n)] = New(math.MinInt64, 1)
	}
	return out
}

func TestStoredIntegersBecomeNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 200 {
		coefs, scale := make([]int64, n%40), r.IntN(19)
		var narrow, wide []byte
		for i := range coefs {
			if coefs[i] = int64(r.Uint64()) >> r.IntN(64); r.IntN(50) == 0 {
				coefs[i] = math.MinInt64
			}
			narrow, wide = binary.LittleEndian.AppendUint32(narrow, uint32(coefs[i])), binary.LittleEndian.AppendUint64(wide, uint64(coefs[i]))
		}
		from32, from64 := used(r, len(coefs)), used(r, len(coefs))
		FromInt32s(from32, narrow, scale)
		FromInt64s(from64, wide, scale)
		for i, coef := range coefs {
			if from32[i] != small(int64(int32(coef)), int32(scale)) || Cmp(from64[i], New(coef, scale)) != 0 || coef == math.MinInt64 && from64[i].form == formSmall {
				t.Fatalf("%d at scale %d became %v and %v", coef, scale, from32[i], from64[i])
			}
		}
	}
}

func TestDoublesAreTakenWhileTheyAreSure(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for n := range 400 {
		scale, doubles, data := r.IntN(9), make([]float64, n%40), []byte(nil)
		for i := range doubles {
			doubles[i] = float64((r.Int64N(2e14)-1e14)>>r.IntN(50)) / math.Pow10(scale)
		}
		want := r.IntN(len(doubles) + 1)
		if want < len(doubles) {
			doubles[want] = []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1e15, 1e300, 1.0 / 3, 5e-324}[n%7]
		}
		for _, x := range doubles {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
		out := used(r, len(doubles))
		if got := FromDoubles(out, data, scale); got != want {
			t.Fatalf("took %d of %v, want %d", got, doubles, want)
		}
		for i, x := range doubles[:want] {
			if Cmp(out[i], FromFloat(x, 64)) != 0 {
				t.Fatalf("%v became %v", x, out[i])
			}
		}
	}
}

func TestLongDoublesBecomeTheirShortestDecimals(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for n := range 20000 {
		doubles, data := make([]float64, n%70), []byte(nil)
		for i := range doubles {
			doubles[i] = [...]float64{
				math.Ldexp(r.Float64()-0.5, r.IntN(90)-30),
				math.Ldexp(float64(r.Int64()>>r.IntN(63)), -r.IntN(80)), // few bits give ties and powers of two
				float64(r.Int64()>>r.IntN(63)) / math.Pow10(r.IntN(23)),
				math.Nextafter(math.Pow10(r.IntN(25)-8), float64(r.IntN(2))*1e30),
				math.Float64frombits(r.Uint64()),
			}[r.IntN(1+n%5)]
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(doubles[i]))
		}
		out := used(r, len(doubles))
		FromLongDoubles(out, data)
		for i, x := range doubles {
			if want := strconv.FormatFloat(x, 'f', -1, 64); out[i].String() != want && !math.IsNaN(x) {
				t.Fatalf("%s became %v", want, out[i])
			}
		}
	}
}
