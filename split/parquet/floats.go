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

// sureFloat bounds the decimals of 6 digits. Each is the only one so short that rounds to its float.
const sureFloat = 1e6

func (f *floats) decode(out []decimal.Num, data []byte, bits int) {
	misses := 0
	for i := 0; i < len(out); i++ {
		switch bits {
		case 64:
			// Measurements and results of arithmetic have all their digits.
			misses++
			if misses > 4+i/16 {
				decimal.FromLongDoubles(out[i:], data[8*i:])
				return
			}
			i += decimal.FromDoubles(out[i:], data[8*i:], f.scale)
			if i < len(out) {
				out[i] = f.shortest(math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])), 64)
			}
		case 32:
			out[i] = f.single(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
		default:
			out[i] = f.shortest(shortestHalf(binary.LittleEndian.Uint16(data[2*i:])), 64)
		}
	}
}

func (f *floats) single(x float32) decimal.Num {
	power := math.Pow10(f.scale)
	if coef := math.RoundToEven(float64(x) * power); math.Abs(coef) < sureFloat && float32(coef/power) == x {
		return decimal.New(int64(coef), f.scale)
	}
	return f.shortest(float64(x), 32)
}

// shortest searches for the decimal, and learns its scale.
func (f *floats) shortest(x float64, bits int) decimal.Num {
	n := decimal.FromFloat(x, bits)
	if _, scale, ok := n.Small(); ok && scale <= 8 {
		f.scale = scale
	}
	return n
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
