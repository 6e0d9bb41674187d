package format

import (
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

// lineEnd is how the lines of one input end.
type lineEnd struct {
	newline byte
	dropCR  bool   // a CR at the end of a line is not data
	gained  string // by a last line that has no end
}

func lineEndOf(layout job.Layout) lineEnd {
	e := lineEnd{
		newline: layout.Newline,
		dropCR:  layout.Newline == '\n' && layout.Format != job.Lines,
		gained:  layout.LineEnd,
	}
	if e.gained == "" {
		e.gained = string(rune(e.newline))
	}
	return e
}

// next returns the end of the line that text[from] lies in, line end
// included, or -1 if more input is needed to tell.
func (e lineEnd) next(text string, from int, edge Edge) int {
	if i := strings.IndexByte(text[from:], e.newline); i >= 0 {
		return from + i + 1
	}
	if edge == More {
		return -1
	}
	return len(text)
}

// whole returns the length of the complete lines at the front of text.
func (e lineEnd) whole(text string) int {
	// Searching forward is many times faster, which counts inside a long line.
	if strings.IndexByte(text, e.newline) < 0 {
		return 0
	}
	return strings.LastIndexByte(text, e.newline) + 1
}

// trim returns a record without its line end.
func (e lineEnd) trim(record string) string {
	n := len(record)
	if n > 0 && record[n-1] == e.newline {
		n--
	}
	if e.dropCR && n > 0 && record[n-1] == '\r' {
		n--
	}
	return record[:n]
}

// trimCRs finishes lines that have lost only their newline.
func (e lineEnd) trimCRs(lines []string) {
	if !e.dropCR {
		return
	}
	for i, line := range lines {
		if n := len(line) - 1; n >= 0 && line[n] == '\r' {
			lines[i] = line[:n]
		}
	}
}

func (e lineEnd) firstLine(record string) string {
	return e.trim(record[:e.next(record, 0, End)])
}

// endLast gives the last of the records a line end, if it has none.
func (e lineEnd) endLast(records []string, arena *column.Arena) {
	if len(records) == 0 {
		return
	}
	last, gained := records[len(records)-1], e.gained
	if last[len(last)-1] == e.newline {
		return
	}
	if e.dropCR && last[len(last)-1] == '\r' {
		gained = "\n"
	}
	records[len(records)-1] = arena.Keep(append(append(arena.Tail(len(last)+len(gained)), last...), gained...))
}

func isBlankLine(line string) bool {
	for i := range len(line) {
		if !word.IsSpace(line[i]) {
			return false
		}
	}
	return true
}

// commentPrefix starts the lines that are passed over. If empty, none are.
type commentPrefix string

func (c commentPrefix) starts(line string) bool {
	return c != "" && strings.HasPrefix(line, string(c))
}
