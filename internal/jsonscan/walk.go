package jsonscan

import (
	"iter"

	"mrx/internal/column"
	"mrx/internal/word"
)

// nestedPathRoom bounds the bytes of the nested paths that Keys lists, which
// repeat their prefixes and so could far outgrow the line.
const nestedPathRoom = 64 << 10

// Elements yields the values in a JSON array as Pick would give them, and
// nothing if array is not a valid one.
func Elements(array string, arena *column.Arena) iter.Seq2[string, column.Tag] {
	return func(yield func(string, column.Tag) bool) {
		s := array[skipSpace(array, 0):]
		if at(s, 0) != '[' || !valid(s) {
			return
		}
		for _, value := range children(s) {
			if !yield(decode(value, arena)) {
				return
			}
		}
	}
}

// Keys lists, each once and in the order met, the keys of the object that is
// line, and the paths in it: those keys, nested ones, and the first element of
// each array. It reports whether line is valid JSON.
func Keys(line []byte) (top, paths []string, ok bool) {
	s := word.String(line)
	s = s[skipSpace(s, 0):]
	if !valid(s) {
		return nil, nil, false
	}
	l := pathLister{seen: map[string]bool{}, room: nestedPathRoom}
	if s[0] != '{' {
		l.descend("", s)
		return nil, l.paths, true
	}
	isTop := map[string]bool{}
	for escaped, value := range children(s) {
		key := string(appendUnescaped(nil, escaped))
		if !isTop[key] {
			isTop[key], top = true, append(top, key)
		}
		l.add(key, value)
	}
	return top, l.paths, true
}

type pathLister struct {
	paths []string
	seen  map[string]bool
	room  int
}

func (l *pathLister) add(path, value string) {
	if !l.seen[path] {
		l.seen[path], l.paths = true, append(l.paths, path)
	}
	l.descend(path, value)
}

func (l *pathLister) descend(path, value string) {
	if value[0] != '{' && value[0] != '[' {
		return
	}
	for key, child := range children(value) {
		if l.room -= len(path) + len(key) + 1; l.room < 0 {
			return
		}
		if value[0] == '[' {
			l.add(path+"[0]", child)
			return
		}
		l.add(string(appendUnescaped([]byte(path+"."), key)), child)
	}
}

func valid(s string) bool {
	var sc scanner
	end := sc.value(s, 0, nil, 0)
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
