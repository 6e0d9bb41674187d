package detect

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/split/format"
)

// table is the head of an input, cut into rows in one dialect.
type table struct {
	dialect
	in     *input
	format job.Format
	body   int   // the offset past any sep= line
	rows   []row // the first that are neither blank nor comments
	// width is the commonest width of rows, and steady counts those that have it.
	width, steady int
	// short says that the head ended before it had shown enough.
	short bool
}

// sample cuts the first rows from body on. In TSV a quote is an ordinary byte,
// unless the header has them around every cell.
func (in *input) sample(f job.Format, sep string, body int) *table {
	d := dialect{sep: sep, newline: in.newline, quotes: true, escape: format.Escape(in.reading.Escape)}
	if f == job.CSV {
		return in.sampleIn(d, f, body)
	}
	if strings.Contains(in.front(), `"`) {
		if t := in.sampleIn(d, f, body); len(t.rows) > 0 {
			if top, v := t.findTop(); v != isData && t.allQuoted(t.rows[top]) {
				return t
			}
		}
	}
	d.quotes = false
	return in.sampleIn(d, f, body)
}

func (in *input) sampleIn(d dialect, f job.Format, body int) *table {
	// Wide rows say as much as many narrow ones.
	const leastRows, fewRows, manyBytes = 5, 20, 8 << 10
	t := &table{dialect: d, in: in, format: f, body: body}
	t.rows = make([]row, 0, fewRows)
	at := body
	for at < len(in.text) && len(t.rows) < sampleRows && (len(t.rows) < fewRows || at-body < manyBytes) {
		if in.isComment(in.text[at:]) || in.isLaterRemark(at) {
			line, _ := in.lineAt(at)
			at += len(line)
			continue
		}
		r := t.measure(in.text, at)
		if !r.ended && !in.whole {
			break
		}
		if r.open {
			// It is one bad record, and the rows below it still count.
			line, _ := in.lineAt(at)
			r = t.measure(in.text[:at+len(line)], at)
		}
		at = r.end()
		if r.filled > 0 {
			t.rows = append(t.rows, r)
		}
		if len(t.rows) == leastRows && t.repeatsFirstHeader(t.rows[0]) && t.isLikeFirstSoFar() {
			break // there may be very many such files
		}
	}
	t.short = len(t.rows) == 0 && !in.whole || len(t.rows) < leastRows && in.worthWaiting()
	t.width, t.steady = commonestWidth(t.rows)
	return t
}

// isLikeFirstSoFar reports whether more rows could show nothing new of a table
// with the first input's header.
func (t *table) isLikeFirstSoFar() bool {
	width := t.in.first.Width
	return width > 1 && !t.in.first.RowNames && !slices.ContainsFunc(t.rows, func(r row) bool { return r.width != width })
}

// commonestWidth gives a tie to the earlier row, unless that is a lone cell.
func commonestWidth(rows []row) (width, count int) {
	// Titles must not outvote a short table.
	lone := func(r row) bool { return r.width == 1 }
	wide := slices.IndexFunc(rows, func(r row) bool { return !lone(r) })
	if wide > 0 && len(rows)-wide > 1 && !slices.ContainsFunc(rows[wide:], lone) {
		rows = rows[wide:]
	}
	for i, r := range rows {
		if len(rows)-i < count {
			break
		}
		n := 0
		for _, other := range rows[i:] {
			if other.width == r.width && !other.ragged {
				n++
			}
		}
		if n > count || n == count && width <= 1 {
			width, count = r.width, n
		}
	}
	return width, count
}

