package split

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/split/detect"
)

// logHeadSize is how much of a log shows where it puts its times.
const logHeadSize = 16 << 10

// hole is the least run of zeros that an index passes over, wherever it stands.
var hole [256]byte

// detect finds the layout of an input from its head.
func (r Rules) detect(name string, head []byte, whole bool) (job.Layout, error) {
	if !r.Reading.EveryLine {
		return r.detectInFolders(name, head, whole)
	}
	lines := job.Layout{Format: job.Lines, Newline: '\n', LineEnd: "\n", Head: string(head[:min(len(head), logHeadSize)])}
	if err := detect.RefuseUnmarkedUTF16(head, r.Reading); err != nil {
		return lines, err
	}
	if r.isJSONArray(name, head, whole) {
		return lines, errors.New("it is one JSON array, not a log of lines; turn it into lines with mrx run -o FILE.jsonl, " +
			"or index it as it is with --format text")
	}
	if len(r.Needs.Names) == 0 && r.Needs.MaxPosition == 0 {
		lines.Fields = &job.Layout{Format: job.Text, Newline: '\n', LineEnd: "\n"}
		return lines, nil
	}
	if at := bytes.Index(head, hole[:]); at >= 0 {
		head, whole = head[:at], true
		if at == 0 {
			return lines, nil
		}
	}
	// No line is refused, so a file that has no clear layout just has no fields.
	fields, err := detect.LayoutWithin(r.columnRoom, name, head, whole, r.Reading, r.Needs, nil)
	if err == nil {
		lines.Fields = &fields
	} else if errors.Is(err, detect.ErrShortHead) || errors.As(err, new(*memory.ShortError)) {
		return lines, err
	}
	return lines, nil
}

func (r Rules) isJSONArray(name string, head []byte, whole bool) bool {
	rest, opens := bytes.CutPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("["))
	if !opens || !bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte("{")) {
		return false
	}
	layout, err := detect.Layout(name, head, whole, r.Reading, r.Needs, nil)
	return err == nil && layout.Framing == job.Elements
}

// LogLayout returns the layout of a log whose first lines are not at the front of its file.
func (r Rules) LogLayout(name, head string) job.Layout {
	layout, _ := r.detect(name, []byte(head[:strings.LastIndexByte(head, '\n')+1]), true) // which at worst has no Fields
	return layout
}

// shortenHoles spares an index the holes in a pipe, whose offsets need not be kept.
func (r Rules) shortenHoles(file File, text io.ReadCloser) io.ReadCloser {
	if !r.Reading.EveryLine || !file.Stream {
		return text
	}
	return &holeShortener{ReadCloser: text}
}

// holeShortener leaves out each read of nothing but zeros that follows a hole.
type holeShortener struct {
	io.ReadCloser
	zeros int // at the end of what it has given
}

func (h *holeShortener) Read(p []byte) (int, error) {
	for {
		n, err := h.ReadCloser.Read(p)
		switch {
		case n == 0:
		case p[n-1] != 0 || bytes.Count(p[:n], hole[:1]) < n:
			h.zeros = n - len(bytes.TrimRight(p[:n], "\x00"))
		case h.zeros >= len(hole) && err == nil:
			continue
		default:
			h.zeros += n
		}
		return n, err
	}
}
