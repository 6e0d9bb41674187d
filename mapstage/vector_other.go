//go:build !amd64

package mapstage

import "runtime"

// prefetchAt reads the byte at each offset, so that their cache misses overlap.
func prefetchAt(data []byte, offsets []uint32) {
	var sum byte
	for _, at := range offsets {
		sum += data[at]
	}
	runtime.KeepAlive(sum)
}

// vectorized is never set here, so the functions below are never called.
var vectorized = false

func hashVector(*hasher, []uint32, []string, []tableKey, []uint32, []int32) int { return 0 }

func matchVector([]uint32, []tableKey, []tableKey, []uint32, []uint32, []int32) int { return 0 }

func scatterVector(*digit, []entry, []entry, []uint32) {}
