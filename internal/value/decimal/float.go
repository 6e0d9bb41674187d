package decimal

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"mrx/internal/base/word"
)

// floatBits is the precision of a float64.
const floatBits = 53

// Settle turns a quotient, or anything computed from one, into the shortest
// decimal of its nearest float64. Other numbers are unchanged.
func (n Num) Settle() Num {
	if n.form <= formSmall {
		return n
	}
	return n.settle()
}

func (n Num) settle() Num {
	if !n.isQuotient() {
		return n
	}
	// A decimal of up to 15 digits is the shortest for its float64.
	if m := magnitude(n.coef); n.form >= formRatio && n.scale <= exactPowers && m < 1e15 && m%uint64(n.form-formWide) == 0 {
		return small(withSign(m/uint64(n.form-formWide), n.coef), n.scale)
	}
	if f, sure := n.Float64(); sure {
		return fromFloat(f)
	}
	top, bottom := n.fraction(0)
	shift := max(0, 64-top.BitLen()+bottom.BitLen())
	m := new(big.Int).Abs(top)
	m, left := m.QuoRem(m.Lsh(m, uint(shift)), bottom, new(big.Int))
	settled := fromBinary(m, -shift, left.Sign() != 0)
	if top.Sign() < 0 {
		return settled.Neg()
	}
	return settled
}

// Float64 returns the float64 nearest to n, which is not missing. It is sure of nearly all numbers of up to 37 digits.
func (n Num) Float64() (f float64, sure bool) {
	if n.form == formSmall && magnitude(n.coef) < 1<<floatBits && n.scale <= exactPowers {
		return float64(n.coef) / floatPow10[n.scale], true
	}
	return nearest(n.floats())
}

// floats returns two whose sum is n to about 100 bits, or NaN.
func (n Num) floats() (high, low float64) {
	top, bottom, ok := n.terms()
	if !ok || n.scale > 4*exactPowers {
		return math.NaN(), 0
	}
	a, aLow := top.floats()
	b, bLow := 1.0, 0.0
	if bottom != (int128{}) {
		b, bLow = bottom.floats()
	}
	b, bLow = scaleFloats(b, bLow, int(n.scale))
	return divideFloats(a, aLow, b, bLow)
}

// nearest rounds the sum of such a pair. It is not sure of what lies very near a tie.
func nearest(high, low float64) (f float64, sure bool) {
	doubt := high * 0x1p-90
	return high + low, high+(low-doubt) == high+(low+doubt)
}

func divideFloats(a, aLow, b, bLow float64) (high, low float64) {
	high = a / b
	return high, (math.FMA(-high, b, a) + aLow - high*bLow) / b
}

// splitFloats returns two whose sum is exactly i.
func splitFloats(i int64) (high, low float64) {
	const half = 1<<32 - 1
	return addExactly(float64(i&^half), float64(i&half))
}

// exactPowers is the greatest power of ten that a float64 holds exactly.
const exactPowers = 22

// scaleFloats multiplies the sum of a pair by 10^places, if places is positive.
func scaleFloats(high, low float64, places int) (_, _ float64) {
	for ; places > 0; places -= exactPowers {
		power := floatPow10[min(places, exactPowers)]
		product := float64(high * power) // the conversion forbids fusing it with a later sum
		high, low = product, math.FMA(high, power, -product)+low*power
	}
	return high, low
}

// floatPow10 is padded to whole vectors.
var floatPow10 = [exactPowers + 2]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// Sqrt returns the shortest decimal of the float64 nearest to the root of n. It
// is missing if n is negative.
func Sqrt(n Num) Num {
	switch {
	case n.Missing() || n.Sign() < 0:
		return Num{}
	case n.Sign() == 0:
		return Int(0)
	case n.form == formSmall && n.scale == 0 && n.coef < 1<<floatBits:
		return fromFloat(math.Sqrt(float64(n.coef)))
	}
	high, low := n.floats()
	near := math.Sqrt(high)
	if f, sure := nearest(near, (math.FMA(-near, near, high)+low)/(2*near)); sure {
		return fromFloat(f)
	}
	top, bottom := n.fraction(0)
	shift := max(0, 64-(top.BitLen()-bottom.BitLen())/2)
	square, left := new(big.Int).QuoRem(new(big.Int).Lsh(top, uint(2*shift)), bottom, new(big.Int))
	root := new(big.Int).Sqrt(square)
	return fromBinary(root, -shift, left.Sign() != 0 || times(root, root).Cmp(square) != 0)
}

