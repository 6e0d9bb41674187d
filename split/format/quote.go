package format

import (
	"strings"

	"mrx/internal/value/column"
)

// Escape is the byte that may stand before a quote inside a quoted cell, and
// before itself, or 0 if there is none. A doubled quote is one quote in any case.
type Escape byte

// Closing returns the index of the quote that closes a cell whose inside goes
// on at text[at], or -1.
func (e Escape) Closing(text string, at int) int {
	for {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		quote := at + i
		switch {
		case e != 0 && e.endsOpen(text[at:quote]):
			at = quote + 1
		case quote+1 == len(text) || text[quote+1] != '"':
			return quote
		default:
			at = quote + 2
		}
	}
}

// endsOpen reports whether s ends with an escape that is not itself escaped.
func (e Escape) endsOpen(s string) bool {
	n := len(s)
	for n > 0 && s[n-1] == byte(e) {
		n--
	}
	return (len(s)-n)%2 == 1
}

// first returns the index of the first escape in text that escapes something, or -1.
func (e Escape) first(text string) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], byte(e))
		if at += i; i < 0 || at+1 == len(text) {
			return -1
		}
		if e.covers(text[at+1]) {
			return at
		}
	}
}

func (e Escape) covers(c byte) bool { return c == '"' || c == byte(e) }

// AppendValue appends what the inside of a quoted cell stands for.
func (e Escape) AppendValue(dst []byte, inside string) []byte {
	for i := 0; i < len(inside); i++ {
		if c := inside[i]; i+1 < len(inside) && (c == '"' || e != 0 && c == byte(e) && e.covers(inside[i+1])) {
			i++
		}
		dst = append(dst, inside[i])
	}
	return dst
}

// value returns a cell's text as the job sees it.
func (e Escape) value(c cell, arena *column.Arena) string {
	switch {
	case !c.quoted:
		return c.text
	case e != 0 && e.first(c.text) >= 0:
		return arena.Keep(e.AppendValue(arena.Tail(len(c.text)), c.text))
	}
	return undouble(c.text, arena)
}

// appendQuoted appends a value as a quoted cell.
func (e Escape) appendQuoted(dst []byte, value string) []byte {
	dst = append(dst, '"')
	for i := range len(value) {
		switch c := value[i]; {
		case e != 0 && e.covers(c):
			dst = append(dst, byte(e))
		case c == '"':
			dst = append(dst, '"')
		}
		dst = append(dst, value[i])
	}
	return append(dst, '"')
}

// undouble turns each pair of quotes in s into one.
func undouble(s string, arena *column.Arena) string {
	i := strings.IndexByte(s, '"')
	if i < 0 {
		return s
	}
	out := arena.Tail(len(s))
	for ; i >= 0; i = strings.IndexByte(s, '"') {
		out, s = append(out, s[:i+1]...), s[i+2:]
	}
	return arena.Keep(append(out, s...))
}
