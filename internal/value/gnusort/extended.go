package gnusort

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"strings"
)

// An extended is the magnitude of an x86 long double. That format decides which
// numbers tie under -g on every platform, so that all of them give one answer.
type extended struct {
	exponent uint16 // biased; 0 for the subnormal numbers
	mantissa uint64
}

const (
	exponentBias     = 16383
	infiniteExponent = 1<<15 - 1
	// decimalRange is a power of ten beyond every finite long double, and whose
	// inverse rounds to zero.
	decimalRange = 5000
	// decidingDigits is more than the significant digits of any number half way
	// between two long doubles. Of later digits it only matters that there are some.
	decidingDigits = 12000
	// The most digits, and the highest power of five, that fit a word.
	wordDigits, wordFives = 19, 27
)

var infinity = extended{infiniteExponent, 1 << 63}

// round gives the nearest extended to (high·2^64 + low)·2^power, ties to even.
// The top bit of high is set, and low is odd if anything was left out below it.
func round(high, low uint64, power int) extended {
	exponent := power + 127 + exponentBias
	if exponent < 1 {
		for range min(1-exponent, 128) {
			high, low = high>>1, high<<63|low>>1|low&1
		}
		exponent = 1
	}
	if low > 1<<63 || low == 1<<63 && high&1 == 1 {
		if high++; high == 0 {
			high, exponent = 1<<63, exponent+1
		}
	}
	switch {
	case exponent >= infiniteExponent:
		return infinity
	case high < 1<<63:
		return extended{0, high}
	}
	return extended{uint16(exponent), high}
}

// fromDecimal rounds whole.fraction·10^power.
func fromDecimal(whole, fraction string, power int) extended {
	short := power - len(fraction)
	if len(whole)+len(fraction) <= wordDigits && -wordFives <= short && short <= wordFives {
		return fromWord(accumulate(accumulate(0, whole), fraction), short)
	}
	digits, place := significant(whole, fraction)
	power += place
	switch size := power + len(digits); {
	case digits == "" || size < -decimalRange:
		return extended{}
	case size > decimalRange:
		return infinity
	}
	numerator, _ := new(big.Int).SetString(digits, 10)
	denominator := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(max(power, -power))), nil)
	if power > 0 {
		numerator.Mul(numerator, denominator)
		denominator.SetInt64(1)
	}
	return fromRatio(numerator, denominator, power)
}

// fromHex rounds whole.fraction·2^power.
func fromHex(whole, fraction string, power int) extended {
	digits, place := significant(whole, fraction)
	if digits == "" {
		return extended{}
	}
	numerator, _ := new(big.Int).SetString(digits, 16)
	return fromRatio(numerator, big.NewInt(1), power+4*place)
}

// significant returns the digits that decide the rounding, and the place of the
// last of them, the units' being 0.
func significant(whole, fraction string) (digits string, place int) {
	all := trimLeadingZeros(whole + fraction)
	if digits = strings.TrimRight(all, "0"); len(digits) > decidingDigits {
		digits = digits[:decidingDigits] + "1"
	}
	return digits, len(all) - len(digits) - len(fraction)
}

func accumulate(n uint64, digits string) uint64 {
	for i := range len(digits) {
		n = n*10 + uint64(digits[i]-'0')
	}
	return n
}

// fromWord rounds n·10^power, for a power of five that fits a word.
func fromWord(n uint64, power int) extended {
	if n == 0 {
		return extended{}
	}
	fives := uint64(1)
	for range max(power, -power) {
		fives *= 5
	}
	nShift, fivesShift := bits.LeadingZeros64(n), bits.LeadingZeros64(fives)
	n, fives = n<<nShift, fives<<fivesShift
	if power >= 0 {
		high, low := bits.Mul64(n, fives)
		if high < 1<<63 {
			high, low, power = high<<1|low>>63, low<<1, power-1
		}
		return round(high, low, power-nShift-fivesShift)
	}
	var below uint64
	if n >= fives {
		n, below, power = n>>1, n<<63, power+1
	}
	high, remainder := bits.Div64(n, below, fives)
	low, remainder := bits.Div64(remainder, 0, fives)
	return round(high, low|min(remainder, 1), power-nShift+fivesShift-128)
}

// fromRatio rounds numerator/denominator·2^power, and uses up its arguments.
func fromRatio(numerator, denominator *big.Int, power int) extended {
	// The quotient gets 127 or 128 bits.
	shift := 127 + denominator.BitLen() - numerator.BitLen()
	numerator.Lsh(numerator, uint(max(shift, 0)))
	denominator.Lsh(denominator, uint(max(-shift, 0)))
	quotient, remainder := numerator.QuoRem(numerator, denominator, new(big.Int))
	if quotient.BitLen() < 128 {
		quotient.Lsh(quotient, 1)
		shift++
	}
	words := quotient.FillBytes(make([]byte, 16))
	low := binary.BigEndian.Uint64(words[8:]) | uint64(remainder.Sign())
	return round(binary.BigEndian.Uint64(words), low, power-shift)
}
