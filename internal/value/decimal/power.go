package decimal

import (
	"math"
	"math/big"
)

// split returns a float64 and a power of two whose product is nearest to n, which
// may lie far outside the range of a float64.
func (n Num) split() (mantissa float64, exponent int) {
	if f, sure := n.Float64(); sure {
		return f, 0
	}
	x := new(big.Float).SetPrec(floatBits).SetRat(new(big.Rat).SetFrac(n.fraction(0)))
	if f, _ := x.Float64(); math.Abs(f) > 0x1p-1000 && !math.IsInf(f, 0) {
		return f, 0
	}
	exponent = x.MantExp(x)
	mantissa, _ = x.Float64()
	return mantissa, exponent
}

// Ln returns the natural logarithm of n, to the precision of a float64. It is
// missing unless n is above zero.
func Ln(n Num) Num {
	if n.Sign() <= 0 {
		return Num{}
	}
	mantissa, exponent := n.split()
	return fromFloat(math.Log(mantissa) + float64(float64(exponent)*math.Ln2))
}

// mostPowerDigits bounds an exact power. A longer one has the precision of a float64.
const mostPowerDigits = MaxDigits

// Pow returns x to the power of y. It is missing where that is no real number,
// and TooLarge beyond the range of a float64, unless it is exact.
func Pow(x, y Num) Num {
	if x.Missing() || y.Missing() {
		return Num{}
	}
	if power, whole := y.Int64(); whole && x.hasExactPower(magnitude(power)) {
		result := Int(1)
		for left := magnitude(power); left > 0; left >>= 1 {
			if left&1 == 1 {
				result = Mul(result, x)
			}
			if left > 1 {
				x = Mul(x, x)
			}
		}
		if power < 0 {
			return Quo(Int(1), result)
		}
		return result
	}
	switch f := math.Pow(math.Ldexp(x.split()), math.Ldexp(y.split())); {
	case math.IsNaN(f) || math.IsInf(f, 0) && x.Sign() == 0:
		return Num{}
	case math.IsInf(f, 0):
		return Infinity(f < 0)
	default:
		return fromFloat(f)
	}
}

func (n Num) hasExactPower(power uint64) bool {
	// Most numbers need not be printed to know that they are short enough.
	return n.form == formSmall && power <= mostPowerDigits/uint64(20+n.scale) || power <= uint64(mostPowerDigits/n.digits())
}

// digits is the number of digits with which n is written, which does not depend on how it is held.
func (n Num) digits() int {
	var buffer [32]byte
	return len(n.Abs().Append(buffer[:0]))
}
