//go:build !amd64

package agg

import "mrx/internal/value/decimal"

func raiseFours([]bound, []uint32, []decimal.Num, int64, int) int { return 0 }
