//go:build !amd64

package gnusort

func canScanWide(string) bool { return false }

func fieldEndWide(s string, n int, sep separator) int { return sep.fieldEndPortable(s, 0, n) }
