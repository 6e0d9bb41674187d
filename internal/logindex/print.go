package logindex

import (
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

// printerBuffer is about the most that a printer holds, however a line grows by escapes.
const printerBuffer = 128 << 10

// printer writes lines as grep does.
type printer struct {
	*Search
	w       io.Writer
	out     []byte
	err     error
	matcher *query.Matcher
	marks   []bool
}

// line writes a line that matches, or a neighbour of one.
func (p *printer) line(name string, text []byte, isMatch bool) error {
	if p.WithFile {
		p.piece(word.Bytes(name), fileColour)
		if isMatch {
			p.out = append(p.out, ':')
		} else {
			p.out = append(p.out, '-')
		}
	}
	if p.Terminal || p.Colour {
		p.decorate(text, isMatch)
	} else {
		p.put(text)
	}
	return p.err
}

// separator stands between two groups of neighbours.
func (p *printer) separator() { p.out = append(p.out, "--\n"...) }

// flush may be called on nil.
func (p *printer) flush() error {
	if p == nil {
		return nil
	}
	p.spill()
	return p.err
}

func (p *printer) spill() {
	p.send(p.out)
	p.out = p.out[:0]
}

func (p *printer) send(data []byte) {
	if p.err == nil && len(data) > 0 {
		_, p.err = p.w.Write(data)
	}
}

func (p *printer) put(data []byte) {
	if len(p.out)+len(data) > printerBuffer {
		p.spill()
	}
	if len(data) > printerBuffer/2 {
		p.spill()
		p.send(data)
	} else {
		p.out = append(p.out, data...)
	}
}

func (p *printer) decorate(whole []byte, isMatch bool) {
	line := bytes.TrimSuffix(whole[:len(whole)-1], []byte{'\r'})
	if !isMatch || len(line) > query.PieceSize {
		p.piece(line, "")
		p.put(whole[len(line):])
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
	p.put(whole[len(line):])
}

func (p *printer) piece(text []byte, colour string) {
	if p.Colour && colour != "" {
		p.out = append(p.out, colour...)
		defer func() { p.out = append(p.out, noColour...) }()
	}
	if !p.Terminal {
		p.put(text)
		return
	}
	for len(text) > 0 {
		r, n := utf8.DecodeRune(text)
		if r == utf8.RuneError && n == 1 || r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			for _, c := range text[:n] {
				p.out = fmt.Appendf(p.out, `\x%02x`, c)
			}
		} else {
			p.out = append(p.out, text[:n]...)
		}
		text = text[n:]
		if len(p.out) > printerBuffer {
			p.spill()
		}
	}
}
