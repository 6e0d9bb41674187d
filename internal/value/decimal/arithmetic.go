package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Add returns a + b.
func Add(a, b Num) Num {
	if a.form == formSmall && b.form == formSmall {
		x, y, scale, ok := align(a, b)
		if sum := x + y; ok && (sum^x)&(sum^y) >= 0 && sum != math.MinInt64 {
			return small(sum, scale)
		}
	}
	if a.Missing() || b.Missing() {
		return Num{}
	}
	if x, y, scale, ok := align128(a, b); ok {
		return x.add(y).num(scale)
	}
	x, y, divisor, scale := alignWide(a, b)
	return fromBig(new(big.Int).Add(x, y), divisor, scale)
}

// Sub returns a - b.
func Sub(a, b Num) Num { return Add(a, b.Neg()) }

// Mul returns a * b.
func Mul(a, b Num) Num {
	if a.Missing() || b.Missing() {
		return Num{}
	}
	if a.form != formWide && b.form != formWide && min(a.form, b.form) == formSmall {
		if coef, ok := product(a.coef, magnitude(b.coef)); ok {
			return Num{coef: withSign(uint64(coef), b.coef), scale: a.scale + b.scale, form: max(a.form, b.form)}
		}
	}
	if a.form == formSmall {
		a, b = b, a
	}
	if x, ok := a.coef128(); ok && b.form == formSmall {
		if coef, fits := x.mul(magnitude(b.coef)); fits {
			return coef.withSign(b.coef).num(int(a.scale + b.scale))
		}
	}
	x, xDivisor := a.parts()
	y, yDivisor := b.parts()
	return fromBig(times(x, y), times(xDivisor, yDivisor), int(a.scale+b.scale))
}

// Quo returns a / b as an exact ratio. It is missing if b is zero.
func Quo(a, b Num) Num {
	if a.Missing() || b.Sign() == 0 {
		return Num{}
	}
	if a.form == formSmall && b.form == formSmall && magnitude(b.coef) <= maxDivisor {
		if coef, ok := scaleUp(a.coef, int(max(b.scale-a.scale, 0))); ok {
			return ratio(withSign(uint64(coef), b.coef), magnitude(b.coef), max(a.scale-b.scale, 0))
		}
	}
	top, topOK := a.coef128()
	if bottom, ok := b.coef128(); ok && topOK {
		if top, ok = top.scaleUp(int(b.scale - a.scale)); ok {
			return Num{scale: max(a.scale-b.scale, 0), form: formWide, wide: &wide{top: top.withSign(bottom.hi), bottom: bottom.abs()}}
		}
	}
	if b.Sign() < 0 {
		a, b = a.Neg(), b.Neg()
	}
	x, xDivisor := a.parts()
	y, yDivisor := b.parts()
	return fromBig(times(x, yDivisor), times(y, xDivisor), int(a.scale-b.scale))
}

// Mod returns the remainder of a / b, which has the sign of a, as in awk. It is
// missing if b is zero.
func Mod(a, b Num) Num {
	if a.Missing() || b.Sign() == 0 {
		return Num{}
	}
	if a.form == formSmall && b.form == formSmall {
		if x, y, scale, ok := align(a, b); ok {
			return small(x%y, scale)
		}
	}
	x, y, divisor, scale := alignWide(a, b)
	return fromBig(new(big.Int).Rem(x, y), divisor, scale)
}

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b. A
// missing number comes after all others.
func Cmp(a, b Num) int {
	if a.form == formSmall && b.form == formSmall && a.scale == b.scale {
		return cmp.Compare(a.coef, b.coef)
	}
	return cmpUnlike(a, b)
}

func cmpUnlike(a, b Num) int {
	if a.form == formSmall && b.form == formSmall {
		// The side that overflows when it is scaled up is the further from zero.
		x, y, _, ok := align(a, b)
		switch {
		case ok:
			return cmp.Compare(x, y)
		case a.scale < b.scale:
			return a.Sign()
		}
		return -b.Sign()
	}
	if a.Missing() || b.Missing() {
		return cmp.Compare(b.form, a.form)
	}
	if x, y, _, ok := align128(a, b); ok {
		return x.add(y.neg()).sign()
	}
	x, y, _, _ := alignWide(a, b)
	return x.Cmp(y)
}

