package decimal

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func exactly(n Num) *big.Rat { return new(big.Rat).SetFrac(n.fraction(0)) }

// Chains of arithmetic on numbers as long as a float64's pass through 64 bits, 128 and more.
func TestLongNumbersComputeExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	long := func() Num {
		if r.IntN(8) == 0 { // near the edges of the words, and ties
			return New((1<<r.IntN(63)+r.Int64N(3)-1)*(1-2*r.Int64N(2)), r.IntN(3))
		}
		return New(int64(r.Uint64())>>r.IntN(1+r.IntN(64)), r.IntN(34))
	}
	for range 6000 {
		a, sum, wantSum := long(), WideSum{}, new(big.Rat)
		for range 4 {
			b := long()
			if r.IntN(3) == 0 {
				b = Mul(b, long())
			}
			x, y := exactly(a), exactly(b)
			check := func(what string, got Num, want *big.Rat) {
				if decoded, _ := Decode(string(got.AppendEncoded(nil))); exactly(got).Cmp(want) != 0 || exactly(decoded).Cmp(want) != 0 || got.Sign() != want.Sign() {
					t.Fatalf("%s of %v and %v is %v, want %v", what, a, b, got, want)
				}
			}
			results := []Num{Add(a, b), Sub(a, b), Mul(a, b)}
			check("the sum", results[0], new(big.Rat).Add(x, y))
			check("the difference", results[1], new(big.Rat).Sub(x, y))
			check("the product", results[2], new(big.Rat).Mul(x, y))
			sum.AddProduct(a, b)
			check("the total", sum.Total(), wantSum.Add(wantSum, exactly(results[2])))
			digits := r.IntN(30)
			rounded, _ := new(big.Rat).SetString(x.FloatString(digits))
			check("the rounding", a.Round(digits), rounded)
			text, cells := strings.TrimSuffix(strings.TrimRight(x.FloatString(a.Scale()+1), "0"), "."), []string{""}
			if done, _ := SpellRun(cells, []Num{a}, nil); a.String() != text || done == 1 && cells[0] != text || Cmp(a, b) != x.Cmp(y) {
				t.Fatalf("%s prints as %v and %q, and compares with %v as %d", text, a, cells, b, Cmp(a, b))
			}
			root, _ := new(big.Float).SetPrec(600).Sqrt(new(big.Float).SetPrec(600).SetRat(exactly(a.Abs()))).Float64()
			if got := Sqrt(a.Abs()).String(); got != strconv.FormatFloat(root, 'f', -1, 64) {
				t.Fatalf("the root of %v is %s, want %v", a.Abs(), got, root)
			}
			if product := []Num{{}}; MulRows(product, []Num{a}, []Num{b}, []int32{0}) == 1 {
				check("the product of rows", product[0], exactly(results[2]))
			}
			if b.Sign() != 0 {
				quotient, settled := Quo(a, b), []Num{{}}
				check("the quotient", quotient, new(big.Rat).Quo(x, y))
				f, _ := exactly(quotient).Float64()
				want := strconv.FormatFloat(f, 'f', -1, 64)
				if done := QuoRows(settled, []Num{a}, []Num{b}, []int32{0}); quotient.String() != want || done == 1 && settled[0].String() != want {
					t.Fatalf("%v / %v settles as %v and %v, want %s", a, b, quotient, settled[0], want)
				}
			}
			a = results[r.IntN(3)]
		}
	}
}
