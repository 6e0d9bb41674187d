//go:build !amd64

package mapstage

import "runtime"

// prefetch reads the start and end of each record, so that their cache misses overlap.
func prefetch(data []byte, entries []entry) {
	var sum byte
	for _, e := range entries {
		sum += data[e.at] + data[e.at+e.size-1]
	}
	runtime.KeepAlive(sum)
}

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
