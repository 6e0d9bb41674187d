package jsonscan

import (
	"iter"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

const (
	// longestHinted bounds the values that Paths looks into, since each level reads all that is inside it.
	longestHinted = 8 << 10
	// nestedPathRoom bounds the bytes of the nested paths that Paths yields, which
	// repeat their prefixes and so could far outgrow the line.
	nestedPathRoom = 64 << 10
)

// Valid reports whether s is one JSON value. fastjson.Validate cannot stand in:
// it has no limit of depth, and lets a control character pass before an escape.
func Valid(s string) bool {
	s = s[skipSpace(s, 0):]
	n, _ := ValidPrefix(s)
	return n > 0 && skipSpace(s, n) == len(s)
}

// Compact returns a valid value without the white space between its tokens.
func Compact(value string, arena *column.Arena) string {
	if !mayHoldSpace(value) {
		return value
	}
	return arena.Keep(AppendCompact(arena.Tail(len(value)), value))
}

// mayHoldSpace is four searches, which are faster than one for any of four bytes.
func mayHoldSpace(s string) bool {
	for i := range len(space) {
		if strings.IndexByte(s, space[i]) >= 0 {
			return true
		}
	}
	return false
}

// AppendCompact appends what Compact returns for a value that starts at value[0].
// Strings and numbers keep their spelling.
func AppendCompact(dst []byte, value string) []byte {
	if !isNested(value) || !mayHoldSpace(value) {
		return append(dst, value...)
	}
	from := 0
	for i := 0; i < len(value); {
		switch c := value[i]; {
		case c == '"':
			i = skipString(value, i+1)
		case word.IsSpace(c):
			dst = append(dst, value[from:i]...)
			i = skipSpace(value, i)
			from = i
		default:
			i++
		}
	}
	return append(dst, value[from:]...)
}

func isNested(value string) bool { return value[0] == '{' || value[0] == '[' }

// Elements yields the values in a JSON array as Pick would give them, and
// nothing if array is not a valid one.
func Elements(array string, arena *column.Arena) iter.Seq2[string, column.Tag] {
	return func(yield func(string, column.Tag) bool) {
		s := array[skipSpace(array, 0):]
		if at(s, 0) != '[' || !Valid(s) {
			return
		}
		for _, value := range children(s) {
			if !yield(Decode(value, arena)) {
				return
			}
		}
	}
}

// Paths yields the paths in a valid line, as often as it meets them: its object's
// own keys, for which it also yields true, and as hints those in their short
// values, with the first element of each array.
func Paths(line string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		s := line[skipSpace(line, 0):]
		if !Valid(s) {
			return
		}
		room := nestedPathRoom
		// inside reports whether yield wants more.
		var inside func(path, value string) bool
		inside = func(path, value string) bool {
			if !isNested(value) || len(value) > longestHinted {
				return true
			}
			for key, child := range children(value) {
				inner := path + "[0]"
				if key != "" {
					inner = path + "." + unquote(key)
				}
				room -= len(inner)
				if room >= 0 && (!yield(inner, false) || !inside(inner, child)) {
					return false
				}
				if room < 0 || key == "" {
					break
				}
			}
			return true
		}
		if s[0] != '{' {
			inside("", s)
			return
		}
		for quoted, value := range children(s) {
			if key := unquote(quoted); !yield(key, true) || !inside(key, value) {
				return
			}
		}
	}
}

func unquote(s string) string { return string(appendUnescaped(nil, s[1:len(s)-1])) }

// children yields the source of the values in a valid array or object, the
// latter with that of their keys.
func children(s string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		var sc scanner
		for i := skipSpace(s, 1); s[i] != ']' && s[i] != '}'; {
			key := ""
			if s[0] == '{' {
				end := skipString(s, i+1)
				key, i = s[i:end], skipSpace(s, skipSpace(s, end)+1)
			}
			end := sc.value(s, i, nil, 0)
			if !yield(key, s[i:end]) {
				return
			}
			if i = skipSpace(s, end); s[i] == ',' {
				i = skipSpace(s, i+1)
			}
		}
	}
}
