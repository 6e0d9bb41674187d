package merge

import "mrx/internal/base/processor"

// vectorized says that the assembly can run. Tests turn it off to compare.
var vectorized = processor.HasVectors

// decodeVector goes on from heads[n-1], as decode does, until a record is long
// or near the end of the block. It returns the number of heads that are then filled.
//
//go:noescape
func decodeVector(heads *[lookahead]head, n int, block []byte, run code) int
