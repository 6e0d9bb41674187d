package decimal

import "mrx/internal/base/processor"

// Each of these does the first numbers for the function of like name, and returns how many.

func leadingInt32s(out []Num, data []byte, scale int) int {
	if !processor.HasVectors {
		return 0
	}
	return widenInt32s(out, data, smallTail(scale))
}

func leadingInt64s(out []Num, data []byte, scale int) int {
	if !processor.HasVectors {
		return 0
	}
	return widenInt64s(out, data, smallTail(scale))
}

func leadingDoubles(out []Num, data []byte, scale int, power float64) int {
	if !processor.HasVectors {
		return 0
	}
	return widenDoubles(out, data, smallTail(scale), power)
}

// smallTail is the word of a Num that follows its coefficient.
func smallTail(scale int) uint64 { return uint64(scale) | formSmall<<32 }

//go:noescape
func widenInt32s(out []Num, data []byte, tail uint64) int

//go:noescape
func widenInt64s(out []Num, data []byte, tail uint64) int

//go:noescape
func widenDoubles(out []Num, data []byte, tail uint64, power float64) int
