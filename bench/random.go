package bench

import "math/bits"

// uint128 is an integer modulo 2^128.
type uint128 struct{ hi, lo uint64 }

// mulAdd returns x*a + c.
func (x uint128) mulAdd(a, c uint128) uint128 {
	hi, lo := bits.Mul64(x.lo, a.lo)
	lo, carry := bits.Add64(lo, c.lo, 0)
	return uint128{hi + x.hi*a.lo + x.lo*a.hi + c.hi + carry, lo}
}

// The linear congruential generator that all the styles draw from.
var (
	multiplier = uint128{0x2360ed051fc65da4, 0x4385df649fccf645}
	increment  = uint128{0x4a696d4772617952, 0x4950202020202001}
)

func (x uint128) next() uint128 { return x.mulAdd(multiplier, increment) }

// randomAt returns the generator's state after n steps from zero, by squaring
// the step.
func randomAt(n uint64) uint128 {
	var x uint128
	for a, c := multiplier, increment; n > 0; n >>= 1 {
		if n&1 != 0 {
			x = x.mulAdd(a, c)
		}
		a, c = a.mulAdd(a, uint128{}), c.mulAdd(a, c)
	}
	return x
}
