// Package decimal reads, computes and prints numbers exactly. A number is a
// scaled 64-bit integer until it needs more, and nothing wraps or rounds unless
// asked to. Arithmetic on a missing number gives a missing number.
package decimal

import (
	"math"
	"math/big"
	"math/bits"
)

const (
	// MaxDigits is the most digits that a number may be written with.
	MaxDigits = 1000
	// MaxExponent is the greatest magnitude of a written exponent.
	MaxExponent = 1000
	// maxPlaces is how far from the point a digit can stand within those limits.
	maxPlaces = MaxDigits + MaxExponent
)

// Num is an immutable exact number: a decimal, or the ratio that Quo made. Its
// zero value is missing. Equal numbers may differ in form, so compare with Cmp.
type Num struct {
	coef  int64 // never math.MinInt64, so that it can be negated
	scale int32 // never negative
	form  uint32
	wide  *wide
}

const (
	formMissing = iota
	formSmall   // coef / 10^scale
	formWide    // wide.coef / wide.divisor / 10^scale
	formRatio   // this and all above: coef / (form - formWide) / 10^scale

	maxDivisor = math.MaxUint32 - formWide
)

// wide has its terms in math/big, or if coef is nil, in top and bottom. Those are roomy, and
// serve for what is computed from the 17 digits of a float64.
type wide struct {
	coef        *big.Int
	divisor     *big.Int // positive; nil unless the number is a quotient
	top, bottom int128   // bottom is positive, or zero unless the number is a quotient
}

var pow10 = [20]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// Int returns i as a number.
func Int(i int64) Num {
	if i == math.MinInt64 {
		return newUnusual(i, 0)
	}
	return Num{coef: i, form: formSmall}
}

// New returns coef / 10^scale.
func New(coef int64, scale int) Num {
	if coef == math.MinInt64 || scale < 0 {
		return newUnusual(coef, scale)
	}
	return Num{coef: coef, scale: int32(scale), form: formSmall}
}

func newUnusual(coef int64, scale int) Num {
	if scale < 0 {
		if scaled, ok := scaleUp(coef, -scale); ok {
			return small(scaled, 0)
		}
	}
	return fromBig(big.NewInt(coef), nil, scale)
}

func small(coef int64, scale int32) Num { return Num{coef: coef, scale: scale, form: formSmall} }

// FromDigits returns the integer that digits spell, divided by 10^scale. It
// takes only ASCII digits, and any number of them.
func FromDigits(digits []byte, scale int) Num {
	if len(digits) > 19 || len(digits) == 19 && digits[0] == '9' {
		coef, _ := new(big.Int).SetString(string(digits), 10)
		return fromBig(coef, nil, scale)
	}
	var coef int64
	for _, digit := range digits {
		coef = coef*10 + int64(digit-'0')
	}
	return New(coef, scale)
}

// Missing reports whether n is no number at all.
func (n Num) Missing() bool { return n.form == formMissing }

// Small returns n as coef / 10^scale, if that is how it is held. The scale is
// never negative but may exceed 18, and coef is never math.MinInt64.
func (n Num) Small() (coef int64, scale int, ok bool) {
	return n.coef, int(n.scale), n.form == formSmall
}

// Int64 returns n if it is a whole number that fits.
func (n Num) Int64() (int64, bool) {
	if n.form == formSmall && n.scale == 0 {
		return n.coef, true
	}
	whole := n.Floor()
	switch {
	case n.Missing() || Cmp(whole, n) != 0:
		return 0, false
	case whole.form == formSmall:
		return whole.coef, true
	}
	if coef, _ := whole.parts(); coef.IsInt64() {
		return coef.Int64(), true
	}
	return 0, false
}

// Scale is the number of digits after the point that n is held with. Adding keeps the greater one.
func (n Num) Scale() int { return int(n.scale) }

// WrittenWhole reports whether a number that Parse has read has no digits after the point.
func (n Num) WrittenWhole() bool { return n.scale == 0 }

// Sign is -1, 0 or 1. It is 0 for a missing number.
func (n Num) Sign() int {
	if n.form == formWide {
		return n.wide.sign()
	}
	return int(n.coef>>63) | int(uint64(-n.coef)>>63)
}

func (w *wide) sign() int {
	if w.coef == nil {
		return w.top.sign()
	}
	return w.coef.Sign()
}

func (w *wide) neg() *wide {
	if w.coef == nil {
		return &wide{top: w.top.neg(), bottom: w.bottom}
	}
	return &wide{coef: new(big.Int).Neg(w.coef), divisor: w.divisor}
}

// Neg returns -n.
func (n Num) Neg() Num {
	if n.form == formWide {
		n.wide = n.wide.neg()
	}
	n.coef = -n.coef
	return n
}

