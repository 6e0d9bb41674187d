package jsonscan

import "strings"

// The functions here follow only the brackets and quotes of a text, which need
// not be valid, nor start where a value does.

const space = " \t\r\n"

// isBare reports whether c can be part of a token without quotes, valid or not.
func isBare(c byte) bool { return strings.IndexByte(`{}[],:"`+space, c) < 0 }

func bareEnd(s string, i int) int {
	for i < len(s) && isBare(s[i]) {
		i++
	}
	return i
}

// quoteEnd passes from inside a string to after it. It returns 0 if s ends
// first, and -1 if the line does.
func quoteEnd(s string, i int) int {
	for ; i < len(s); i++ {
		switch i = plainEnd(s, i); at(s, i) {
		case '"':
			return i + 1
		case '\n':
			return -1
		case '\\':
			i++
		}
	}
	return 0
}

// extent returns the length of the value at s[0]: 0 if s ends first, and -1
// if its brackets or quotes do not pair.
func extent(s string) int {
	closers := make([]byte, 0, 64)
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case c == '{' || c == '[':
			closers, i = append(closers, c+'}'-'{'), i+1
		case c == '"':
			if i = quoteEnd(s, i+1); i <= 0 {
				return i
			}
		case isBare(c):
			if i = bareEnd(s, i); i == len(s) {
				return 0
			}
		case len(closers) == 0:
			return -1
		case c == closers[len(closers)-1]:
			closers, i = closers[:len(closers)-1], i+1
		case c == '}' || c == ']':
			return -1
		default:
			i++
		}
		if len(closers) == 0 {
			return i
		}
	}
	return 0
}

// Guess returns the likeliest start of the first record after s[0], or -1. That
// byte may lie outside a string, inside one, or be the backslash of an escape:
// the reading that makes sense for longest wins.
func (q Sequence) Guess(s string) int {
	if s == "" {
		return -1
	}
	best, furthest := -1, -1
	for _, from := range [...]int{max(1, bareEnd(s, 0)), quoteEnd(s, 1), quoteEnd(s, 2)} {
		if from <= 0 || furthest == len(s) {
			continue
		}
		if start, reached := q.outermost(s, from); reached > furthest {
			best, furthest = start, reached
		}
	}
	return best
}

// outermost reads tokens from i until they make no sense, and says how far that
// was. start is the first value of those that are least deep, which are records
// unless one record spans all of s.
func (q Sequence) outermost(s string, i int) (start, reached int) {
	start, depth := -1, 0
	for i = skipSpace(s, i); i < len(s); i = skipSpace(s, i) {
		switch c := s[i]; c {
		case ',', ':':
			if i++; depth == 0 && (c == ':' || !q.Elements) {
				start = len(s) // these are the parts of a record
			}
		case '}', ']':
			if i = skipSpace(s, i+1); depth > 0 {
				depth--
			} else if q.Elements && c == ']' && (i == len(s) || s[i] == '[') {
				// No array but an outermost one ends so.
				if start < 0 {
					start, _ = nextArray(s, i, Nothing)
				}
				return within(s, start), len(s)
			} else {
				start = -1
			}
		default:
			if depth == 0 && start < 0 {
				start = i
			}
			if c == '{' || c == '[' {
				depth, i = depth+1, i+1
				continue
			}
			end := bareEnd(s, i)
			if c == '"' {
				end = quoteEnd(s, i+1)
			}
			if end == 0 || end == len(s) {
				return within(s, start), len(s)
			} else if end < 0 || s[end] == '"' || isBare(s[end]) {
				return within(s, start), i
			}
			i = end
		}
	}
	return within(s, start), len(s)
}

// within returns i if a record after s[0] can start there, or else -1.
func within(s string, i int) int {
	if i <= 0 || i >= len(s) {
		return -1
	}
	return i
}

// A Gauge finds the end of a valid value that is too long to be seen at once.
type Gauge struct {
	depth           int
	quoted, escaped bool
}

// End takes the next bytes of the value, and returns the index of its last, or -1.
func (g *Gauge) End(data []byte) int {
	for i, c := range data {
		switch {
		case g.escaped:
			g.escaped = false
		case c == '"':
			g.quoted = !g.quoted
		case g.quoted:
			g.escaped = c == '\\'
		case c == '{' || c == '[':
			g.depth++
		case c == '}' || c == ']':
			g.depth--
		}
		if g.depth <= 0 && !g.quoted {
			return i
		}
	}
	return -1
}
