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

// LongText is the most that a Matcher keeps a copy of. A longer text is searched in pieces.
const LongText = 256 << 10

// Matcher finds a query's lines in one text after another. Each term is
// searched for through the whole text, not line by line.
type Matcher struct {
	query Query
	text  []byte
	lower []byte // all of the text, or a piece of a long one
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
	if m.text, m.size = text, len(text); len(m.query) > 0 && m.size <= LongText {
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
		from += bytes.LastIndexByte(m.text[from:nearest], '\n') + 1
	}
	return from
}

func (m *Matcher) place(c, t, from int) int {
	if m.next[c][t] < from {
		m.next[c][t] = m.find(&m.query[c][t], from)
	}
	return m.next[c][t]
}

func (m *Matcher) find(t *Term, from int) int {
	if m.size <= LongText {
		return t.find(m.lower, from)
	}
	for ; from < m.size; from += LongText {
		// A piece has both borders of each match that starts in it.
		start := max(from-1, 0)
		m.lower = words.Lower(m.lower[:0], m.text[start:min(m.size, from+LongText+len(t.Text))])
		if at := start + t.find(m.lower, from-start); at < from+LongText {
			return at
		}
	}
	return m.size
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
// The text must be no longer than LongText.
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
