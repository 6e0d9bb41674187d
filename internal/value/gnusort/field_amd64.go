package gnusort

// fieldEndsWide is fieldEnd for two fields, m <= n, and 64 bytes at a time. It reads up to 63 bytes past the end of s.
//
//go:noescape
func fieldEndsWide(s string, m, n int, sep separator) (mth, nth int)
