package parquet

import (
	"encoding/binary"
	"math"
	"strconv"

	"mrx/internal/value/decimal"
)

// floats turns each float into the shortest decimal that gives it back.
type floats struct {
	// scale is the digits after the point that are tried first. Most columns hold
	// prices or readings with a few, and that saves the search for the shortest.
	scale int
}

// A decimal of at most 15 digits is the only one so short that rounds to its
// double, and likewise one of 6 digits for a float.
const (
	sureDouble = 1e15
	sureFloat  = 1e6
)

func (f *floats) decode(out []decimal.Num, data []byte, bits int) {
	power, precision := math.Pow10(f.scale), 64
	if bits == 32 {
		precision = 32
	}
	for i := range out {
		var x, coef float64
		var sure bool
		switch bits {
		case 64:
			x = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
			coef = math.RoundToEven(x * power)
			sure = math.Abs(coef) < sureDouble && coef/power == x
		case 32:
			x = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
			coef = math.RoundToEven(x * power)
			sure = math.Abs(coef) < sureFloat && float64(float32(coef/power)) == x
		default:
			x = shortestHalf(binary.LittleEndian.Uint16(data[2*i:]))
		}
		if sure {
			out[i] = decimal.New(int64(coef), f.scale)
			continue
		}
		out[i] = decimal.FromFloat(x, precision)
		if _, scale, ok := out[i].Small(); ok && scale <= 8 {
			f.scale, power = scale, math.Pow10(scale)
		}
	}
}

// shortestHalf returns the shortest decimal that rounds to a float of 16 bits, as a double.
func shortestHalf(half uint16) float64 {
	sign, size := 1-2*float64(half>>15), half&0x7fff
	const infinite = 0x7c00
	switch {
	case size > infinite:
		return math.NaN()
	case size == infinite:
		return sign * math.Inf(1)
	case size == 0:
		return 0
	}
	x := halfValue(size)
	low, high := (halfValue(size-1)+x)/2, (halfValue(size+1)+x)/2
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64)
		// A tie rounds to the even one.
		if low < short && short < high || size%2 == 0 && (short == low || short == high) {
			return sign * short
		}
	}
}

func halfValue(size uint16) float64 {
	exponent, fraction := int(size>>10), float64(size&0x3ff)
	if exponent == 0 {
		return math.Ldexp(fraction, -24)
	}
	return math.Ldexp(1024+fraction, exponent-25)
}