// Abs returns n without its sign.
func (n Num) Abs() Num {
	if n.Sign() < 0 {
		return n.Neg()
	}
	return n
}

// Heap is about how many bytes n refers to.
func (n Num) Heap() int {
	const overhead = 128
	switch {
	case n.form != formWide:
		return 0
	case n.wide.coef == nil:
		return overhead
	case n.wide.divisor == nil:
		return overhead + n.wide.coef.BitLen()/8
	}
	return 2*overhead + (n.wide.coef.BitLen()+n.wide.divisor.BitLen())/8
}

// TooLarge reports whether a computed number has digits further from the point,
// on either side, than any that Parse accepts.
func (n Num) TooLarge() bool {
	return (n.form == formWide && n.wide.coef != nil || n.scale > maxPlaces) && n.pastLimits()
}

func (n Num) pastLimits() bool {
	coef, divisor := n.parts()
	if divisor != nil {
		// Ratios are not reduced, so their terms get room for a few of the widest decimals.
		const limit = 8 * maxPlaces
		return n.scale > limit || max(coef.BitLen(), divisor.BitLen()) > 4*limit || n.Floor().TooLarge()
	}
	if n.scale > maxPlaces && Cmp(n, n.Round(maxPlaces)) != 0 {
		return true
	}
	places := maxPlaces + int(n.scale)
	return coef.BitLen() > 3*places && coef.CmpAbs(bigPow10(places)) >= 0
}

func (n Num) isQuotient() bool {
	return n.form >= formRatio || n.form == formWide && (n.wide.divisor != nil || n.wide.bottom != int128{})
}

// narrow returns the divisor of a number that is held without math/big.
func (n Num) narrow() (divisor uint64, ok bool) {
	if n.form >= formRatio {
		return uint64(n.form - formWide), true
	}
	return 1, n.form == formSmall
}

// parts returns n's terms, which must not be changed. Only a quotient has a divisor.
func (n Num) parts() (coef, divisor *big.Int) {
	top, bottom, ok := n.terms()
	switch {
	case !ok:
		return n.wide.coef, n.wide.divisor
	case bottom == int128{}:
		return top.big(), nil
	}
	return top.big(), bottom.big()
}

// terms is parts, unless they are held in math/big. The bottom of a decimal is zero.
func (n Num) terms() (top, bottom int128, ok bool) {
	if n.form == formWide {
		return n.wide.top, n.wide.bottom, n.wide.coef == nil
	}
	return widen(n.coef), int128{lo: uint64(max(n.form, formWide) - formWide)}, true
}

// coef128 returns the coefficient of a decimal that is held without math/big.
func (n Num) coef128() (_ int128, ok bool) {
	top, bottom, ok := n.terms()
	return top, ok && bottom == int128{} && !n.Missing()
}

// fraction returns the terms of n * 10^shift, which must not be changed.
func (n Num) fraction(shift int) (top, bottom *big.Int) {
	top, bottom = n.parts()
	if shift -= int(n.scale); shift > 0 {
		top = times(top, bigPow10(shift))
	}
	return top, times(bottom, bigPow10(max(-shift, 0)))
}

// fromBig returns coef / divisor / 10^scale, without math/big if it fits.
func fromBig(coef, divisor *big.Int, scale int) Num {
	if scale < 0 {
		coef, scale = times(coef, bigPow10(-scale)), 0
	}
	if coef.BitLen() < 64 {
		if divisor == nil {
			return small(coef.Int64(), int32(scale))
		}
		if divisor.IsUint64() && divisor.Uint64() <= maxDivisor {
			return ratio(coef.Int64(), divisor.Uint64(), int32(scale))
		}
	}
	return Num{scale: int32(scale), form: formWide, wide: &wide{coef: coef, divisor: divisor}}
}

func ratio(coef int64, divisor uint64, scale int32) Num {
	return Num{coef: coef, scale: scale, form: uint32(divisor) + formWide}
}

// times multiplies, taking nil for one. The result may be an argument.
func times(a, b *big.Int) *big.Int {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(big.Int).Mul(a, b)
}

func bigPow10(n int) *big.Int {
	if n < len(pow10) {
		return new(big.Int).SetUint64(pow10[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func magnitude(i int64) uint64 { return uint64((i ^ i>>63) - i>>63) }

// withSign gives m the sign of like.
func withSign(m uint64, like int64) int64 { return (int64(m) ^ like>>63) - like>>63 }

// product returns a * b, if it fits.
func product(a int64, b uint64) (int64, bool) {
	hi, lo := bits.Mul64(magnitude(a), b)
	return withSign(lo, a), hi|lo>>63 == 0
}

// scaleUp returns coef * 10^places, if it fits.
func scaleUp(coef int64, places int) (int64, bool) {
	if uint(places) >= uint(len(pow10)) {
		return 0, coef == 0
	}
	return product(coef, pow10[places])
}
