package mapstage

import "golang.org/x/sys/cpu"

// vectorized says that the assembly below can run. Tests turn it off to compare.
var vectorized = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// prefetchAt asks for the bytes at each offset.
//
//go:noescape
func prefetchAt(data []byte, offsets []uint32)

// hashVector hashes the short keys that it can load in one piece, asks for their
// slots, and lists the others.
//
//go:noescape
func hashVector(h *hasher, slots []uint32, keys []string, probes []tableKey, homes []uint32, others []int32) int

// matchVector is match with its cache misses overlapped.
//
//go:noescape
func matchVector(slots []uint32, known, probes []tableKey, homes, groups []uint32, unsolved []int32) int

//go:noescape
func scatterVector(d *digit, to, from []entry, ends []uint32)
