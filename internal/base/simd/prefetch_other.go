//go:build !amd64

package simd

import "runtime"

// Prefetch reads the start and end of each text, so that their cache misses overlap.
func Prefetch(texts []string) {
	var sum byte
	for _, text := range texts {
		if text != "" {
			sum += text[0] + text[len(text)-1]
		}
	}
	runtime.KeepAlive(sum)
}