// align brings two small numbers to one scale, if they fit.
func align(a, b Num) (x, y int64, scale int32, ok bool) {
	if a.scale == b.scale {
		return a.coef, b.coef, a.scale, true
	}
	scale = max(a.scale, b.scale)
	x, xFits := scaleUp(a.coef, int(scale-a.scale))
	y, yFits := scaleUp(b.coef, int(scale-b.scale))
	return x, y, scale, xFits && yFits
}

// align128 is align for decimals of up to 128 bits. The results are roomy.
func align128(a, b Num) (x, y int128, scale int, ok bool) {
	x, xHeld := a.coef128()
	y, yHeld := b.coef128()
	x, xFits := x.scaleUp(int(b.scale - a.scale))
	y, yFits := y.scaleUp(int(a.scale - b.scale))
	return x, y, int(max(a.scale, b.scale)), xHeld && yHeld && xFits && yFits
}

// alignWide brings any two numbers to one scale and one divisor.
func alignWide(a, b Num) (x, y, divisor *big.Int, scale int) {
	x, xDivisor := a.parts()
	y, yDivisor := b.parts()
	if a.scale < b.scale {
		x = times(x, bigPow10(int(b.scale-a.scale)))
	} else if b.scale < a.scale {
		y = times(y, bigPow10(int(a.scale-b.scale)))
	}
	return times(x, yDivisor), times(y, xDivisor), times(xDivisor, yDivisor), int(max(a.scale, b.scale))
}

type rounding uint8

const (
	down rounding = iota
	up
	halfAway
)

// away reports whether a division that left a remainder rounds away from zero.
func (r rounding) away(negative, halfOrMore bool) bool {
	if r == halfAway {
		return halfOrMore
	}
	return negative == (r == down)
}

// divide returns top / bottom, rounded, with the sign of like. top is below 2^63. No branch depends on the digits.
func (r rounding) divide(top, bottom uint64, like int64) int64 {
	bias := bottom / 2
	if r != halfAway {
		bias = (bottom - 1) & uint64(like>>63^-int64(r))
	}
	_, away := bits.Add64(top%bottom, bias-bottom, 0)
	return withSign(top/bottom+away, like)
}

// Floor returns the greatest whole number that is not above n.
func (n Num) Floor() Num { return n.round(0, down) }

// Ceil returns the least whole number that is not below n.
func (n Num) Ceil() Num { return n.round(0, up) }

// Round rounds half away from zero to so many digits after the point, or before
// it if digits is negative. The result is a decimal even if n is a quotient.
func (n Num) Round(digits int) Num {
	return n.round(max(min(digits, maxPlaces), -2*maxPlaces), halfAway)
}

func (n Num) round(digits int, mode rounding) Num {
	if n.Missing() || !n.isQuotient() && int(n.scale) <= digits {
		return n
	}
	if places := int(n.scale) - digits; n.form == formSmall && digits >= 0 && places < len(pow10) {
		return small(mode.divide(magnitude(n.coef), pow10[places], n.coef), int32(digits))
	}
	if top, bottom, ok := n.narrowFraction(digits); ok {
		return New(mode.divide(top, bottom, n.coef), digits)
	}
	if coef, ok := n.coef128(); ok && digits >= 0 && int(n.scale)-digits < len(pow10) {
		bottom := pow10[int(n.scale)-digits]
		whole, left := coef.abs().divide(bottom)
		if left != 0 && mode.away(coef.hi < 0, left >= bottom-left) {
			whole = whole.add(widen(1))
		}
		return whole.withSign(coef.hi).num(digits)
	}
	top, bottom := n.fraction(digits)
	whole, left := new(big.Int).QuoRem(top, bottom, new(big.Int))
	if left.Sign() != 0 && mode.away(top.Sign() < 0, left.Lsh(left, 1).CmpAbs(bottom) >= 0) {
		whole.Add(whole, big.NewInt(int64(top.Sign())))
	}
	return fromBig(whole, nil, digits)
}

// narrowFraction returns the terms of |n| * 10^shift, if they fit.
func (n Num) narrowFraction(shift int) (top, bottom uint64, ok bool) {
	divisor, ok := n.narrow()
	shift -= int(n.scale)
	if !ok || -shift >= len(pow10) {
		return 0, 0, false
	}
	coef, ok := scaleUp(n.coef, max(shift, 0))
	hi, bottom := bits.Mul64(divisor, pow10[max(-shift, 0)])
	return magnitude(coef), bottom, ok && hi == 0
}
