//go:build !amd64

package decimal

func widenInt32s([]Num, []byte, uint64) int           { return 0 }
func widenInt64s([]Num, []byte, uint64) int           { return 0 }
func widenDoubles([]Num, []byte, uint64, float64) int { return 0 }
func shortestEights([]Num, []byte) bool               { return false }
