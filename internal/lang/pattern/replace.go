package pattern

import (
	"fmt"
	"strconv"
	"strings"

	"mrx/internal/base/hint"
)

// A Template is what Replace puts in the place of each match.
type Template []piece

// A piece is some text, and then the first of its groups that has a part in the
// match: the branches of a pattern may repeat a name.
type piece struct {
	text   string
	groups []int
}

// Template reads a replacement, in which $1 or ${1} is a group, $0 the whole match,
// $name or ${name} a named group, and $$ a dollar sign. Any other $ stands for
// itself. Unlike in the regexp package, $1x is group 1 and an x.
func (p *Pattern) Template(with string) (t Template, _ error) {
	for {
		text, rest, found := strings.Cut(with, "$")
		if !found {
			return append(t, piece{text: text}), nil
		}
		name, after, braced := cutReference(rest)
		groups := p.Groups(name)
		number, err := strconv.Atoi(name)
		if err == nil && number >= 0 && number < len(p.names) {
			groups = []int{number}
		}
		switch {
		case groups != nil:
			t, with = append(t, piece{text, groups}), after
		case braced || err == nil:
			return nil, fmt.Errorf("%s names no group of the regular expression; write $$ for a dollar sign", hint.Value("$"+rest[:len(rest)-len(after)]))
		default:
			t, with = append(t, piece{text: with[:len(text)+1]}), strings.TrimPrefix(rest, "$")
		}
	}
}

// cutReference splits what follows a $ into a group's number or name, and the rest.
func cutReference(s string) (name, rest string, braced bool) {
	if name, rest, closed := strings.Cut(s, "}"); closed && s[0] == '{' {
		return name[1:], rest, true
	}
	const digits = "0123456789"
	if rest = strings.TrimLeft(s, digits); rest == s {
		rest = strings.TrimLeft(s, digits+"_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
	}
	return s[:len(s)-len(rest)], rest, false
}

// Groups returns the numbers of the groups that have a name.
func (p *Pattern) Groups(name string) (groups []int) {
	for group, own := range p.names {
		if own == name && name != "" {
			groups = append(groups, group)
		}
	}
	return groups
}

// Group returns the bounds of the first of the groups that has a part in a match,
// or -1 if none has or match is nil.
func Group(match, groups []int) (from, to int) {
	for _, group := range groups {
		if match != nil && match[2*group] >= 0 {
			return match[2*group], match[2*group+1]
		}
	}
	return -1, -1
}

// Replace appends s to dst, with each match replaced, for a pattern that captures
// AllGroups. It returns the size of that text, of which it appends no more than room bytes.
func (m *Matcher) Replace(dst []byte, s string, t Template, room int) (_ []byte, size int) {
	add := func(text string) {
		size += len(text)
		if text != "" && size <= room {
			dst = append(dst, text...)
		}
	}
	copied := 0
	for match := range m.All(s) {
		add(s[copied:match[0]])
		for _, piece := range t {
			add(piece.text)
			if from, to := Group(match, piece.groups); from >= 0 {
				add(s[from:to])
			}
		}
		copied = match[1]
	}
	add(s[copied:])
	return dst, size
}
