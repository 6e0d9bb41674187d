package decimal

import (
	"math"
	"math/big"
	"math/bits"

	"mrx/internal/base/word"
)

// int128 is a two's complement integer.
type int128 struct {
	lo uint64
	hi int64
}

// roomyHigh bounds the high word of a roomy integer. Two such, and then as many
// int64s as a Sum can count, add up without overflow.
const roomyHigh = 1 << 61

func widen(i int64) int128 { return int128{uint64(i), i >> 63} }

func (a int128) roomy() bool { return magnitude(a.hi) < roomyHigh }

func (a int128) add(b int128) int128 {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, _ := bits.Add64(uint64(a.hi), uint64(b.hi), carry)
	return int128{lo, int64(hi)}
}

func (a int128) neg() int128 { return int128{^a.lo, ^a.hi}.add(int128{lo: 1}) }

// narrow reports whether a can be the coefficient of a small number.
func (a int128) narrow() bool { return a.hi == int64(a.lo)>>63 && int64(a.lo) != math.MinInt64 }

func (a int128) sign() int { return int(a.hi>>63) | word.OneIf(a != int128{}) }

// withSign negates a if like is negative.
func (a int128) withSign(like int64) int128 {
	mask := like >> 63
	return int128{a.lo ^ uint64(mask), a.hi ^ mask}.add(int128{lo: uint64(mask) & 1})
}

func (a int128) abs() int128 { return a.withSign(a.hi) }

// mul returns a * b, if that is roomy.
func (a int128) mul(b uint64) (int128, bool) {
	m := a.abs()
	carry, lo := bits.Mul64(m.lo, b)
	over, hi := bits.Mul64(uint64(m.hi), b)
	hi, out := bits.Add64(hi, carry, 0)
	return int128{lo, int64(hi)}.withSign(a.hi), over|out == 0 && hi < roomyHigh-1
}

// scaleUp returns a * 10^places, if that is roomy.
func (a int128) scaleUp(places int) (int128, bool) {
	ok := a.roomy()
	for ; places > 0 && ok && a != (int128{}); places -= 19 {
		a, ok = a.mul(pow10[min(places, 19)])
	}
	return a, ok
}

// divide returns the quotient and the remainder of a, which is not negative.
func (a int128) divide(b uint64) (_ int128, left uint64) {
	lo, left := bits.Div64(uint64(a.hi)%b, a.lo, b)
	return int128{lo, int64(uint64(a.hi) / b)}, left
}

// floats returns two that add up to a, to over 100 bits.
func (a int128) floats() (high, low float64) {
	if a.narrow() {
		return splitFloats(int64(a.lo))
	}
	const half = 1<<32 - 1
	m, sign := a.abs(), float64(a.hi>>63|1)
	high, low = addExactly(float64(int64(m.lo>>32))*0x1p32, float64(int64(m.lo&half)))
	high, lost := addExactly(float64(m.hi&half)*0x1p64, high)
	high, lostToo := addExactly(float64(m.hi>>32)*0x1p96, high)
	return sign * high, sign * (low + lost + lostToo)
}

// addExactly returns a + b, and what rounding took from it. a is zero or the larger.
func addExactly(a, b float64) (sum, lost float64) { return a + b, b - (a + b - a) }

func (a int128) big() *big.Int {
	if a.narrow() {
		return big.NewInt(int64(a.lo))
	}
	i := big.NewInt(a.hi)
	return i.Add(i.Lsh(i, 64), new(big.Int).SetUint64(a.lo))
}

// num returns a / 10^scale.
func (a int128) num(scale int) Num {
	switch {
	case a.narrow():
		return small(int64(a.lo), int32(scale))
	case a.roomy():
		return Num{scale: int32(scale), form: formWide, wide: &wide{top: a}}
	}
	return fromBig(a.big(), nil, scale)
}
