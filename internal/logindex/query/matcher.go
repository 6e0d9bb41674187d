package query

import (
	"bytes"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/lang/pattern"
	"mrx/internal/logindex/words"
)

// PieceSize is the most that a Matcher keeps a copy of. A longer text is searched in pieces.
const PieceSize = 256 << 10

// Matcher finds a query's lines in one text after another, on one goroutine.
// Terms are searched for through the whole text, not line by line.
type Matcher struct {
	query   Query
	pattern *pattern.Matcher
	clauses [][]condition
	text    []byte
	// lower is the text, or a piece of one long line, in lower case if some clause needs that.
	lower, buffer []byte
	needsLower    bool
	// matched says that the pattern has matched a line of the record.
	matched bool
}

type condition struct {
	Condition
	next []int // where each finder last found a term
	seen bool  // a line of the record has a term
}

// NewMatcher returns a Matcher for q.
func NewMatcher(q Query) *Matcher {
	m := &Matcher{query: q}
	if q.Pattern != nil {
		m.pattern = q.Pattern.Matcher()
	}
	for _, clause := range q.Clauses {
		conditions := make([]condition, len(clause))
		for i, c := range clause {
			conditions[i] = condition{Condition: c, next: make([]int, len(c.finders))}
			m.needsLower = m.needsLower || c.NeedsLower()
		}
		m.clauses = append(m.clauses, conditions)
	}
	return m
}

// Lines visits the matching lines of a text of whole lines, with their numbers from 0.
func (m *Matcher) Lines(text []byte, visit func(number int, line []byte)) {
	lf := []byte{'\n'}
	for number := 0; len(text) > 0; {
		size := bytes.LastIndexByte(text[:min(len(text), PieceSize)], '\n') + 1
		if size == 0 {
			size = bytes.IndexByte(text, '\n') + 1
		}
		m.reset(text[:size])
		for end := 0; end < size; {
			start := m.skip(end)
			if start > end {
				number += bytes.Count(text[end:start], lf)
			}
			if start == size {
				break
			}
			end = start + bytes.IndexByte(text[start:], '\n') + 1
			if m.meetsClauses(start, end) && m.meetsPattern(text[start:end]) {
				visit(number, text[start:end])
			}
			number++
		}
		text = text[size:]
	}
}

// Matches reports whether one line, with its LF, matches.
func (m *Matcher) Matches(line []byte) bool {
	m.reset(line)
	return m.meetsClauses(0, len(line)) && m.meetsPattern(line)
}

func (m *Matcher) load(text []byte) {
	m.lower = text
	if m.needsLower {
		m.buffer = words.Lower(m.buffer[:0], text)
		m.lower = m.buffer
	}
}

func (m *Matcher) reset(text []byte) {
	m.text = text
	if len(m.clauses) > 0 && len(text) <= PieceSize {
		m.load(text)
	}
	for _, clause := range m.clauses {
		for _, c := range clause {
			for i := range c.next {
				c.next[i] = -1
			}
		}
	}
}

// skip returns the start of the first line that may match, at or after the line
// that starts at from, or the text's length.
func (m *Matcher) skip(from int) int {
	for _, clause := range m.clauses {
		if len(clause) > 1 || clause[0].Not {
			continue
		}
		at := m.place(&clause[0], from)
		if at == len(m.text) {
			return at
		}
		from += bytes.LastIndexByte(m.text[from:at], '\n') + 1
	}
	if m.pattern != nil && len(m.clauses) == 0 {
		from += m.query.Pattern.NextLine(word.String(m.text[from:]), '\n')
	}
	return from
}

// place returns where the first term of a condition stands, at or after from.
func (m *Matcher) place(c *condition, from int) int {
	nearest := len(m.text)
	for i, f := range c.finders {
		if c.next[i] < from {
			c.next[i] = m.find(f, c.longest, from)
		}
		nearest = min(nearest, c.next[i])
	}
	return nearest
}

func (m *Matcher) find(f finder, longest, from int) int {
	size := len(m.text)
	if size <= PieceSize {
		at, _ := f.find(m.lower, from)
		return at
	}
	for ; from < size; from += PieceSize {
		// A piece has both borders of each match that starts in it.
		start := max(from-1, 0)
		m.load(m.text[start:min(size, from+PieceSize+longest)])
		if at, _ := f.find(m.lower, from-start); start+at < from+PieceSize {
			return start + at
		}
	}
	return size
}

// meetsClauses tests the line from start to end. Lines must be asked for in order.
func (m *Matcher) meetsClauses(start, end int) bool {
	for _, clause := range m.clauses {
		met := false
		for i := 0; i < len(clause) && !met; i++ {
			met = m.place(&clause[i], start) < end != clause[i].Not
		}
		if !met {
			return false
		}
	}
	return true
}

var crlf = []byte("\r\n")

// meetsPattern tries a line that ends in CRLF with and without the CR, so that both `x$` and `\r$` work.
func (m *Matcher) meetsPattern(line []byte) bool {
	text := word.String(line)
	return m.pattern == nil || m.pattern.Match(text[:len(text)-1]) || bytes.HasSuffix(line, crlf) && m.pattern.Match(text[:len(text)-2])
}

// StartRecord begins a test of several lines together.
func (m *Matcher) StartRecord() {
	m.matched = false
	for _, clause := range m.clauses {
		for i := range clause {
			clause[i].seen = false
		}
	}
}

// AddToRecord takes the next line of the record.
func (m *Matcher) AddToRecord(line []byte) {
	m.reset(line)
	m.matched = m.matched || m.meetsPattern(line)
	for _, clause := range m.clauses {
		for i := range clause {
			clause[i].seen = clause[i].seen || m.place(&clause[i], 0) < len(line)
		}
	}
}

// RecordMatches reports whether the record matches. Its words may stand in different lines.
func (m *Matcher) RecordMatches() bool {
	for _, clause := range m.clauses {
		if !slices.ContainsFunc(clause, func(c condition) bool { return c.seen != c.Not }) {
			return false
		}
	}
	return m.matched
}

// Mark sets marks[i] for each byte of a line, without its end, that is part of
// a word with a wanted term or of a match of the pattern. The line is at most PieceSize long.
func (m *Matcher) Mark(marks []bool, line []byte) {
	clear(marks)
	mark := func(start, end int) {
		for i := start; i < end; i++ {
			marks[i] = true
		}
	}
	m.load(line)
	for _, clause := range m.clauses {
		if c := clause[0]; !c.Not {
			c.Each(m.lower, func(start, end int) int {
				if words.IsPart(line[end-1]) {
					end = words.End(line, end)
				}
				next := start + 1
				for start > 0 && words.IsPart(line[start]) && words.IsPart(line[start-1]) {
					start--
				}
				mark(start, end)
				return max(next, end-1)
			})
		}
	}
	if m.pattern != nil {
		for match := range m.pattern.All(word.String(line)) {
			mark(match[0], match[1])
		}
	}
}
