//go:build !amd64

package gnusort

func fieldEndsWide(s string, m, n int, sep separator) (mth, nth int) {
	return sep.fieldEnd(s, m), sep.fieldEnd(s, n)
}
