package agg

import (
	"math"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const boundSize = 16

// bound is the least or greatest value of a group.
type bound struct {
	coef int64  // negated for min, so that the greater is always the better
	form int32  // empty, boxed, dated, or one more than the scale of coef
	box  uint32 // one more than the index of the group's box, once it has one
}

const (
	empty = 0
	boxed = -1
	dated = -2 // boxed, and a date whose microseconds are in coef too
)

// A coefficient within limit can be multiplied by factor.
var rescale = [16]struct{ factor, limit int64 }{
	{1, 9e18}, {1e1, 9e17}, {1e2, 9e16}, {1e3, 9e15}, {1e4, 9e14}, {1e5, 9e13}, {1e6, 9e12}, {1e7, 9e11},
	{1e8, 9e10}, {1e9, 9e9}, {1e10, 9e8}, {1e11, 9e7}, {1e12, 9e6}, {1e13, 9e5}, {1e14, 9e4}, {1e15, 9e3},
}

// raiseRun takes values until one needs offer, and returns how many it took.
func raiseRun(bounds []bound, groups []uint32, values []decimal.Num, sign int64) int {
	values = values[:len(groups)]
	for i := raiseAtOneScale(bounds, groups, values, sign); i < len(groups); i++ {
		coef, scale, ok := values[i].Small()
		if ok && scale <= 8 && bounds[groups[i]].raise(coef*sign, scale) {
			continue
		}
		if n := raiseLong(bounds, groups[i:], values[i:], sign); n > 0 {
			i += n - 1
		} else if !ok || !bounds[groups[i]].raise(coef*sign, scale) {
			return i
		}
	}
	return len(groups)
}

// raiseAtOneScale is raiseRun for as long as each value has the scale of its bound, as those of a
// typed column do. Where scales vary that branch cannot be predicted, so it stops at the first other.
//
//go:noinline
func raiseAtOneScale(bounds []bound, groups []uint32, values []decimal.Num, sign int64) int {
	values = values[:len(groups)]
	for i, group := range groups {
		b := &bounds[group]
		coef, scale, ok := values[i].Small()
		if !ok || int(b.form) != scale+1 {
			return i
		}
		// This is rare, and a store for each row would make later loads wait.
		if coef*sign > b.coef {
			b.coef = coef * sign
		}
	}
	return len(groups)
}

// worseDates counts the leading values that are dates, and no better than those of their groups.
//
//go:noinline
func worseDates(bounds []bound, groups []uint32, values []decimal.Num, tags []column.Tag, sign int64) int {
	values, tags = values[:len(groups)], tags[:len(groups)]
	for i, group := range groups {
		b := &bounds[group]
		if tags[i] != column.String || b.form != dated {
			return i
		}
		if at, ok := microseconds(values[i]); !ok || at*sign > b.coef {
			return i
		}
	}
	return len(groups)
}

// microseconds returns the time of a date, unless it is finer. The years up to 9999 fit.
func microseconds(seconds decimal.Num) (_ int64, ok bool) {
	coef, scale, ok := seconds.Small()
	return coef * rescale[(6-scale)&15].factor, ok && scale <= 6
}

// raise takes a number that can be brought to b's scale, and reports whether it could.
func (b *bound) raise(coef int64, scale int) bool {
	if b.form == empty {
		b.coef, b.form = coef, int32(scale+1)
	}
	places := uint(int(b.form) - 1 - scale)
	if places >= uint(len(rescale)) || max(coef, -coef) > rescale[places].limit {
		return false
	}
	b.coef = max(b.coef, coef*rescale[places].factor)
	return true
}

// raiseLong is raiseRun for as long as values are missing, have the scale of their bounds, or lie
// so far below them that floats can tell. Doubles mix scales, and seldom fit at one.
//
//go:noinline
func raiseLong(bounds []bound, groups []uint32, values []decimal.Num, sign int64) int {
	values = values[:len(groups)]
	for i, group := range groups {
		b := &bounds[group]
		coef, scale, ok := values[i].Small()
		if own := uint(b.form - 1); ok && own|uint(scale) < uint(len(tenths)) {
			best := float64(b.coef) * tenths[own%32]
			if float64(coef*sign)*tenths[scale%32] < best-math.Abs(best)*1e-12 {
				continue
			}
			if own == uint(scale) {
				b.coef = max(b.coef, coef*sign)
				continue
			}
		}
		if !values[i].Missing() {
			return i
		}
	}
	return len(groups)
}

var tenths = func() (powers [32]float64) {
	for i := range powers {
		powers[i] = math.Pow10(-i)
	}
	return powers
}()
