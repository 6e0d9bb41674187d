package jsonscan

import (
	"iter"

	"mrx/internal/value/column"
)

// nestedPathRoom bounds the bytes of the nested paths that Paths yields, which
// repeat their prefixes and so could far outgrow the line.
const nestedPathRoom = 64 << 10

// Elements yields the values in a JSON array as Pick would give them, and
// nothing if array is not a valid one.
func Elements(array string, arena *column.Arena) iter.Seq2[string, column.Tag] {
	return func(yield func(string, column.Tag) bool) {
		s := array[skipSpace(array, 0):]
		if at(s, 0) != '[' || !Valid(s) {
			return
		}
		for _, value := range children(s) {
			if !yield(decode(value, arena)) {
				return
			}
		}
	}
}

// Paths yields the paths in a valid line, as often as it meets them: its object's
// own keys, for which it also yields true, nested ones, and the first element of each array.
func Paths(line string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		s := line[skipSpace(line, 0):]
		if !Valid(s) {
			return
		}
		w := pathWalker{yield: yield, room: nestedPathRoom}
		if s[0] != '{' {
			w.descend("", s)
			return
		}
		for key, value := range children(s) {
			if !w.visit(string(appendUnescaped(nil, key)), value, true) {
				return
			}
		}
	}
}

// A pathWalker's methods report whether more paths are wanted.
type pathWalker struct {
	yield func(path string, isKey bool) bool
	room  int
}

func (w *pathWalker) visit(path, value string, isKey bool) bool {
	return w.yield(path, isKey) && w.descend(path, value)
}

func (w *pathWalker) descend(path, value string) bool {
	if value[0] != '{' && value[0] != '[' {
		return true
	}
	for key, child := range children(value) {
		if w.room -= len(path) + len(key) + 1; w.room < 0 {
			break
		}
		if value[0] == '[' {
			return w.visit(path+"[0]", child, false)
		}
		if !w.visit(string(appendUnescaped([]byte(path+"."), key)), child, false) {
			return false
		}
	}
	return true
}

// Valid reports whether s is one JSON value.
func Valid(s string) bool {
	var sc scanner
	end := sc.value(s, skipSpace(s, 0), nil, 0)
	return end >= 0 && skipSpace(s, end) == len(s)
}

// children yields the source of the values in a valid array or object, the
// latter with their keys, still escaped.
func children(s string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		var sc scanner
		for i := skipSpace(s, 1); s[i] != ']' && s[i] != '}'; {
			key := ""
			if s[0] == '{' {
				end := skipString(s, i+1)
				key, i = s[i+1:end-1], skipSpace(s, skipSpace(s, end)+1)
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
