package logindex

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"

	"mrx/internal/logindex/query"
)

const (
	matchColour = "\x1b[1;31m"
	fileColour  = "\x1b[35m"
	noColour    = "\x1b[0m"
)

// printer writes matches. It holds little more than a block, however a line grows by escapes.
type printer struct {
	w     io.Writer
	out   []byte
	err   error
	marks []bool
}

func (p *printer) print(sc *scan, matches []match) error {
	text := sc.blocks.text
	for i := 0; i < len(matches); i++ {
		m := matches[i]
		if sc.WithFile {
			p.piece(sc.Search, []byte(m.source), fileColour)
			p.out = append(p.out, ':')
		}
		if sc.Terminal || sc.Colour {
			p.decorate(sc, m)
			continue
		}
		for ; !sc.WithFile && i+1 < len(matches) && matches[i+1].start == m.end; i++ {
			m.end = matches[i+1].end
		}
		p.put(text[m.start:m.end])
	}
	p.flush()
	return p.err
}

func (p *printer) flush() {
	p.send(p.out)
	p.out = p.out[:0]
}

func (p *printer) send(data []byte) {
	if p.err == nil && len(data) > 0 {
		_, p.err = p.w.Write(data)
	}
}

func (p *printer) put(data []byte) {
	if len(p.out)+len(data) > blockSize {
		p.flush()
	}
	if len(data) > blockSize/2 {
		p.flush()
		p.send(data)
	} else {
		p.out = append(p.out, data...)
	}
}

func (p *printer) decorate(sc *scan, m match) {
	whole := sc.blocks.text[m.start:m.end]
	line := bytes.TrimSuffix(whole[:len(whole)-1], []byte{'\r'})
	if len(sc.blocks.text) > query.LongText {
		p.piece(sc.Search, line, "")
		p.put(whole[len(line):])
		return
	}
	p.marks = slices.Grow(p.marks[:0], len(line))[:len(line)]
	sc.matcher.Mark(p.marks, m.start)
	for from, to := 0, 0; from < len(line); from = to {
		for to < len(line) && p.marks[to] == p.marks[from] {
			to++
		}
		colour := ""
		if p.marks[from] {
			colour = matchColour
		}
		p.piece(sc.Search, line[from:to], colour)
	}
	p.put(whole[len(line):])
}

func (p *printer) piece(s *Search, text []byte, colour string) {
	if s.Colour && colour != "" {
		p.out = append(p.out, colour...)
		defer func() { p.out = append(p.out, noColour...) }()
	}
	if !s.Terminal {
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
		if text = text[n:]; len(p.out) > blockSize {
			p.flush()
		}
	}
}
