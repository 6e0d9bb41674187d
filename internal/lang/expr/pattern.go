package expr

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mrx/internal/value/column"
)

// pattern is a regular expression, and what is known of its shape. All the
// programs of a plan share it.
type pattern struct {
	// re compiles it at its first use, when the job is known to have the memory.
	re      func() *regexp.Regexp
	literal string // text that every match holds, perhaps none
	plain   bool   // the literal is the whole pattern
	cost    PatternCost
}

// mostGroups is the most that a pattern keeps, as a match takes memory by their square.
const mostGroups = 100

func newPattern(source string) (*pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if tree.MaxCap() > mostGroups {
		source = withoutLaterGroups(tree).String()
		if tree, err = syntax.Parse(source, syntax.Perl); err != nil {
			return nil, err
		}
	}
	p := &pattern{literal: requiredText(tree), cost: costOf(tree)}
	p.plain = p.literal != "" && tree.Op == syntax.OpLiteral
	p.re = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) }) // only parsing can fail
	return p, nil
}

// withoutLaterGroups keeps only the groups that are read: the first, and a resumer's second.
func withoutLaterGroups(tree *syntax.Regexp) *syntax.Regexp {
	for i, sub := range tree.Sub {
		tree.Sub[i] = withoutLaterGroups(sub)
	}
	if tree.Op == syntax.OpCapture && tree.Cap > 2 {
		return tree.Sub[0]
	}
	return tree
}

// newResumer returns a pattern that matches as source does, but after one
// character: to go on in mid-text, ^ and \b have to see the character before.
// It is nil if source has no use for that.
func newResumer(source string) (*pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || !looksBehind(tree) {
		return nil, err
	}
	return newPattern(`(?s:.)(` + tree.String() + `)`)
}

// patterns are the readings of a string constant, each made once.
type patterns struct{ whole, resumer func() (*pattern, error) }

func patternsOf(source string) *patterns {
	return &patterns{
		whole:   sync.OnceValues(func() (*pattern, error) { return newPattern(source) }),
		resumer: sync.OnceValues(func() (*pattern, error) { return newResumer(source) }),
	}
}

// patterns returns the readings of a call's second argument.
func (k call) patterns() *patterns {
	k.quoted(1, "a regular expression")
	return k.args[1].node.patterns
}

// pattern counts a reading of the call's second argument as part of the program.
func (c *compiler) pattern(k call, read func() (*pattern, error)) *pattern {
	p, err := read()
	if err != nil {
		reject(k.Args[1], "%w", err)
	}
	if p != nil && !p.plain {
		c.cost.Compiled += p.cost.Compiled
		c.cost.Matching = max(c.cost.Matching, p.cost.Matching)
	}
	return p
}

// requiredText finds a literal that a match cannot do without. Searching for it
// turns most text away many times faster than the expression would.
func requiredText(tree *syntax.Regexp) string {
	var longest string
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 && !slices.ContainsFunc(tree.Rune, func(r rune) bool { return r == utf8.RuneError || !utf8.ValidRune(r) }) {
			return string(tree.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if text := requiredText(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

func (p *pattern) matches(s string) bool {
	return strings.Contains(s, p.literal) && (p.plain || p.re().MatchString(s))
}

// find returns the first group of the first match, or all of it if the pattern
// has no groups.
func (p *pattern) find(s string) (string, column.Tag) {
	if !strings.Contains(s, p.literal) {
		return "", column.Absent
	}
	if p.plain {
		return p.literal, column.String
	}
	return firstGroup(s, p.re().FindStringSubmatchIndex(s))
}

func firstGroup(s string, match []int) (string, column.Tag) {
	if len(match) > 2 {
		match = match[2:]
	}
	if match == nil || match[0] < 0 {
		return "", column.Absent
	}
	return s[match[0]:match[1]], column.String
}

func buildTilde(c *compiler, k call) *term {
	x, p, want := c.matched(k), c.pattern(k, k.patterns().whole), k.Func == "~"
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.Text
		for _, row := range s.rows {
			out[row] = p.matches(in[row]) == want
		}
	}
	return t
}

func buildMatch(c *compiler, k call) *term {
	x, p := c.matched(k), c.pattern(k, k.patterns().whole)
	t := c.derive(column.Text, &x)
	t.mark = x.mark
	t.run = func(s *selection) {
		out, tags, in := t.texts(), t.tags(), x.Text
		for _, row := range s.rows {
			out[row], tags[row] = p.find(in[row])
		}
	}
	return t
}

func looksBehind(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpBeginLine, syntax.OpBeginText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return true
	}
	return slices.ContainsFunc(tree.Sub, looksBehind)
}

// buildMatches finds one match at a time, as the regexp package's own way to
// find all keeps them all.
func buildMatches(c *compiler, k call) *term {
	x, p := c.matched(k), c.pattern(k, k.patterns().whole)
	resume := c.pattern(k, k.patterns().resumer)
	return c.explode(k, column.Text, x, func(e *explosion, record int32) {
		s := x.Text[record]
		if !strings.Contains(s, p.literal) {
			return
		}
		for at := 0; at < len(s); {
			from := at
			var match []int
			if at == 0 || resume == nil {
				match = p.re().FindStringSubmatchIndex(s[from:])
			} else {
				_, size := utf8.DecodeLastRuneInString(s[:at])
				from -= size
				if match = resume.re().FindStringSubmatchIndex(s[from:]); match != nil {
					match = match[2:]
				}
			}
			if match == nil {
				return
			}
			if at = from + match[1]; match[0] == match[1] {
				_, size := utf8.DecodeRuneInString(s[at:])
				at += size
			} else if text, tag := firstGroup(s[from:], match); tag != column.Absent {
				e.add(text, tag)
			}
		}
	})
}
