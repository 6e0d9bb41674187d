package decimal

import (
	"encoding/binary"
	"math"

	"mrx/internal/base/processor"
)

// FromInt32s fills out with the little-endian coefficients in data. The scale is not negative.
func FromInt32s(out []Num, data []byte, scale int) {
	i := 0
	if processor.HasVectors {
		i = widenInt32s(out, data[:4*len(out)], smallTail(scale))
	}
	for ; i < len(out); i++ {
		out[i].setSmall(int64(int32(binary.LittleEndian.Uint32(data[4*i:4*i+4:4*i+4]))), int32(scale))
	}
}

// FromInt64s is FromInt32s for coefficients of 64 bits.
func FromInt64s(out []Num, data []byte, scale int) {
	i := 0
	if processor.HasVectors {
		i = widenInt64s(out, data[:8*len(out)], smallTail(scale))
	}
	for ; i < len(out); i++ {
		if coef := int64(binary.LittleEndian.Uint64(data[8*i : 8*i+8 : 8*i+8])); coef == math.MinInt64 {
			out[i] = New(coef, scale)
		} else {
			out[i].setSmall(coef, int32(scale))
		}
	}
}

// sureDouble bounds the decimals of 15 digits. Each is the only one so short that rounds to its double.
const sureDouble = 1e15

// FromDoubles fills out with the little-endian doubles in data, for as long as each is surely a
// decimal with scale digits after the point, which is at most 22. It returns their number.
func FromDoubles(out []Num, data []byte, scale int) int {
	power := math.Pow10(scale)
	i := 0
	if processor.HasVectors {
		i = widenDoubles(out, data[:8*len(out)], smallTail(scale), power)
	}
	for ; i < len(out); i++ {
		x := math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		coef := math.RoundToEven(x * power)
		if coef/power != x || math.Abs(coef) >= sureDouble {
			return i
		}
		out[i].setSmall(int64(coef), int32(scale))
	}
	return len(out)
}

// smallTail is the word of a Num that follows its coefficient.
func smallTail(scale int) uint64 { return uint64(scale) | formSmall<<32 }

// setSmall stores no pointer unless it has to, which keeps the write barrier out of a loop's usual path.
func (n *Num) setSmall(coef int64, scale int32) {
	n.coef, n.scale, n.form = coef, scale, formSmall
	if n.wide != nil {
		n.wide = nil
	}
}

// FromLongDoubles fills out with what FromFloat gives for the little-endian doubles in data.
func FromLongDoubles(out []Num, data []byte) {
	clear(out)
	i := 0
	if eights := len(out) &^ 7; processor.HasCompress && eights > 0 && shortestEights(out[:eights], data[:8*eights]) {
		i = eights
	}
	for ; i < len(out); i++ {
		if out[i].Missing() {
			out[i] = fromFloat(math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])))
		}
	}
}
