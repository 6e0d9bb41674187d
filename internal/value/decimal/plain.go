package decimal

import (
	"encoding/binary"
	"math"
)

// FromInt32s fills out with the little-endian coefficients in data. The scale is not negative.
func FromInt32s(out []Num, data []byte, scale int) {
	for i := range out {
		out[i].setSmall(int64(int32(binary.LittleEndian.Uint32(data[4*i:4*i+4:4*i+4]))), int32(scale))
	}
}

// FromInt64s is FromInt32s for coefficients of 64 bits.
func FromInt64s(out []Num, data []byte, scale int) {
	for i := range out {
		if coef := int64(binary.LittleEndian.Uint64(data[8*i : 8*i+8 : 8*i+8])); coef == math.MinInt64 {
			out[i] = New(coef, scale)
		} else {
			out[i].setSmall(coef, int32(scale))
		}
	}
}

// setSmall stores no pointer unless it has to, which keeps the write barrier out of a loop's usual path.
func (n *Num) setSmall(coef int64, scale int32) {
	n.coef, n.scale, n.form = coef, scale, formSmall
	if n.wide != nil {
		n.wide = nil
	}
}
