package format

import (
	"slices"
	"strings"

	"mrx/internal/job"
)

// ByteOrderMark is UTF-8's.
const ByteOrderMark = "\xef\xbb\xbf"

// IsRemark reports whether a line starts as those of a preamble do.
func IsRemark(line string) bool {
	if rest, ok := strings.CutPrefix(line, "track "); ok {
		key, _, assigned := strings.Cut(rest, "=")
		return assigned && key != "" && !strings.ContainsAny(key, " \t,;|\r\n")
	}
	if rest, ok := strings.CutPrefix(line, "browser "); ok {
		verb, _, _ := strings.Cut(rest, " ")
		return slices.Contains([]string{"position", "hide", "dense", "pack", "squish", "full"}, verb)
	}
	return strings.HasPrefix(line, "#")
}

// MayBeRow reports whether a remark could be a row whose first cell starts with #.
func MayBeRow(remark string) bool {
	return remark[0] == '#' && !strings.HasPrefix(remark, "##") && !strings.HasPrefix(remark, "# ")
}

// top is what stands above a table's rows, and stands among them again where
// cat has joined files.
type top struct {
	preamble string
	// titles has the shape of each line between the preamble and the header.
	titles []shape
	header string // without its line end
	units  string // the row below the header, likewise
	// headerRepeats is unset if only a byte order mark tells the header from data.
	headerRepeats bool
	names         *headerNames // nil if only its bytes tell the header
}

// shape is what the titles of like files have in common.
type shape struct{ width, filled int }

// mostTitles bounds how far a row is looked past for a header.
const mostTitles = 100

func (d *dialect) topOf(layout job.Layout) top {
	t := top{preamble: layout.Titles[:layout.Preamble], header: d.end.trim(layout.Header), headerRepeats: layout.HeaderRepeats}
	t.units = d.end.trim(layout.Units)
	for rest := layout.Titles[layout.Preamble:]; rest != "" && t.header != "" && len(t.titles) < mostTitles; {
		end := d.end.next(rest, 0, End)
		t.titles, rest = append(t.titles, d.shapeOf(rest[:end])), rest[end:]
	}
	return t
}

func (d *dialect) shapeOf(line string) shape {
	var r row
	d.parse(strings.TrimPrefix(line, ByteOrderMark), End, &r)
	s := shape{width: r.width}
	for _, c := range r.cells {
		if !isBlankLine(c.text) {
			s.filled++
		}
	}
	return s
}

// isComment reports whether the line at the front of text is one of --comment,
// the row of units, or a remark that is no row, in a table that has a preamble.
func (d *dialect) isComment(text string) bool {
	return d.comment.starts(text) || d.preamble != "" && d.isLaterRemark(text) ||
		d.units != "" && strings.HasPrefix(text, d.units) && d.end.firstLine(text) == d.units
}

func (d *dialect) isLaterRemark(text string) bool {
	if text = strings.TrimPrefix(text, ByteOrderMark); !IsRemark(text) {
		return false
	}
	line := d.end.firstLine(text)
	if line == d.header {
		return false
	}
	var r row
	d.parse(line, End, &r)
	isRow := r.unclosed != "" || r.width == d.width || d.fitsWidth(&r) && MayBeRow(line)
	return !isRow || strings.Contains(d.preamble, line+d.end.gained)
}

// headerSize returns the size of the repeated header at the front of text, or 0.
func (d *dialect) headerSize(text string, edge Edge) int {
	row, marked := strings.CutPrefix(text, ByteOrderMark)
	rest, found := strings.CutPrefix(row, d.header)
	if !found || d.header == "" || !d.headerRepeats && !marked {
		return 0
	}
	end := d.end.next(rest, 0, edge)
	if end < 0 || d.end.trim(rest[:end]) != "" {
		return 0
	}
	return len(text) - len(rest) + end
}

func (d *dialect) mayBeTitle(line string) bool {
	return d.passesOver(line) || slices.Contains(d.titles, d.shapeOf(line))
}

// topSize returns the size of the repeated header at the front of text, with
// any titles above it. It is 0 if there is none, and -1 if more must be seen.
func (d *dialect) topSize(text string, edge Edge) int {
	for at, titles := 0, 0; ; titles++ {
		if size := d.headerSize(text[at:], edge); size > 0 {
			return at + size
		}
		end := d.end.next(text, at, edge)
		switch {
		case end < 0:
			return -1
		// Another writer spelled this header, so the first one's titles say nothing of the rows above it.
		case at == 0 && d.kindOfLine(text[:end]) == sameHeader:
			return end
		case end == at || titles == len(d.titles) || !d.mayBeTitle(text[at:end]):
			return 0
		}
		at = end
	}
}

// titlesStart returns where the last lines of text start that would be titles
// if a header came next.
func (d *dialect) titlesStart(text string) int {
	end := len(text)
	for range d.titles {
		start := FooterStart(text[:end], d.end.newline, 1)
		if start == end || !d.mayBeTitle(text[start:end]) {
			break
		}
		end = start
	}
	return end
}
