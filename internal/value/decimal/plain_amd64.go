package decimal

// Each of these does the first numbers for the function of like name in plain.go, and returns how many.

//go:noescape
func widenInt32s(out []Num, data []byte, tail uint64) int

//go:noescape
func widenInt64s(out []Num, data []byte, tail uint64) int

//go:noescape
func widenDoubles(out []Num, data []byte, tail uint64, power float64) int

// shortestEights is shortestUsual with AVX-512, for doubles from about 5e-7 to 4e15. Others
// become missing, and it reports whether there were none. out holds no pointers.
//
//go:noescape
func shortestEights(out []Num, data []byte) (all bool)
