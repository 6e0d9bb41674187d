//go:build !amd64

package processor

import "runtime"

// PrefetchAt reads the byte at each offset, so that their cache misses overlap.
func PrefetchAt(data []byte, offsets []uint32) {
	var sum byte
	for _, at := range offsets {
		sum += data[at]
	}
	runtime.KeepAlive(sum)
}
