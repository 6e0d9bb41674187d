package decimal

import (
	"math"
	"math/bits"
)

// These loops compute the given rows of columns of one length, up to the first that
// needs the general code, and return how many they have done. They call little, so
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

// QuoRows sets out to left / right, settled.
func QuoRows(out, left, right []Num, rows []int32) int {
	left, right = left[:len(out)], right[:len(out)]
	for i, row := range rows {
		a, b := &left[row], &right[row]
		if a.form != formSmall || b.form != formSmall || b.coef == 0 {
			return i
		}
		up, down := uint(max(b.scale-a.scale, 0)), uint(max(a.scale-b.scale, 0))
		x, y := magnitude(a.coef), magnitude(b.coef)
		var f float64
		// A float64 holds terms below 1e15 exactly.
		if up|down <= 7 && x < pow10[15-up] && y < pow10[15-down] {
			x *= pow10[up]
			if whole := uint64(float64(int64(x)) / float64(int64(y))); whole*y == x {
				out[row] = small(withSign(whole, a.coef^b.coef), int32(down))
				continue
			}
			f = float64(int64(x)) / float64(int64(y*pow10[down]))
		} else if nearest, sure := nearestFloat(int128{lo: x}, int128{lo: y}, int(a.scale-b.scale)); sure {
			f = nearest
		}
		n, ok := shortestUsual(f)
		if !ok {
			return i
		}
		out[row] = small(withSign(uint64(n.coef), a.coef^b.coef), n.scale)
	}
	return len(rows)
}
