package decimal

import (
	"math"
	"math/big"
	"math/bits"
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

// scaleUp returns a * 10^places, if that is roomy.
func (a int128) scaleUp(places int) (int128, bool) {
	negative := a.hi < 0
	if negative {
		a = a.neg()
	}
	for places > 0 && a != (int128{}) {
		step := min(places, 18)
		carry, lo := bits.Mul64(a.lo, pow10[step])
		over, hi := bits.Mul64(uint64(a.hi), pow10[step])
		if over != 0 || hi >= roomyHigh {
			return int128{}, false
		}
		a, places = int128{lo, int64(hi + carry)}, places-step
	}
	if negative {
		a = a.neg()
	}
	return a, a.roomy()
}

// num returns a / 10^scale.
func (a int128) num(scale int) Num {
	if a.narrow() {
		return small(int64(a.lo), int32(scale))
	}
	coef := big.NewInt(a.hi)
	return fromBig(coef.Add(coef.Lsh(coef, 64), new(big.Int).SetUint64(a.lo)), nil, scale)
}
