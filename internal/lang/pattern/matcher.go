package pattern

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// A Matcher searches for a Pattern on one goroutine.
type Matcher struct {
	p       *Pattern
	bounds  []int
	dfa     dfa
	nfa     nfa
	waiting []int32 // see testRows
	// vainStops counts the prefilter's stops at no needle in the searched bytes of a batch.
	vainStops, searched int
	unfiltered          int // the rows that are yet to be tested without it
	// choices and budget are the backtracker's.
	choices []choice
	budget  int
}

// Matcher returns a Matcher, which may have learnt from earlier searches. It is
// cheap enough to take one for each batch of texts.
func (p *Pattern) Matcher() *Matcher {
	if m, ok := p.matchers.Get().(*Matcher); ok {
		return m
	}
	return &Matcher{p: p, bounds: make([]int, p.slots), nfa: nfa{prog: p.prog}}
}

// Release hands the Matcher back for reuse.
func (m *Matcher) Release() { m.p.matchers.Put(m) }

// Match reports whether the pattern matches somewhere in s.
func (m *Matcher) Match(s string) bool {
	if m.p.whole != nil {
		return m.p.whole.starts(s)
	}
	if m.p.first == nil {
		return m.test(s, 0)
	}
	hit := m.p.first.index(s, 0)
	return hit >= 0 && m.confirm(s, hit)
}

// confirm is Match for a text in which the first prefilter's first hit is known.
func (m *Matcher) confirm(s string, hit int) bool {
	p := m.p
	if p.exact {
		return true
	}
	from := p.earliest(p.first, s, 0, hit)
	if p.second != nil {
		if hit = p.second.index(s, from); hit < 0 {
			return false
		}
		from = p.earliest(p.second, s, from, hit)
	}
	return m.test(s, from)
}

// earliest returns a place before which no match starts, given the first hit of one of the prefilters from from on.
func (p *Pattern) earliest(f *prefilter, s string, from, hit int) int {
	if f == p.prefix {
		return hit
	}
	return p.reaching(s, from, hit)
}

// reaching returns a place, from from on, before which no match starts that gets as far as s[at].
// One that did would hold a byte that none can.
func (p *Pattern) reaching(s string, from, at int) int {
	if p.taken == nil {
		return from
	}
	for at > from && p.taken[s[at-1]] {
		at--
	}
	return at
}

// NextLine returns the start of the first line of text that may hold a match, or
// len(text) if none does. It passes over the others without finding their ends.
func (p *Pattern) NextLine(text string, newline byte) int {
	if p.first == nil {
		return 0
	}
	hit := p.lineFilter(text).index(text, 0)
	if hit < 0 {
		return len(text)
	}
	return strings.LastIndexByte(text[:hit], newline) + 1
}

// Find returns the bounds of the leftmost match in s and of its groups, as
// regexp's FindStringSubmatchIndex does. They are valid until the next search.
func (m *Matcher) Find(s string) []int {
	m.budget = budgetFor(s)
	if !m.find(s, 0) {
		return nil
	}
	return m.bounds
}

// All yields the bounds of each match in s, as regexp's
// FindAllStringSubmatchIndex gives them. Each is valid until the next.
func (m *Matcher) All(s string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		m.budget = budgetFor(s)
		for at, previous := 0, -1; at <= len(s) && m.find(s, at); {
			end := m.bounds[1]
			// An empty match does not count right after another match.
			if end != previous && !yield(m.bounds) {
				return
			}
			at, previous = end, end
			if end == m.bounds[0] {
				at = afterRune(s, end)
			}
		}
	}
}

// find sets m.bounds to the leftmost match that starts at from or later.
func (m *Matcher) find(s string, from int) bool {
	p := m.p
	if p.anchored && from > 0 {
		return false
	}
	if p.endsText {
		from = p.reaching(s, from, len(s))
	}
	if p.steps != nil {
		if found := m.backtrack(s, from); found || m.budget >= 0 {
			return found
		}
	}
	return (p.inner == nil || p.inner.index(s, from) >= 0) && m.test(s, from) && m.nfa.find(s, from, p.anchored, m.bounds)
}

// afterRune returns the end of the character at s[at], or len(s)+1 at the end of s.
func afterRune(s string, at int) int {
	_, size := utf8.DecodeRuneInString(s[at:])
	return at + max(size, 1)
}
