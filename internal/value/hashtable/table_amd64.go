package hashtable

// hashVector hashes the short keys that it can load in one piece, asks for their
// slots, and lists the others. It takes a multiple of four.
//
//go:noescape
func hashVector(h *hasher, slots []uint32, keys []string, probes []tableKey, homes []uint32, others []int32) int

// matchVector is match with its cache misses overlapped.
//
//go:noescape
func matchVector(shift uint64, slots []uint32, known, probes []tableKey, homes, groups []uint32, unsolved []int32) int
