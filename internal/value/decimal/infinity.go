package decimal

import (
	"math/big"
	"strings"
)

// An infinity is held as a whole number far beyond any that can be read or
// computed, so it compares like any other. Callers keep it out of arithmetic.
var infinite = new(big.Int).Lsh(big.NewInt(1), infiniteBits-1)

const infiniteBits = 16 * maxPlaces

var infinities = [2]Num{fromBig(infinite, nil, 0), fromBig(infinite, nil, 0).Neg()}

// Infinity returns Inf, or -Inf.
func Infinity(negative bool) Num {
	if negative {
		return infinities[1]
	}
	return infinities[0]
}

// Infinite reports whether n is Inf or -Inf.
func (n Num) Infinite() bool {
	return n.form == formWide && n.wide.coef != nil && n.wide.divisor == nil && n.wide.coef.BitLen() == infiniteBits
}

// ParseInfinity reads Inf, Infinity or ∞, with any sign and letter case. It
// gives a missing number for other text.
func ParseInfinity(s string) Num {
	const longest = len(" \u2212Infinity ")
	if len(s) > longest {
		return Num{}
	}
	word, negative := stripSigns(trimBlanks(s))
	if strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") || word == "∞" {
		return Infinity(negative)
	}
	return Num{}
}

// AnyInfinite reports whether some number is.
func AnyInfinite(nums []Num) bool {
	for i := range nums {
		if nums[i].form == formWide && nums[i].Infinite() {
			return true
		}
	}
	return false
}
