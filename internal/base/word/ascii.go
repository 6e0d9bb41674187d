package word

import "unsafe"

// SurelyASCII reports whether all the texts are ASCII. It may also look at some
// bytes after each, though never in another page, and so deny it wrongly.
//
//go:nocheckptr
//go:norace
func SurelyASCII(texts []string) bool {
	var all uint64
	for _, s := range texts {
		if p := unsafe.Pointer(unsafe.StringData(s)); uint(len(s)-1) < 16 && uintptr(p)%smallestPage <= smallestPage-16 {
			all |= (*[2]uint64)(p)[0] | (*[2]uint64)(p)[1]
		} else if !IsASCII(s) {
			return false
		}
	}
	return all&Highs == 0
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// CountDigits is the number of digits that s starts with.
func CountDigits(s string) int {
	n := 0
	for n < len(s) && IsDigit(s[n]) {
		n++
	}
	return n
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// IsSpace reports whether c is a blank, a tab or a line end: the white space of JSON.
func IsSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n') }