// fromBinary rounds m * 2^exponent to a float64, as if those had no greatest
// value. m has over 60 bits, and inexact says that nonzero bits follow them.
func fromBinary(m *big.Int, exponent int, inexact bool) Num {
	if inexact {
		m.SetBit(m, 0, 1)
	}
	x := new(big.Float).SetInt(m)
	if f, _ := x.SetMantExp(x, exponent).Float64(); !math.IsInf(f, 0) {
		return fromFloat(f)
	}
	return fromScientific(x.SetPrec(floatBits).Append(nil, 'e', -1))
}

func fromFloat(f float64) Num { return FromFloat(f, 64) }

// FromFloat returns the shortest decimal that gives back f as a float of 32 or 64 bits. NaN is missing.
func FromFloat(f float64, bitSize int) Num {
	switch {
	case math.IsNaN(f):
		return Num{}
	case math.IsInf(f, 0):
		return Infinity(f < 0)
	case f == 0:
		return Int(0)
	}
	n, ok := shortestUsual(math.Abs(f))
	if !ok || bitSize != 64 {
		var buffer [32]byte
		n = fromScientific(strconv.AppendFloat(buffer[:0], math.Abs(f), 'e', -1, bitSize))
	}
	if n.form == formWide && f < 0 {
		return n.Neg()
	}
	n.coef = withSign(uint64(n.coef), int64(math.Float64bits(f)))
	return n
}

var pow5 = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// shortestUsual spares the way through text for a float from about 1e-11 to 4e15,
// which 128 bits can scale exactly. It follows Giulietti's Schubfach: at the scale where
// the numbers that round to f span 1 to 10 units, a multiple of ten among them is
// the shortest, and without one it is the nearest unit.
func shortestUsual(f float64) (_ Num, ok bool) {
	const hidden, bias, log10Of2 = 1 << (floatBits - 1), 1075, 78913 // the last over 2^18
	mantissa, places := math.Float64bits(f)&(hidden-1), bias-int(math.Float64bits(f)>>(floatBits-1))
	scale := places*log10Of2>>18 + 1
	// Below a power of two the floats lie closer together.
	if mantissa == 0 || places < 1 || scale >= len(pow5) {
		return Num{}, false
	}
	// The ends of the span are odd multiples of a half, so they are no whole units.
	shift := uint(places-scale+1) & 63
	scaled := func(halves uint64) (units, left uint64) {
		high, low := bits.Mul64(halves, pow5[scale])
		return high<<(-shift&63) | low>>shift, low << (-shift & 63)
	}
	halves := 2 * (mantissa | hidden)
	below, _ := scaled(halves - 1)
	most, _ := scaled(halves + 1)
	units, left := scaled(halves)
	_, up := bits.Add64(left, 1<<63-1, units&1) // a tie goes to the even one
	// Whether the span holds a multiple of ten is as good as random, so no branch depends on it.
	tens := word.OneIf(most/10*10 > below)
	coef := (units+up)&uint64(tens-1) | most/10&uint64(-tens)
	scale -= tens
	if coef%10 != 0 {
		return small(int64(coef), int32(scale)), true
	}
	for ; scale >= 4 && coef%1e4 == 0; scale -= 4 {
		coef /= 1e4
	}
	for ; scale > 0 && coef%10 == 0; scale-- {
		coef /= 10
	}
	return small(int64(coef), int32(scale)), true
}

// fromScientific reads d.ddde±dd, of at most 17 digits.
func fromScientific(text []byte) Num {
	var coef int64
	scale, i := -1, 0
	for ; text[i] != 'e'; i++ {
		if text[i] != '.' {
			coef = coef*10 + int64(text[i]-'0')
			scale++
		}
	}
	exponent, _ := parseExponent(word.String(text[i+1:]))
	return New(coef, scale-exponent)
}
