package simd

// Prefetch asks for the start, middle and end of each text, so that their cache misses overlap.
//
//go:noescape
func Prefetch(texts []string)
