package format

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/job"
)

// dialect is how one table is written. Its parser reads any row, a byte at a
// time, and is the rule that the faster paths keep to.
type dialect struct {
	top
	end           lineEnd
	comment       commentPrefix
	sep           string
	quoting       bool
	escape        Escape
	spaceAfterSep bool
	ragged        bool
	extraCell     bool
	width         int
	// named is the width less the header's trailing cells without a name.
	named  int
	sample job.Sample
	sums   *sampleSums // nil until a row may be a total
}

func dialectOf(layout job.Layout, reading job.Reading) dialect {
	d := dialect{
		end:           lineEndOf(layout),
		comment:       commentPrefix(reading.Comment),
		sep:           layout.Sep,
		quoting:       layout.Format == job.CSV || layout.QuotedTSV,
		spaceAfterSep: layout.SpaceAfterSep,
		ragged:        layout.Ragged,
		extraCell:     layout.ExtraCell,
		width:         layout.Width,
		named:         layout.Width,
		sample:        layout.Sample,
	}
	if layout.Format == job.TSV {
		d.sep = "\t"
	}
	if d.quoting {
		d.escape = Escape(layout.Escape)
	}
	for d.named > 0 && d.named <= len(layout.Names) && layout.Names[d.named-1] == "" {
		d.named--
	}
	d.top = d.topOf(layout)
	d.names = d.namesOf(d.header)
	return d
}

type cell struct {
	text   string // without outer quotes; inner ones are still doubled or escaped
	quoted bool
}

// row is one parsed row of a table.
type row struct {
	cells    []cell // no more than the table's width
	width    int
	size     int    // in bytes, line end included
	overflow bool   // a cell beyond the table's width is filled
	bare     bool   // a quote stands in a cell that it did not open
	unclosed string // from a quote that nothing closes to the end of its line
	trailing string // the first cell with text after its closing quote
}

// parse reads the row at the front of text. It reports false if it must see
// more. A row with an unclosed quote ends with that quote's line, so that
// allowing for one bad record does not lose all the rows below it.
func (d *dialect) parse(text string, edge Edge, r *row) bool {
	*r = row{cells: r.cells[:0]}
	return d.parseFrom(text, 0, edge, r)
}

// parseFrom adds the cells from text[at] on to r.
func (d *dialect) parseFrom(text string, at int, edge Edge, r *row) bool {
	for {
		var c cell
		start := at
		if d.quoting && at < len(text) && text[at] == '"' {
			closing := d.escape.Closing(text, at+1)
			if closing < 0 {
				r.size = d.end.next(text, at, End)
				r.unclosed = d.end.trim(text[at:r.size])
				return edge != More
			}
			c, at = cell{text: text[at+1 : closing], quoted: true}, closing+1
		}
		end := d.cellEnd(text, at, r)
		last := end == len(text) || text[end] == d.end.newline
		rest := text[at:end]
		if last {
			rest = d.end.trim(rest)
		}
		if !c.quoted {
			c.text = rest
		} else if r.trailing == "" && !isBlankLine(rest) {
			r.trailing = text[start : at+len(rest)]
		}
		d.add(r, c)
		if last {
			r.size = min(end+1, len(text))
			return end < len(text) || edge != More
		}
		if at = end + len(d.sep); d.spaceAfterSep && at < len(text) && text[at] == ' ' {
			at++
		}
	}
}

// cellEnd returns the index of the next separator or newline, or len(text).
func (d *dialect) cellEnd(text string, at int, r *row) int {
	sep, newline := d.sep[0], d.end.newline
	for ; at < len(text) && text[at] != newline; at++ {
		if c := text[at]; c == sep && (len(d.sep) == 1 || hasAt(text, at, d.sep)) {
			break
		} else if c == '"' {
			r.bare = true
		}
	}
	return at
}

func (d *dialect) add(r *row, c cell) {
	// Growing by steps would leave several times a wide row's cells as garbage.
	const wide = 1024
	if r.width == wide && d.width > wide {
		r.cells = slices.Grow(r.cells, d.width-len(r.cells))
	}
	if r.width++; r.width <= d.width {
		r.cells = append(r.cells, c)
	} else if !isBlankLine(c.text) {
		r.overflow = true
	}
}

func (d *dialect) fitsWidth(r *row) bool {
	return r.width == d.width || !r.overflow && (d.ragged || (d.named < d.width || d.extraCell) && r.width >= d.named)
}

func (d *dialect) isGood(r *row) bool { return r.unclosed == "" && r.trailing == "" && d.fitsWidth(r) }

// fault says what is wrong with a row that is not good.
func (d *dialect) fault(r *row, text string) error {
	text = d.end.trim(text[:r.size])
	fix := "mend it, or give --skip-footer N if it is in a file's footer of N lines"
	switch {
	case d.quoting && d.escape == 0 && strings.Contains(text, `\"`):
		fix = `if \" stands for a quote, give --escape '\'`
	case !d.quoting && (strings.HasPrefix(text, `"`) || strings.Contains(text, "\t\"")):
		fix = "if quotes enclose its cells, give --format csv"
	case r.unclosed != "":
		fix = "close it"
	case r.trailing != "":
		fix = "double each quote inside a quoted cell"
	case r.width < d.width:
		fix = "give --skip-footer N if it is in a file's footer of N lines, or --ragged if rows leave out their last cells"
	case !r.overflow:
		fix = "give --ragged if no cell holds the separator and only empty cells were added"
	}
	switch {
	case r.unclosed != "":
		return fmt.Errorf("unclosed quote at %s; %s", hint.Value(r.unclosed), fix)
	case r.trailing != "":
		return fmt.Errorf("text follows the closing quote in %s; %s", hint.Value(r.trailing), fix)
	}
	return fmt.Errorf("the row %s has %s where the table has %d; %s", hint.Value(text), hint.Plural(int64(r.width), "field"), d.width, fix)
}

// passesOver reports whether the line at the front of text is a comment, or
// has nothing but separators, blanks and empty quotes.
func (d *dialect) passesOver(text string) bool {
	if d.isComment(text) {
		return true
	}
	for i := 0; i < len(text) && text[i] != d.end.newline; i++ {
		switch c := text[i]; {
		case c == '"' && d.quoting && strings.HasPrefix(text[i:], `""`) && !strings.HasPrefix(text[i:], `"""`):
			i++
		case c == d.sep[0] && hasAt(text, i, d.sep):
			i += len(d.sep) - 1
		case !word.IsSpace(c):
			return false
		}
	}
	return true
}
