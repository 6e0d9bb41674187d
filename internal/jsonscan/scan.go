package jsonscan

import (
	"errors"
	"fmt"

	"mrx/internal/hint"
	"mrx/internal/word"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 300

var errTooDeep = fmt.Errorf("JSON nested more than %d deep", MaxDepth)

// A scanner validates any line, and notes where the values of nodes lie.
type scanner struct {
	closed *node // an object that may have no keys but its members
	visits uint64
	key    []byte // room to unescape a key
	err    error  // why the scan failed, unless for its syntax
}

func (sc *scanner) scan(s string, root *node) error {
	sc.err = nil
	i := sc.value(s, skipSpace(s, 0), root, 0)
	if i >= 0 {
		if i = skipSpace(s, i); i == len(s) {
			return nil
		}
		i = ^i
	}
	switch {
	case sc.err != nil:
		return sc.err
	case ^i >= len(s):
		return errors.New("invalid JSON: the line ends before its value does: " + hint.Value(s))
	}
	return fmt.Errorf("invalid JSON at byte %d: %s", ^i+1, hint.Value(s[^i:]))
}

// value reads the value at i, whose node is nil if nothing in it is wanted.
func (sc *scanner) value(s string, i int, n *node, depth int) int {
	if n != nil {
		sc.visits++
		n.start, n.visit = i, sc.visits
	}
	switch c := at(s, i); {
	case c != '{' && c != '[':
		i = skipScalar(s, i)
	case depth == MaxDepth:
		sc.err = errTooDeep
		return ^i
	case c == '{':
		i = sc.object(s, i+1, n, depth+1)
	default:
		i = sc.array(s, i+1, n, depth+1)
	}
	if n != nil {
		n.end = i
	}
	return i
}

func (sc *scanner) object(s string, i int, n *node, depth int) int {
	if i = skipSpace(s, i); at(s, i) == '}' {
		return i + 1
	}
	for {
		if at(s, i) != '"' {
			return ^i
		}
		start := i + 1
		i = plainEnd(s, start)
		key := s[start:i]
		if at(s, i) == '"' {
			i++
		} else if i = skipString(s, i); i < 0 {
			return i
		} else if n != nil {
			sc.key = appendUnescaped(sc.key[:0], s[start:i-1])
			key = word.String(sc.key)
		}
		if i = skipSpace(s, i); at(s, i) != ':' {
			return ^i
		}
		var member *node
		if n != nil {
			if member = n.member(key); member == nil && n == sc.closed {
				sc.err = fmt.Errorf("the key %s is not among the columns; name the columns with --map, or use --to jsonl", hint.Value(key))
				return ^start
			}
		}
		if i = sc.value(s, skipSpace(s, i+1), member, depth); i < 0 {
			return i
		}
		switch i = skipSpace(s, i); at(s, i) {
		case ',':
			i = skipSpace(s, i+1)
		case '}':
			return i + 1
		default:
			return ^i
		}
	}
}

func (sc *scanner) array(s string, i int, n *node, depth int) int {
	if i = skipSpace(s, i); at(s, i) == ']' {
		return i + 1
	}
	for index := 0; ; index++ {
		var element *node
		if n != nil && n.elements != nil {
			element = n.elements[index]
		}
		if i = sc.value(s, i, element, depth); i < 0 {
			return i
		}
		switch i = skipSpace(s, i); at(s, i) {
		case ',':
			i = skipSpace(s, i+1)
		case ']':
			return i + 1
		default:
			return ^i
		}
	}
}
