package decimal

import (
	"encoding/binary"
	"math"
)

// FromInt32s fills out with the little-endian coefficients in data. The scale is not negative.
func FromInt32s(out []Num, data []byte, scale int) {
	for i := leadingInt32s(out, data[:4*len(out)], scale); i < len(out); i++ {
		out[i].setSmall(int64(int32(binary.LittleEndian.Uint32(data[4*i:4*i+4:4*i+4]))), int32(scale))
	}
}

// FromInt64s is FromInt32s for coefficients of 64 bits.
func FromInt64s(out []Num, data []byte, scale int) {
	for i := leadingInt64s(out, data[:8*len(out)], scale); i < len(out); i++ {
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
	for i := leadingDoubles(out, data[:8*len(out)], scale, power); i < len(out); i++ {
		x := math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		coef := math.RoundToEven(x * power)
		if coef/power != x || math.Abs(coef) >= sureDouble {
			return i
		}
		out[i].setSmall(int64(coef), int32(scale))
	}
	return len(out)
}

// setSmall stores no pointer unless it has to, which keeps the write barrier out of a loop's usual path.
func (n *Num) setSmall(coef int64, scale int32) {
	n.coef, n.scale, n.form = coef, scale, formSmall
	if n.wide != nil {
		n.wide = nil
	}
}
