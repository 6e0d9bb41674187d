package logindex

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/word"
	"mrx/internal/logindex/query"
)

const (
	matchColour = "\x1b[1;31m"
	fileColour  = "\x1b[35m"
	noColour    = "\x1b[0m"
)

// printer writes lines as grep does.
type printer struct {
	*Search
	out     *bufio.Writer // whose first error sticks
	matcher *query.Matcher
	marks   []bool
}

func newPrinter(w io.Writer, s *Search) *printer {
	return &printer{Search: s, out: bufio.NewWriterSize(w, 64<<10)}
}

// line writes a line that matches, or a neighbour of one.
func (p *printer) line(name string, text []byte, isMatch bool) error {
	if p.WithFile {
		p.piece(word.Bytes(name), fileColour)
		mark := byte('-')
		if isMatch {
			mark = ':'
		}
		_ = p.out.WriteByte(mark)
	}
	if p.Terminal || p.Colour {
		line := bytes.TrimSuffix(text[:len(text)-1], []byte{'\r'})
		p.decorate(line, isMatch)
		text = text[len(line):]
	}
	_, err := p.out.Write(text)
	return err
}

// flush may be called on nil.
func (p *printer) flush() error {
	if p == nil {
		return nil
	}
	return p.out.Flush()
}

func (p *printer) put(data []byte)    { _, _ = p.out.Write(data) }
func (p *printer) putString(s string) { _, _ = p.out.WriteString(s) }

func (p *printer) decorate(line []byte, isMatch bool) {
	if !isMatch || len(line) > query.PieceSize {
		p.piece(line, "")
		return
	}
	p.marks = slices.Grow(p.marks[:0], len(line))[:len(line)]
	if p.matcher == nil {
		p.matcher = query.NewMatcher(p.Query)
	}
	p.matcher.Mark(p.marks, line)
	for from, to := 0, 0; from < len(line); from = to {
		for to < len(line) && p.marks[to] == p.marks[from] {
			to++
		}
		colour := ""
		if p.marks[from] {
			colour = matchColour
		}
		p.piece(line[from:to], colour)
	}
}

func (p *printer) piece(text []byte, colour string) {
	if p.Colour && colour != "" {
		p.putString(colour)
		defer p.putString(noColour)
	}
	if !p.Terminal {
		p.put(text)
		return
	}
	for len(text) > 0 {
		r, n := utf8.DecodeRune(text)
		if r == utf8.RuneError && n == 1 || r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			for _, c := range text[:n] {
				_, _ = fmt.Fprintf(p.out, `\x%02x`, c)
			}
		} else {
			p.put(text[:n])
		}
		text = text[n:]
	}
}
