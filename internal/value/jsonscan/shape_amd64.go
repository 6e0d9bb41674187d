package jsonscan

import "mrx/internal/base/processor"

var hasWide = processor.HasVectors

// matchWide matches steps from the nth on, 32 bytes at a time, and fills in their
// starts. It returns len(steps) if the line has the shape, or else the first step
// that it cannot vouch for: one that is wrong, or whose text is longer than its
// head, or whose scalar has an escape or an exponent.
//
//go:noescape
func matchWide(line string, steps []step, starts []int, n int) int

// passWide matches one step in each of the given rows of lines. It starts at
// from[row], notes the end in to[row], and returns how many rows it could vouch for.
//
//go:noescape
func passWide(s *step, last bool, lines []string, rows, from, to []int32) int
