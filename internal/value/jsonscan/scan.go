package jsonscan

import (
	"errors"
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 300

const columnsFix = "name the columns with mrx run --map, which can feed a sort or a join"

var errTooDeep = fmt.Errorf("JSON nested more than %d deep", MaxDepth)

// A scanner validates any line, and notes where the values of nodes lie.
type scanner struct {
	closed *node // an object that may have only keys that are wanted
	visits uint64
	key    []byte // room to unescape a key
	err    error  // why the scan failed, unless for its syntax
}

func (sc *scanner) scan(s string, root *node) error {
	sc.err = nil
	i := sc.value(s, skipSpace(s, 0), root, 0)
	if i >= 0 {
		if i = skipSpace(s, i); i < len(s) {
			i = ^i
		} else if root == sc.closed && s[root.start] != '{' {
			return notAnObject(s)
		} else {
			return nil
		}
	}
	switch {
	case sc.err != nil:
		return sc.err
	case ^i >= len(s):
		return errors.New("invalid JSON: the line ends before its value does: " + hint.Value(s) + "; --format json reads values that span lines")
	}
	return fmt.Errorf("invalid JSON at byte %d: %s", ^i+1, hint.Value(s[^i:]))
}

// scanFirst reads the value at s[0], and returns as Picker.pickFirst does.
func (sc *scanner) scanFirst(s string, root *node) (int, error) {
	sc.err = nil
	switch end := sc.value(s, 0, root, 0); {
	case end < 0:
		return end, sc.err
	case isBare(s[0]) && end < bareEnd(s, 0):
		return ^end, nil
	case root == sc.closed && s[0] != '{':
		return ^0, notAnObject(s[:end])
	default:
		return end, nil
	}
}

func notAnObject(value string) error {
	return fmt.Errorf("%s is not an object, so it has no columns; %s", hint.Value(value), columnsFix)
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

// object is the hot loop for lines of no known shape. Short keys, strings and
// whole numbers, with no space in front of their punctuation, take no calls.
func (sc *scanner) object(s string, i int, n *node, depth int) int {
	if i = skipSpace(s, i); at(s, i) == '}' {
		return i + 1
	}
	for {
		if at(s, i) != '"' {
			return ^i
		}
		start := i + 1
		if i = start; i+16 <= len(s) {
			i += firstOfTwo(specials(load(s, i)), specials(load(s, i+8)))
		}
		key := s[start:i]
		if strings.HasPrefix(s[i:], `":`) {
			i += 2
		} else if key, i = sc.unusualKey(s, start, i); i < 0 {
			return i
		}
		i = skipSpace(s, i)

		var member *node
		if n != nil {
			if member = n.member(key); n == sc.closed && (member == nil || !member.wanted) {
				sc.err = fmt.Errorf("the key %s is not among the columns, which the first records gave; %s", hint.Value(key), columnsFix)
				return ^start
			}
		}
		switch c := at(s, i); {
		case member != nil || i+17 > len(s):
			i = sc.value(s, i, member, depth)
		case c == '"':
			if i += 1 + firstOfTwo(specials(load(s, i+1)), specials(load(s, i+9))); at(s, i) == '"' {
				i++
			} else {
				i = skipString(s, i)
			}
		case c-'1' < 9:
			if end := i + firstOfTwo(nonDigits(load(s, i)), nonDigits(load(s, i+8))); s[end] == ',' || s[end] == '}' {
				i = end
			} else {
				i = skipNumber(s, i)
			}
		default:
			i = sc.value(s, i, nil, depth)
		}
		if i < 0 {
			return i
		}

		if at(s, i) != ',' {
			if i = skipSpace(s, i); at(s, i) == '}' {
				return i + 1
			} else if at(s, i) != ',' {
				return ^i
			}
		}
		i = skipSpace(s, i+1)
	}
}

// unusualKey reads the rest of a key that is plain from start to i, and its colon.
func (sc *scanner) unusualKey(s string, start, i int) (key string, end int) {
	if i = plainEnd(s, i); at(s, i) == '"' {
		key, i = s[start:i], i+1
	} else if i = skipString(s, i); i < 0 {
		return "", i
	} else {
		sc.key = appendUnescaped(sc.key[:0], s[start:i-1])
		key = word.String(sc.key)
	}
	if i = skipSpace(s, i); at(s, i) != ':' {
		return "", ^i
	}
	return key, i + 1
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
