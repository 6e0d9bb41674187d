package jsonscan

import (
	"unsafe"

	"mrx/internal/base/processor"
)

var hasWide = processor.HasVectors

// canScanWide reports whether matchWide may be given s. What it reads past the
// end must not lie in another page.
func canScanWide(s string) bool {
	const page = 4096
	last := uintptr(unsafe.Pointer(unsafe.StringData(s))) + uintptr(len(s)) - 1
	return s != "" && last%page < page-overread && hasWide
}

// matchWide matches steps from the nth on, 32 bytes at a time, and fills in their
// starts. It returns len(steps) if the line has the shape, or else the first step
// that it cannot vouch for: one that is wrong, or whose text is longer than its
// head, or whose scalar has an escape or an exponent.
//
//go:noescape
func matchWide(line string, steps []step, starts []int, n int) int
