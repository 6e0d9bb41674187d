package word

import "strings"

// ClosingQuote returns the index of the first quote that no backslash
// escapes, or -1.
func ClosingQuote(s string) int {
	for from := 0; ; {
		i := strings.IndexByte(s[from:], '"')
		if i < 0 {
			return -1
		}
		quote := from + i
		slashes := quote
		for slashes > from && s[slashes-1] == '\\' {
			slashes--
		}
		if (quote-slashes)%2 == 0 {
			return quote
		}
		from = quote + 1
	}
}
