package gnusort

import (
	"unsafe"

	"mrx/internal/base/processor"
)

// canScanWide reports whether fieldEndsWide may be given s. It reads up to 63
// bytes past the end, which must not lie in another page.
func canScanWide(s string) bool {
	const page = 4096
	last := uintptr(unsafe.Pointer(unsafe.StringData(s))) + uintptr(len(s)) - 1
	return s != "" && last%page < page-63 && processor.HasVectors
}

// fieldEndsWide is fieldEnd for two fields, m <= n, and 64 bytes at a time.
//
//go:noescape
func fieldEndsWide(s string, m, n int, sep separator) (mth, nth int)
