package encode

import (
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// longStep is how much of a long cell is escaped and written at a time.
const longStep = 32 << 10

// WriteLongRow writes one row as AppendRows would, without holding its long
// cells in memory. For the columns in long, the cell is the text that the pieces
// make up, and the vector is not read. The pieces may be ranged over twice.
func (e *Encoder) WriteLongRow(w io.Writer, cols []*column.Vector, row int, long map[int]iter.Seq2[string, error]) error {
	r := &e.long
	r.encoder, r.w, r.out, r.begun = e, w, r.out[:0], false
	for i, v := range cols {
		r.out = e.appendLead(r.out, i)
		var err error
		if pieces, ok := long[i]; ok {
			err = r.writeCell(pieces)
		} else if e.formatted && i == 0 {
			r.begun = len(v.Text[row]) > 0
			_, err = w.Write(word.Bytes(v.Text[row]))
		} else if !v.Type.Numeric() && v.Tag(row) == column.String && len(v.Text[row]) > longStep {
			err = r.writeCell(func(yield func(string, error) bool) { yield(v.Text[row], nil) })
		} else if r.out = e.appendCell(r.out, i, v, row); len(r.out) > longStep {
			err = r.flush()
		}
		if err != nil {
			return err
		}
	}
	r.out = e.appendEnd(r.out, !r.begun && len(r.out) == 0)
	return r.flush()
}

// longRow is a row on its way out. Its buffers serve the next row too: new ones
// for each would outrun the collector.
type longRow struct {
	encoder *Encoder
	w       io.Writer
	out     []byte // not yet written
	text    []byte // not yet escaped
	begun   bool   // something has been written
}

func (r *longRow) flush() error {
	if r.encoder.format == job.JSONL {
		if err := CheckUTF8(word.String(r.out)); err != nil {
			return err
		}
	}
	r.begun = r.begun || len(r.out) > 0
	_, err := r.w.Write(r.out)
	r.out = r.out[:0]
	return err
}

func (r *longRow) writeCell(pieces iter.Seq2[string, error]) error {
	quote, err := r.encoder.quoteFor(pieces)
	if err != nil {
		return err
	}
	r.out = append(r.out, quote...)
	text := slices.Grow(r.text[:0], longStep)
	r.text = text
	for piece, err := range pieces {
		if err != nil {
			return err
		}
		for len(piece) > 0 {
			n := min(len(piece), longStep-len(text))
			text, piece = append(text, piece[:n]...), piece[n:]
			if len(text) < longStep {
				break
			}
			whole := wholeRunes(text)
			r.out = r.encoder.appendInside(r.out, word.String(text[:whole]))
			text = append(text[:0], text[whole:]...)
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	r.out = append(r.encoder.appendInside(r.out, word.String(text)), quote...)
	return nil
}

// quoteFor returns what stands on both sides of a cell.
func (e *Encoder) quoteFor(pieces iter.Seq2[string, error]) (string, error) {
	switch e.format {
	case job.JSONL:
		return `"`, nil
	case job.CSV:
		for piece, err := range pieces {
			if err != nil || e.special.occursIn(piece) {
				return `"`, err
			}
		}
	}
	return "", nil
}

// appendInside appends a stretch of a cell, escaped but without quotes around it.
func (e *Encoder) appendInside(dst []byte, s string) []byte {
	switch e.format {
	case job.JSONL:
		start := len(dst)
		dst = jsonscan.AppendString(dst, s)
		return append(dst[:start], dst[start+1:len(dst)-1]...)
	case job.CSV:
		return appendDoubledQuotes(dst, s)
	}
	return e.appendText(dst, s)
}

// wholeRunes is the length of b without a last character that is cut short.
func wholeRunes(b []byte) int {
	for i := max(0, len(b)-utf8.UTFMax+1); i < len(b); i++ {
		if !utf8.FullRune(b[i:]) {
			return i
		}
	}
	return len(b)
}
