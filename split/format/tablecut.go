package format

import (
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
)

// tableCutter finds the rows of a table, whose quotes may hide line ends.
type tableCutter struct {
	dialect
	watchTotal bool
}

func newTableCutter(layout job.Layout, reading job.Reading) *tableCutter {
	return &tableCutter{dialect: dialectOf(layout, reading), watchTotal: reading.KeepTotal != job.Yes}
}

func (c *tableCutter) Whole(data []byte) int {
	text := word.String(data)
	end := c.wholeRows(text)
	if titles := c.titlesStart(text[:end]); titles < end {
		end = c.wholeRows(text[:titles])
	}
	if c.watchTotal {
		// Only what follows can tell whether this is the input's last row.
		if total := c.finalTotal(text[:end]); total >= 0 {
			return c.wholeRows(text[:total])
		}
	}
	return end
}

// wholeRows returns the length of the complete rows at the front of text. It
// reads only the tail, if a quote there shows what is inside quotes.
func (c *tableCutter) wholeRows(text string) int {
	if !c.quoting {
		return c.end.whole(text)
	}
	for tail := 1 << 10; tail < len(text); tail *= 8 {
		if at := c.surelyOutside(text, len(text)-tail); at >= 0 {
			if end := c.lastRowEnd(text, at, -1); end >= 0 {
				return end
			}
		}
	}
	return c.lastRowEnd(text, 0, 0)
}

// opens reports whether a quote at text[at] would stand at the start of a cell.
func (c *tableCutter) opens(text string, at int) bool {
	before := text[:at]
	if at == 0 || text[at-1] == c.end.newline || c.endsWithSep(before) {
		return true
	}
	return c.spaceAfterSep && text[at-1] == ' ' && c.endsWithSep(before[:at-1])
}

// endsWithSep cuts from the left, as parse does: ":::" does not end with "::".
func (c *tableCutter) endsWithSep(text string) bool {
	if found := strings.HasSuffix(text, c.sep); !found || len(c.sep) == 1 {
		return found
	}
	from := len(text)
	for from > 0 && strings.IndexByte(c.sep, text[from-1]) >= 0 {
		from--
	}
	for text = text[from:]; text != ""; {
		var found bool
		if _, text, found = strings.Cut(text, c.sep); !found {
			return false
		}
	}
	return true
}

// surelyOutside returns a place after at that is neither inside quotes nor in
// a comment, whatever came before, or -1. Such a place follows an odd number
// of quotes in the middle of a cell: they either close it or are plain bytes.
func (c *tableCutter) surelyOutside(text string, at int) int {
	for at < len(text) && text[at] == '"' {
		at++
	}
	for {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		first := at + i
		for at = first; at < len(text) && text[at] == '"'; {
			at++
		}
		if (at-first)%2 == 0 || c.opens(text, first) || c.escape != 0 && text[first-1] == byte(c.escape) {
			continue
		}
		if c.comment == "" && c.preamble == "" || !c.isComment(text[c.end.whole(text[:first]):]) {
			return at
		}
		at = c.end.next(text, at, End)
	}
}

// lastRowEnd hops from quote to quote, starting outside them at text[at], and
// returns the end of the last complete row. The row at first in hand starts
// at rowStart, which is -1 if that is unknown, and is returned if none ends.
func (c *tableCutter) lastRowEnd(text string, at, rowStart int) int {
	for at < len(text) {
		quote := len(text)
		if i := strings.IndexByte(text[at:], '"'); i >= 0 {
			quote = at + i
		}
		if n := c.end.whole(text[at:quote]); n > 0 {
			rowStart = at + n
		}
		switch {
		case quote == len(text):
			return rowStart
		case rowStart >= 0 && c.isComment(text[rowStart:]):
			at = c.end.next(text, quote, End) - 1
			at = max(at, quote+1)
		case c.opens(text, quote):
			if at = c.escape.Closing(text, quote+1) + 1; at == 0 {
				return rowStart
			}
		default:
			at = quote + 1
		}
	}
	return rowStart
}

const (
	// guessSpan is the longest quoted cell that Guess reckons with.
	guessSpan = 64 << 10
	// guessTrial is how far past the next closing quote it tries both readings.
	guessTrial = 2 << 10
)

// Guess reads on from the first newline twice, as if it were outside quotes
// and as if it were inside, and takes the reading that finds fewer bad rows.
func (c *tableCutter) Guess(data []byte, _ int64) int {
	text := word.String(data)
	outside := c.end.next(text, 0, More)
	if outside < 0 || !c.quoting {
		return outside
	}
	text = text[:min(len(text), outside+guessSpan)]
	closing := c.escape.Closing(text, outside)
	if closing < 0 {
		return outside
	}
	var r row
	if !c.parseFrom(text, closing+1, More, &r) || r.width > c.width || len(r.cells) == 0 || !isBlankLine(r.cells[0].text) {
		return outside
	}
	inside := r.size
	badOutside, bareOutside := c.try(text, outside, inside+guessTrial, &r)
	badInside, bareInside := c.try(text, inside, inside+guessTrial, &r)
	// Where widths do not tell, a quote that would be the only bare one for a
	// long way more likely closes a cell.
	if badInside < badOutside || badInside == badOutside && bareOutside && !bareInside && closing < outside+guessTrial {
		return inside
	}
	return outside
}

// try counts the bad rows that start from at to stop, and reports whether any
// row has a bare quote.
func (c *tableCutter) try(text string, at, stop int, r *row) (bad int, bare bool) {
	for at < min(stop, len(text)) {
		if c.passesOver(text[at:]) {
			at = c.end.next(text, at, End)
			continue
		}
		complete := c.parse(text[at:], More, r)
		if r.unclosed != "" || complete && !c.isGood(r) {
			bad++
		}
		if !complete {
			break
		}
		at, bare = at+r.size, bare || r.bare
	}
	return bad, bare
}
