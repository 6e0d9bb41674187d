//go:build !amd64

package merge

// vectorized is never set here, so decodeVector is never called.
var vectorized = false

func decodeVector(_ *[lookahead]head, n int, _ []byte, _ code) int { return n }
