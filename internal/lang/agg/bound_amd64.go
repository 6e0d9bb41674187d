package agg

import "mrx/internal/value/decimal"

// raiseFours is raiseAtOneScale for four values at a time, all of the given scale. It may stop sooner.
// values is as long as groups.
//
//go:noescape
func raiseFours(bounds []bound, groups []uint32, values []decimal.Num, sign int64, scale int) int
