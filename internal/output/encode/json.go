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
func (s Style) LaidOut() bool { return s.Format == job.Table || s.Format == job.JSON }

// CheckUTF8 refuses text that JSON cannot hold.
func CheckUTF8(text string) error {
	if utf8.ValidString(text) {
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

// arrayStep is how much an arrayWriter takes at a time.
const arrayStep = 64 << 10

type arrayWriter struct {
	w io.Writer
	// lead is what must stand before the next byte, if that starts an element.
	lead   string
	buffer []byte
}

const (
	arrayOpening = "[\n"
	arrayComma   = ",\n"
)

// NewArrayWriter makes JSON Lines one array, with an element on each line.
// Closing it ends the array and leaves w open.
func NewArrayWriter(w io.Writer) io.WriteCloser { return &arrayWriter{w: w, lead: arrayOpening} }

func (a *arrayWriter) Write(p []byte) (n int, err error) {
	for ; n < len(p); n = min(len(p), n+arrayStep) {
		out := a.buffer[:0]
		for line := range bytes.Lines(p[n:min(len(p), n+arrayStep)]) {
			text, ended := strings.CutSuffix(word.String(line), "\n")
			if out, a.lead = append(append(out, a.lead...), text...), ""; ended {
				a.lead = arrayComma
			}
		}
		a.buffer = out
		if _, err := a.w.Write(out); err != nil {
			return n, err
		}
	}
	return n, nil
}

func (a *arrayWriter) Close() error {
	closing := "\n]\n"
	if a.lead == arrayOpening {
		closing = "[]\n"
	}
	_, err := io.WriteString(a.w, closing)
	return err
}