// layout describes the table, given what its row at index top is.
func (t *table) layout(top int, v verdict) (job.Layout, error) {
	in := t.in
	switch {
	case t.short && (len(t.rows) == 0 || !t.namesAll(t.rows[0])):
		return job.Layout{}, ErrShortHead
	case len(t.rows) == 0:
		return t.layoutFrom(len(in.text)), nil
	case v != isData && v != isHeader:
		return job.Layout{}, t.doubt(t.rows[top], v)
	case !in.admitCells(t.rows[top]):
		return job.Layout{}, in.refusal
	case v == isData:
		l := t.layoutFrom(t.body)
		l.Width, l.LineEnd = t.widthWithoutHeader(), in.lineEndOf(t.rows[0].text)
		l.Titles += strings.Clone(in.text[in.start:t.body])
		return l, nil
	}
	header := t.rows[top]
	if header.open {
		line := in.layoutFrom(t.format, header.start).StartLines + 1
		return job.Layout{}, fmt.Errorf("the header on line %d has an unclosed quote", line)
	}
	l, s := t.layoutFrom(t.pastRule(header)), t.surplusBelow(top)
	l.LineEnd, l.SpaceAfterSep, l.HeaderRepeats = in.lineEndOf(header.text), t.spacedOut(header), t.headerRepeats(top)
	l.ExtraCell, l.RowNames = s == emptyLast, s == rowNames
	l.Titles, l.TitleRows = l.Titles+t.titles(header), top
	if t.repeatsFirstHeader(header) && (l.RowNames == in.first.RowNames || top+1 == len(t.rows)) {
		l.Header, l.Names, l.RowNames = in.first.Header, in.first.Names, in.first.RowNames
	} else {
		l.Header = in.keepLine(header.text, l.LineEnd)
		header.text = l.Header[:len(header.text)]
		l.Names = t.headerNames(header, s)
	}
	l.Width = len(l.Names)
	if units, found := t.unitsBelow(top); found {
		l.Units = strings.Clone(units.text)
	}
	l.Sample = job.Sample{Rows: strings.Clone(in.rowsFrom(header.end())), Whole: in.whole, Mark: in.needs.Mark}
	return l, nil
}

// rowsFrom is the rest of a short input, or enough of a long one to show the size of its numbers.
func (in *input) rowsFrom(start int) string {
	const enough = 16 << 10
	if in.whole {
		return in.text[start:]
	}
	return in.text[start:min(len(in.text), start+enough)]
}

// layoutFrom returns a layout in the table's dialect whose first row lies at start.
func (t *table) layoutFrom(start int) job.Layout {
	l := t.in.layoutFrom(t.format, start)
	l.Sep, l.Ragged, l.QuotedTSV = t.sep, t.in.reading.Ragged, t.quotes && t.format == job.TSV
	if t.quotes {
		l.Escape = byte(t.escape)
	}
	return l
}

func (t *table) widthWithoutHeader() int {
	if !t.in.reading.Ragged {
		return t.width
	}
	width := t.in.needs.MaxPosition
	for _, r := range t.rows {
		width = max(width, r.width)
	}
	return width
}

// repeatsFirstHeader reports whether r is, byte for byte, the first input's header.
func (t *table) repeatsFirstHeader(r row) bool {
	first := t.in.first
	return first != nil && first.Format == t.format && first.Sep == t.sep && first.Header == r.text
}

// titles returns what stands above the header, less comments.
func (t *table) titles(header row) string {
	var kept strings.Builder
	kept.WriteString(t.in.text[t.in.start:t.body])
	for at := t.body; at < header.start; {
		line, _ := t.in.lineAt(at)
		if !t.in.isComment(line) {
			line = t.measure(t.in.text, at).text
			kept.WriteString(line)
		}
		at += len(line)
	}
	return kept.String()
}

// names refer to the memory of r.
func (t *table) names(r row) []string {
	names := make([]string, r.width)
	for i, c := range t.cells(r) {
		names[i] = t.name(c)
	}
	return names
}

// name returns a cell's text with doubled and escaped quotes undone.
func (d dialect) name(c cell) string {
	if c.quoted && !c.ragged && (d.escape != 0 || strings.Contains(c.text, `""`)) {
		return string(d.escape.AppendValue(nil, c.text))
	}
	return c.text
}

// spacedOut reports whether a space follows every separator of r. Writers that
// add one often leave it out before a quote or an empty cell.
func (t *table) spacedOut(r row) bool {
	seen := false
	for i, c := range t.cells(r) {
		switch {
		case i == 0:
		case c.spaced:
			seen = seen || c.text != ""
		case !c.quoted && c.text != "":
			return false
		}
	}
	return seen
}

// hits counts the names that stand in r, ignoring case and outer spaces.
func (t *table) hits(r row, names []string) int {
	if len(names) == 0 {
		return 0
	}
	fold := func(s string) string { return strings.ToLower(strings.ToUpper(s)) }
	sought, count := make(map[string]int, len(names)), 0
	for _, name := range names {
		sought[fold(strings.TrimSpace(name))]++
	}
	for i, c := range t.cells(r) {
		text := fold(t.name(c))
		if i == 0 && sought[text] == 0 {
			text = unmarked(text)
		}
		if text != "" {
			count += sought[text]
			delete(sought, text)
		}
	}
	return count
}

// namesAll reports whether the job names columns, and r has them all.
func (t *table) namesAll(r row) bool {
	names := t.in.needs.Names
	return len(names) > 0 && t.hits(r, names) == len(names)
}

func (t *table) wantsNumber(index int) bool { return slices.Contains(t.in.needs.Numeric, index+1) }
