package decimal

// Each of these does the first numbers for the function of like name in plain.go, and returns how many.

//go:noescape
func widenInt32s(out []Num, data []byte, tail uint64) int

//go:noescape
func widenInt64s(out []Num, data []byte, tail uint64) int

//go:noescape
func widenDoubles(out []Num, data []byte, tail uint64, power float64) int
