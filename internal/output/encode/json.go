package encode

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// IsJSON reports whether each row is a JSON value.
func (s Style) IsJSON() bool { return s.Format == job.JSONL || s.Format == job.JSON }

// LaidOut reports whether rows take their final form only once they are in
// order, through Frame.Layout. Tasks then leave them uncompressed.
func (s Style) LaidOut() bool { return s.Format == job.Table }

// CheckUTF8 refuses text that JSON cannot hold.
func CheckUTF8(text string) error {
	if word.IsUTF8(text) {
		return nil
	}
	bad := 0
	for {
		r, size := utf8.DecodeRuneInString(text[bad:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		bad += size
	}
	// Only the string that holds the byte is shown, as what stands around it depends on the splits.
	const shown = 24
	from := max(strings.LastIndexByte(text[:bad], '"')+1, bad-shown)
	rest, _, _ := strings.Cut(text[bad:min(len(text), bad+shown)], `"`)
	return fmt.Errorf("%s is not UTF-8, so it cannot be written as JSON; name the input's encoding, as in --encoding windows-1252",
		hint.Value(text[from:bad]+rest))
}

// Element returns a JSON record with no line end in it or after it.
func Element(record string, arena *column.Arena) string {
	record = strings.TrimSpace(record)
	if strings.IndexByte(record, '\n') >= 0 {
		return jsonscan.Compact(record, arena)
	}
	return record
}

// A JSON array has an element on each line. Tasks write runs of elements, and
// these stand around the runs.
const (
	ArrayOpening = "[\n"
	ArrayComma   = ",\n"
	ArrayClosing = "\n]\n"
	EmptyArray   = "[]\n"
)

// arrayStep is how much an ElementWriter takes at a time.
const arrayStep = 64 << 10

// ElementWriter makes JSON Lines a run of an array's elements: it puts ArrayComma
// between them, and nothing before the first or after the last.
type ElementWriter struct {
	W io.Writer
	// lead is what must stand before the next byte.
	lead   string
	buffer []byte
}

func (a *ElementWriter) Write(p []byte) (n int, err error) {
	for ; n < len(p); n = min(len(p), n+arrayStep) {
		out := a.buffer[:0]
		for line := range bytes.Lines(p[n:min(len(p), n+arrayStep)]) {
			text, ended := strings.CutSuffix(word.String(line), "\n")
			out, a.lead = append(append(out, a.lead...), text...), ""
			if ended {
				a.lead = ArrayComma
			}
		}
		a.buffer = out
		if _, err := a.W.Write(out); err != nil {
			return n, err
		}
	}
	return n, nil
}

// WriteElement writes one whole Element.
func (a *ElementWriter) WriteElement(element string) error {
	if _, err := a.W.Write(word.Bytes(a.lead)); err != nil {
		return err
	}
	a.lead = ArrayComma
	_, err := a.W.Write(word.Bytes(element))
	return err
}
