//go:build !amd64

package simd

// vectorized is never set here, so the functions below are never called.
var vectorized, compressing bool

func fieldVector([]Span, []string, int, *Blanks) {}

func concatVector([]byte, int, int, [][]string, int, []uint32) int { return 0 }

func probeVector(*Prober, []int, string, int, int) (n, at int) { return 0, 0 }

func writeRowsVector(*rowCursor, []byte, []Column, int) {}

func cellsVector([]string, string, []uint32, int) {}
