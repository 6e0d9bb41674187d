package gnusort

import (
	"slices"

	"mrx/internal/base/word"
)

// whiteSpace is what C's number parsers pass over.
const whiteSpace = " \t\n\v\f\r"

// isBlank includes the newline, which a line can hold under -z.
func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func upper(c byte) byte {
	if c-'a' < 26 {
		return c - 'a' + 'A'
	}
	return c
}

// hasFoldedPrefix reports whether s starts with an upper-case prefix, in either case.
func hasFoldedPrefix(s, prefix string) bool {
	for i := range len(prefix) {
		if i == len(s) || upper(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func skipBlanks(s string, i int) int {
	for i < len(s) && isBlank(s[i]) {
		i++
	}
	return i
}

func cutDigits(s string) (digits, rest string) {
	n := word.CountDigits(s)
	return s[:n], s[n:]
}

func trimLeadingZeros(s string) string {
	for s != "" && s[0] == '0' {
		s = s[1:]
	}
	return s
}

// A filter gives what each byte becomes under -d, -i and -f, and whether it stays.
type filter [256]struct{ to, kept byte }

// newFilter returns nil if the text is compared as it is.
func newFilter(m modifiers) *filter {
	if !m.dictionary && !m.printable && !m.fold {
		return nil
	}
	f := new(filter)
	for i := range f {
		c := byte(i)
		if m.fold {
			c = upper(c)
		}
		f[i].to = c
		if m.keeps(c) {
			f[i].kept = 1
		}
	}
	return f
}

// keeps applies -d or else -i.
func (m modifiers) keeps(c byte) bool {
	if m.dictionary {
		return word.IsLetter(c) || word.IsDigit(c) || isBlank(c)
	}
	return !m.printable || ' ' <= c && c <= '~'
}

// apply returns the filtered text, in the storage of buffer if it fits.
func (f *filter) apply(buffer []byte, s string) []byte {
	buffer = slices.Grow(buffer[:0], len(s))[:len(s)]
	n := 0
	for i := range len(s) {
		entry := &f[s[i]]
		buffer[n] = entry.to
		n += int(entry.kept)
	}
	return buffer[:n]
}
