package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func rational(n Num) *big.Rat { return new(big.Rat).SetFrac(n.fraction(0)) }

func parsed(s string) Num {
	n, _ := Parse(s, Point)
	return n
}

// randomDecimal favours the edges at which a number changes its form.
func randomDecimal(r *rand.Rand) Num {
	coef := int64(r.Uint64()) >> r.IntN(64)
	switch r.IntN(8) {
	case 0:
		coef = []int64{0, 1, -1, 5, math.MaxInt64, math.MinInt64, -math.MaxInt64, maxDivisor, maxDivisor + 1, 1 << 53}[r.IntN(10)]
	case 1:
		return Mul(New(coef, r.IntN(60)-20), Int(r.Int64()))
	}
	return New(coef, r.IntN(1+r.IntN(25)))
}

func randomNum(r *rand.Rand) Num {
	if q := Quo(randomDecimal(r), randomDecimal(r)); r.IntN(3) == 0 && !q.Missing() {
		return q
	}
	return randomDecimal(r)
}

func floorOf(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

func TestArithmeticIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 10_000 {
		a, b := randomNum(random), randomNum(random)
		x, y := rational(a), rational(b)
		check := func(op string, got Num, want *big.Rat) {
			if got.Missing() || rational(got).Cmp(want) != 0 || got.Sign() != want.Sign() || got.coef == math.MinInt64 || got.scale < 0 {
				t.Fatalf("%s of %v and %v is %v, want %v", op, x, y, got, want)
			}
		}
		check("Add", Add(a, b), new(big.Rat).Add(x, y))
		check("Sub", Sub(a, b), new(big.Rat).Sub(x, y))
		check("Mul", Mul(a, b), new(big.Rat).Mul(x, y))
		check("Abs", a.Abs(), new(big.Rat).Abs(x))
		check("Floor", a.Floor(), floorOf(x))
		check("Ceil", a.Ceil().Neg(), floorOf(new(big.Rat).Neg(x)))
		if y.Sign() != 0 {
			q := new(big.Rat).Quo(x, y)
			check("Quo", Quo(a, b), q)
			q.SetInt(new(big.Int).Quo(q.Num(), q.Denom()))
			check("Mod", Mod(a, b), q.Sub(x, q.Mul(q, y)))
		}
		if got := Cmp(a, b); got != x.Cmp(y) {
			t.Fatalf("Cmp of %v and %v is %d", x, y, got)
		}
		if got, ok := a.Int64(); ok != (x.IsInt() && x.Num().IsInt64()) || ok && got != x.Num().Int64() {
			t.Fatalf("Int64 of %v is %d, %t", x, got, ok)
		}
		decoded, rest := Decode(string(a.AppendEncoded(nil)) + "rest")
		if check("Decode", decoded, x); rest != "rest" || decoded.isQuotient() != a.isQuotient() {
			t.Fatalf("%v decodes to %#v and %q", x, decoded, rest)
		}
	}
}

func TestPrinting(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 10_000 {
		n, digits := randomNum(random), random.IntN(12)
		x, buffer := rational(n), append(make([]byte, 0, 1+random.IntN(40)), '>')
		want := x.FloatString(digits)
		if strings.Trim(want, "-0.") == "" {
			want = strings.TrimPrefix(want, "-")
		}
		if got := string(n.AppendFixed(buffer, digits)); got != ">"+want {
			t.Fatalf("%v to %d digits is %s, want %s", x, digits, got, want)
		}
		places, _ := x.FloatPrec()
		if want = x.FloatString(places); n.isQuotient() {
			f, _ := x.Float64()
			want = strconv.FormatFloat(f, 'f', -1, 64)
		}
		if got := string(n.Append(buffer)); got != ">"+want {
			t.Fatalf("%v prints as %s, want %s", x, got, want)
		}
	}
}

func TestSqrtIsNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 3000 {
		n := randomNum(random).Abs()
		x := new(big.Float).SetPrec(500).SetRat(rational(n))
		f, _ := x.Sqrt(x).Float64()
		if got, want := Sqrt(n).String(), strconv.FormatFloat(f, 'f', -1, 64); got != want {
			t.Fatalf("the root of %v is %s, want %s", rational(n), got, want)
		}
	}
}

func TestEdges(t *testing.T) {
	for i, c := range []struct {
		got  Num
		want string
	}{
		{Quo(Int(1), Int(0)), ""},
		{Mod(Int(1), Int(0)), ""},
		{Sqrt(Int(-1)), ""},
		{Add(Num{}, Int(1)), ""},
		{Mul(Int(0), Num{}), ""},
		{Num{}.Neg().Round(2), ""},
		{Mod(Int(-7), Int(2)), "-1"},
		{Quo(parsed("50.9"), Int(2)).Round(1), "25.5"},
		{Mul(Quo(Int(1), Int(3)), Int(3)), "1"},
		{Quo(Int(1<<53+1), Int(1)), "9007199254740992"},
		{Int(-1250).Round(-2), "-1300"},
		{Int(7).Round(math.MinInt), "0"},
		{Quo(parsed("1e400"), Int(4)), "25" + strings.Repeat("0", 398)},
		{Quo(parsed("1e-400"), Int(3)), "0"},
	} {
		if got := c.got.String(); got != c.want {
			t.Errorf("case %d is %q, want %q", i, got, c.want)
		}
	}
	huge, tiny := parsed(strings.Repeat("9", MaxDigits)+"e1000"), parsed("1e-1000")
	if huge.TooLarge() || !Mul(huge, Int(10)).TooLarge() || !Quo(huge, tiny).TooLarge() ||
		Mul(tiny, tiny).TooLarge() || !Mul(Mul(tiny, tiny), New(1, 1)).TooLarge() {
		t.Error("TooLarge does not start just past what Parse accepts")
	}
}

func TestSumsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for range 1000 {
		values := make([]Num, 1+random.IntN(20))
		want, wantSquares := Int(0), Int(0)
		var squares, merged Sum
		var excess, excessSquares WideSum
		for i := range values {
			n := randomDecimal(random)
			if random.IntN(50) == 0 {
				n = New(3, 250+random.IntN(10))
			}
			values[i], want, wantSquares = n, Add(want, n), Add(wantSquares, Mul(n, n))
			if !squares.AddProduct(n, n) {
				excessSquares.AddProduct(n, n)
			}
		}
		groups, sums := make([]uint32, len(values)), make([]Sum, 3)
		for i := range groups {
			groups[i] = random.Uint32N(3)
		}
		AddEach(sums, groups, values, func(_ uint32, n Num) { excess.Add(n) })
		for _, sum := range sums {
			if n, _ := merged.AddEncoded(string(sum.AppendEncoded(nil)), sum.Count()); !n.Missing() {
				excess.Add(n)
			}
		}
		if got := Add(merged.Total(), excess.Total()); Cmp(got, want) != 0 || merged.Count() != uint64(len(values)) {
			t.Fatalf("%v add up to %v, counted as %d", values, got, merged.Count())
		}
		if got := Add(squares.Total(), excessSquares.Total()); Cmp(got, wantSquares) != 0 {
			t.Fatalf("the squares of %v add up to %v", values, got)
		}
	}
}
