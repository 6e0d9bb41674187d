package pattern

import (
	"iter"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A class is a set of characters, as ascending pairs of a first and a last.
type class []rune

var (
	anyChar      = class{0, unicode.MaxRune}
	anyCharNotNL = class{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
)

// classOf returns the class of an expression that is one character, and whether it is one.
func classOf(tree *syntax.Regexp) (class, bool) {
	switch tree.Op {
	case syntax.OpAnyChar:
		return anyChar, true
	case syntax.OpAnyCharNotNL:
		return anyCharNotNL, true
	case syntax.OpCharClass:
		return tree.Rune, true
	case syntax.OpLiteral:
		if len(tree.Rune) == 1 {
			return classOfRune(tree.Rune[0], tree.Flags), true
		}
	}
	return nil, false
}

// classOfRune returns r and, if the flags fold case, its other cases.
func classOfRune(r rune, flags syntax.Flags) class {
	c := class{r, r}
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			c = append(c, other, other)
		}
		slices.Sort(c)
	}
	return c
}

func (c class) has(r rune) bool {
	i, found := slices.BinarySearch(c, r)
	return found || i%2 == 1
}

// split returns the class's ASCII characters, and the ranges that reach beyond ASCII.
func (c class) split() (ascii byteSet, wide class) {
	for i := 0; i < len(c); i += 2 {
		for r := c[i]; r <= min(c[i+1], utf8.RuneSelf-1); r++ {
			ascii.add(byte(r))
		}
		if c[i+1] >= utf8.RuneSelf {
			return ascii, c[i:]
		}
	}
	return ascii, nil
}

// hasOneSpelling reports whether r matches just its UTF-8 encoding. The
// replacement character also matches any byte that is not UTF-8.
func hasOneSpelling(r rune) bool { return r != utf8.RuneError && utf8.ValidRune(r) }

type byteSet [4]uint64

var (
	allBytes  = byteSet{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}
	highBytes = byteSet{0, 0, 1<<64 - 1, 1<<64 - 1}
)

func (s *byteSet) add(b byte)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) addAll(t byteSet) {
	for i := range s {
		s[i] |= t[i]
	}
}

func (s *byteSet) overlaps(t byteSet) bool { return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3] != 0 }

// table is the set in the form that is quickest to ask.
func (s byteSet) table() (t [256]bool) {
	for b := range s.all() {
		t[b] = true
	}
	return t
}

func (s *byteSet) all() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(byte(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
