package decimal

import (
	"encoding/binary"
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
func MulRows(out, left, right []Num, rows []int32) int {
	done := mulNarrowRows(out, left, right, rows)
	// Products of doubles mostly need 128 bits, and get their room several at a time.
	var room []wide
	for ; done < len(rows); done++ {
		a, b := &left[rows[done]], &right[rows[done]]
		product, scale := product128(a.coef, b.coef), a.scale+b.scale
		switch {
		case a.Missing() || b.Missing():
			out[rows[done]] = Num{}
		case a.form != formSmall || b.form != formSmall || scale >= MaxDigits || !product.roomy():
			return done
		case product.narrow():
			out[rows[done]] = small(int64(product.lo), scale)
		default:
			if len(room) == 0 {
				room = make([]wide, min(10, len(rows)-done))
			}
			room[0].top = product
			out[rows[done]], room = Num{scale: scale, form: formWide, wide: &room[0]}, room[1:]
		}
	}
	return done
}

//go:noinline
func mulNarrowRows(out, left, right []Num, rows []int32) int {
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
func QuoRows(out, left, right []Num, rows []int32) (done int) {
	var some quotients
	for taken := len(some.rows); taken == len(some.rows); done += taken {
		taken = some.divide(out, left, right, rows[done:min(len(rows), done+len(some.rows))])
		FromLongDoubles(some.settled[:some.n], some.doubles[:])
		for i, row := range some.rows[:some.n] {
			out[row] = some.settled[i]
		}
	}
	return done
}

// quotients holds n of them as doubles, which become decimals together.
type quotients struct {
	n       int
	rows    [64]int32
	doubles [64 * 8]byte
	settled [64]Num
}

// divide writes the quotients that are plain at once, and holds the others.
func (q *quotients) divide(out, left, right []Num, rows []int32) int {
	left, right, q.n = left[:len(out)], right[:len(out)], 0
	for i, row := range rows {
		a, b := &left[row], &right[row]
		if a.Missing() || b.Sign() == 0 {
			out[row] = Num{}
			continue
		}
		up, down := uint(max(b.scale-a.scale, 0)), uint(max(a.scale-b.scale, 0))
		if a.form != formSmall || b.form != formSmall || up|down > 4*exactPowers {
			return i
		}
		var f float64
		// A float64 holds terms below 1e15 exactly.
		if up|down <= 7 && magnitude(a.coef) < pow10[15-up] && magnitude(b.coef) < pow10[15-down] {
			x := a.coef * int64(pow10[up])
			if whole := int64(float64(x) / float64(b.coef)); whole*b.coef == x {
				out[row] = small(whole, int32(down))
				continue
			}
			f = float64(x) / float64(b.coef*int64(pow10[down]))
		} else {
			x, xLow := splitFloats(a.coef)
			y, yLow := splitFloats(b.coef)
			x, xLow = scaleFloats(x, xLow, int(up))
			y, yLow = scaleFloats(y, yLow, int(down))
			var sure bool
			if f, sure = nearest(divideFloats(x, xLow, y, yLow)); !sure {
				return i
			}
		}
		binary.LittleEndian.PutUint64(q.doubles[8*q.n:], math.Float64bits(f))
		q.rows[q.n] = row
		q.n++
	}
	return len(rows)
}
