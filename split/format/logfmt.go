package format

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// LogfmtKeys yields the keys of a line in order; a word without "=" is a key with no value.
func LogfmtKeys(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var p pair
		for rest := line; p.next(&rest); {
			if p.key != "" && !yield(p.key) {
				return
			}
		}
	}
}

// IsLogfmt reports whether a line is nothing but key=value pairs, and has one at least.
func IsLogfmt(line string) bool {
	var p pair
	for p.next(&line) {
		if !p.assigned || p.unclosed || p.key == "" || strings.Contains(p.key, `"`) {
			return false
		}
	}
	return p.assigned
}

// pair is one key=value of a logfmt line.
type pair struct {
	key, value string // the value without its quotes, but still escaped
	assigned   bool   // the key is followed by "="
	quoted     bool
	unclosed   bool
}

// next takes the first pair off the front of a line, if it has one.
func (p *pair) next(line *string) bool {
	s, i := *line, 0
	for i < len(s) && isBlank(s[i]) {
		i++
	}
	if i == len(s) {
		return false
	}
	from := i
	for i < len(s) && s[i] != '=' && (s[i] > ' ' || !isBlank(s[i])) {
		i++
	}
	*p = pair{key: s[from:i], assigned: i < len(s) && s[i] == '='}
	if !p.assigned {
		*line = s[i:]
		return true
	}
	s = s[i+1:]
	if p.quoted = strings.HasPrefix(s, `"`); p.quoted {
		if end := escapedQuoteEnd(s[1:]); end >= 0 {
			p.value, *line = s[1:1+end], s[2+end:]
		} else {
			p.value, p.unclosed, *line = s[1:], true, ""
		}
		return true
	}
	for i = 0; i < len(s) && (s[i] > ' ' || !isBlank(s[i])); {
		i++
	}
	p.value, *line = s[:i], s[i:]
	return true
}

// text returns the value unescaped. A backslash that starts no known escape stays.
func (p *pair) text(arena *column.Arena) string {
	s := p.value
	if !p.quoted || strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := arena.Tail(len(s))
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			return arena.Keep(append(out, s...))
		}
		out, s = append(out, s[:i]...), s[i:]
		r, _, tail, err := strconv.UnquoteChar(s, '"')
		if err != nil || strings.IndexByte(`"\nrtu`, s[1]) < 0 {
			out, s = append(out, '\\'), s[1:]
			continue
		}
		out, s = utf8.AppendRune(out, r), tail
	}
}

// logfmtFields fills the named columns of logfmt lines. Of a key that a line
// repeats, the last value counts.
type logfmtFields struct {
	keys     []logfmtKey
	complete bool
}

type logfmtKey struct {
	name   string
	front  uint64 // of name, to tell most keys apart without a call
	column int
	found  bool // in the current line
}

func newLogfmtFields(request Request) *logfmtFields {
	l := &logfmtFields{complete: request.Complete}
	for _, i := range columnsOfKind(request.Fields, column.Name) {
		name := request.Fields[i].Name
		l.keys = append(l.keys, logfmtKey{name: name, front: word.Load(name), column: i})
	}
	return l
}

func (l *logfmtFields) fill(lines []string, batch *column.Batch, arena *column.Arena) {
	for row, line := range lines {
		if err := l.fillRow(line, row, batch, arena); err != nil {
			addFault(batch, row, err)
		}
		for i := range l.keys {
			key := &l.keys[i]
			if !key.found {
				setAbsent(&batch.Columns[key.column], row)
			}
			key.found = false
		}
	}
}

func (l *logfmtFields) fillRow(line string, row int, batch *column.Batch, arena *column.Arena) error {
	var p pair
	for p.next(&line) {
		if p.unclosed {
			return fmt.Errorf("the quote before %s is never closed; close it", hint.Value(p.value))
		}
		front, wanted := word.Load(p.key), false
		for i := range l.keys {
			if key := &l.keys[i]; key.front == front && key.name == p.key {
				batch.Columns[key.column].Text[row] = p.text(arena)
				key.found, wanted = true, true
			}
		}
		if l.complete && !wanted {
			return fmt.Errorf("the key %s is not in the first records, so it has no column; "+columnsFix, hint.Value(p.key))
		}
	}
	return nil
}
