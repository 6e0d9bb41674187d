package decimal

import (
	"math"
	"math/bits"
)

// These loops compute the given rows of columns of one length, up to the first that
// needs the general code, and return how many they have done. They call nothing, so
// their variables stay in registers.

// AddRows sets out to left + sign*right, where sign is 1 or -1.
//
//go:noinline
func AddRows(out, left, right []Num, rows []int32, sign int64) int {
	left, right = left[:len(out)], right[:len(out)]
	for i, row := range rows {
		a, b := &left[row], &right[row]
		x, y, scale := a.coef, b.coef*sign, a.scale
		if a.form != formSmall || b.form != formSmall {
			return i
		}
		if places := scale - b.scale; places != 0 {
			up, down := uint(max(-places, 0)), uint(max(places, 0))
			if up > 18 || down > 18 || magnitude(x) > scalable[up] || magnitude(y) > scalable[down] {
				return i
			}
			x, y, scale = x*int64(pow10[up]), y*int64(pow10[down]), max(scale, b.scale)
		}
		sum := x + y
		if (sum^x)&(sum^y) < 0 || sum == math.MinInt64 {
			return i
		}
		out[row] = small(sum, scale)
	}
	return len(rows)
}

// MulRows sets out to left * right.
//
//go:noinline
func MulRows(out, left, right []Num, rows []int32) int {
	left, right = left[:len(out)], right[:len(out)]
	for i, row := range rows {
		a, b := &left[row], &right[row]
		high, low := bits.Mul64(magnitude(a.coef), magnitude(b.coef))
		if a.form != formSmall || b.form != formSmall || high|low>>63 != 0 || a.scale+b.scale >= MaxDigits {
			return i
		}
		out[row] = small(a.coef*b.coef, a.scale+b.scale)
	}
	return len(rows)
}
