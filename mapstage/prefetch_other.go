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
