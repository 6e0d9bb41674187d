// Package logfmt cuts a line into key=value pairs.
package logfmt

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// Pair is one key=value of a logfmt line.
type Pair struct {
	Key, Raw string // Raw is the value without its quotes, but still escaped
	Assigned bool   // the key is followed by "="
	quoted   bool
	Unclosed bool
}

// Next takes the first pair off the front of a line, if it has one.
func (p *Pair) Next(line *string) bool {
	s, i := *line, 0
	for i < len(s) && word.IsSpace(s[i]) {
		i++
	}
	if i == len(s) {
		return false
	}
	from := i
	for i < len(s) && s[i] != '=' && !word.IsSpace(s[i]) {
		i++
	}
	*p = Pair{Key: s[from:i], Assigned: i < len(s) && s[i] == '='}
	if !p.Assigned {
		*line = s[i:]
		return true
	}
	s = s[i+1:]
	p.quoted = strings.HasPrefix(s, `"`)
	if p.quoted {
		if end := word.ClosingQuote(s[1:]); end >= 0 {
			p.Raw, *line = s[1:1+end], s[2+end:]
		} else {
			p.Raw, p.Unclosed, *line = s[1:], true, ""
		}
		return true
	}
	for i = 0; i < len(s) && !word.IsSpace(s[i]); {
		i++
	}
	p.Raw, *line = s[:i], s[i:]
	return true
}

// Err explains a pair that is Unclosed.
func (p *Pair) Err() error {
	return fmt.Errorf("the quote before %s is never closed; close it", hint.Value(p.Raw))
}

// Text returns the value unescaped. A backslash that starts no known escape stays.
func (p *Pair) Text(arena *column.Arena) string {
	s := p.Raw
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
