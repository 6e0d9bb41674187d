package query

import (
	"bytes"

	"mrx/internal/logindex/words"
)

// find returns where the term next stands in text at or after from, or len(text).
func (t *Term) find(text []byte, from int) int {
	for ; ; from++ {
		n := bytes.Index(text[from:], t.Text)
		if n < 0 {
			return len(text)
		}
		from += n
		end := from + len(t.Text)
		if (from == 0 || !words.IsPart(text[from-1])) && (t.Prefix || end == len(text) || !words.IsPart(text[end])) {
			return from
		}
	}
}

// Matcher finds a query's lines in one text after another. Each term is
// searched for through the whole text, not line by line.
type Matcher struct {
	query Query
	lower []byte
	size  int
	next  [][]int // where each term was last found
}

// NewMatcher returns a Matcher for one goroutine.
func NewMatcher(q Query) *Matcher {
	m := &Matcher{query: q}
	for _, clause := range q {
		m.next = append(m.next, make([]int, len(clause)))
	}
	return m
}

// Reset starts on a text of whole lines.
func (m *Matcher) Reset(text []byte) {
	if m.size = len(text); len(m.query) > 0 {
		m.lower = words.Lower(m.lower[:0], text)
	}
	for _, places := range m.next {
		for i := range places {
			places[i] = -1
		}
	}
}

// Skip returns the start of the first line that may match, at or after the line
// that starts at from, or the text's length.
func (m *Matcher) Skip(from int) int {
	for c, clause := range m.query {
		nearest := m.size
		for t := range clause {
			if clause[t].Not {
				nearest = from
				break
			}
			nearest = min(nearest, m.place(c, t, from))
		}
		if nearest == m.size {
			return nearest
		}
		from += bytes.LastIndexByte(m.lower[from:nearest], '\n') + 1
	}
	return from
}

func (m *Matcher) place(c, t, from int) int {
	if m.next[c][t] < from {
		m.next[c][t] = m.query[c][t].find(m.lower, from)
	}
	return m.next[c][t]
}

// Matches reports whether the line from start to end does. Lines must be asked for in order.
func (m *Matcher) Matches(start, end int) bool {
	for c, clause := range m.query {
		met := false
		for t := 0; t < len(clause) && !met; t++ {
			met = m.place(c, t, start) < end != clause[t].Not
		}
		if !met {
			return false
		}
	}
	return true
}

// Mark sets marks[i] for each byte of the line at start that is part of a wanted term.
func (m *Matcher) Mark(marks []bool, start int) {
	clear(marks)
	for _, clause := range m.query {
		for _, term := range clause {
			if term.Not {
				continue
			}
			line := m.lower[start : start+len(marks)]
			for at := term.find(line, 0); at < len(line); at = term.find(line, at+1) {
				end := at + len(term.Text)
				for term.Prefix && end < len(line) && words.IsPart(line[end]) {
					end++
				}
				for i := at; i < end; i++ {
					marks[i] = true
				}
			}
		}
	}
}
