package detect

import (
	"iter"
	"slices"
	"strings"

	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
	"mrx/split/format"
)

// dialect is one way to cut text into rows and cells.
type dialect struct {
	sep     string
	newline byte
	quotes  bool
	escape  format.Escape
}

// cell is one cell as it stands in the text.
type cell struct {
	text   string // without its quotes or outer spaces
	spaced bool   // a space comes first
	quoted bool
	ragged bool // something follows the closing quote
	open   bool // the quote is never closed
}

// cut reads the cell at the front of s. It returns the index of the separator
// or newline after it, or len(s).
func (d dialect) cut(s string) (c cell, end int) {
	from := 0
	c.spaced = s != "" && s[0] == ' ' && d.sep[0] != ' '
	if c.spaced {
		from = 1
	}
	c.quoted = d.quotes && from < len(s) && s[from] == '"'
	if c.quoted {
		inside := s[from+1:]
		n := d.escape.Closing(inside, 0)
		if n < 0 {
			c.text, c.open = inside, true
			return c, len(s)
		}
		c.text = strings.TrimSpace(inside[:n])
		from += n + 2
	}
	for end = from; end < len(s) && s[end] != d.newline && (s[end] != d.sep[0] || !strings.HasPrefix(s[end:], d.sep)); {
		end++
	}
	if rest := strings.TrimSpace(s[from:end]); !c.quoted {
		c.text = rest
	} else if rest != "" {
		c.text, c.ragged = s[:end], true
	}
	return c, end
}

// cells yields the cells of a row with their indexes.
func (d dialect) cells(r row) iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		s := r.text
		for i := 0; ; i++ {
			c, end := d.cut(s)
			if !yield(i, c) || end == len(s) || s[end] == d.newline {
				return
			}
			s = s[end+len(d.sep):]
		}
	}
}

// row is the shape of one row.
type row struct {
	text          string // with its line end
	start         int
	width, filled int
	ragged, open  bool // some cell is
	ended         bool // by a newline, not by the end of the head
}

func (r row) end() int { return r.start + len(r.text) }

// measure reads the row that starts at an offset of text.
func (d dialect) measure(text string, start int) row {
	r := row{start: start}
	for at := start; ; at += len(d.sep) {
		c, n := d.cut(text[at:])
		at += n
		r.width++
		if c.text != "" || c.open {
			r.filled++
		}
		r.ragged, r.open = r.ragged || c.ragged, c.open
		if at == len(text) || text[at] == d.newline {
			r.ended = at < len(text)
			r.text = text[start:min(at+1, len(text))]
			return r
		}
	}
}

// kind is what a cell holds.
type kind uint8

const (
	missing kind = iota
	words
	number
	date
	quantity // such as 5%, which only kindInColumn tells from words
	kinds    // how many there are
)

func kindOf(s string) kind {
	switch _, status := decimal.Parse(s, decimal.Unknown); {
	case status == decimal.Missing:
		return missing
	case status != decimal.NotNumber:
		return number
	case timestamp.LooksLikeDate(s):
		return date
	}
	return words
}

// kindInColumn is kindOf for telling a header from the values below it. Inf and
// the texts of --missing stand among numbers without heading them.
func (in *input) kindInColumn(s string) kind {
	switch k := kindOf(s); {
	case slices.Contains(in.needs.Missing, s):
		return missing
	case k != words:
		return k
	case !decimal.ParseInfinity(s).Missing():
		return missing
	case decimal.IsQuantity(s):
		return quantity
	}
	return words
}
