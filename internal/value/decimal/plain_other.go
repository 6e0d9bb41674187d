//go:build !amd64

package decimal

func leadingInt32s([]Num, []byte, int) int { return 0 }

func leadingInt64s([]Num, []byte, int) int { return 0 }

func leadingDoubles([]Num, []byte, int, float64) int { return 0 }
