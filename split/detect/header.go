package detect

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/job"
)

// verdict is what the top row of a table is.
type verdict uint8

const (
	isData verdict = iota
	isHeader
	// The rest are reasons for doubt.
	allText
	years
	unlike
	positions
)

func (t *table) doubt(r row, v verdict) error {
	reason := "no numbers or dates tell it from the rows below"
	switch v {
	case years:
		reason = "its numbers are consecutive years"
	case positions:
		reason = "its numbers count the columns from 0, as pandas names them"
	case unlike:
		reason = "its numbers and dates do not stand where those below do"
	}
	return fmt.Errorf("cannot tell whether the row %s is a header, as %s; give --header or --no-header",
		hint.Value(strings.TrimRight(r.text, "\r\n")), reason)
}

// findTop returns the index of the first row that is not a title, and what it is.
func (t *table) findTop() (int, verdict) {
	in := t.in
	if len(t.rows) == 0 || in.reading.Header == job.No {
		return 0, isData
	}
	if top, hits := t.namedRow(); hits > 0 {
		return top, isHeader
	}
	top, v := t.belowTitles()
	switch {
	case in.reading.Header == job.Yes || len(in.needs.Names) > 0:
		return top, isHeader
	// The columns of a header that lacks a cell do not stand above their values.
	case t.surplusBelow(top) == rowNames && t.hasOnlyLabels(t.rows[top]):
		return top, isHeader
	case v != isData && (in.reading.Union || strings.HasPrefix(t.rows[top].text, variantHeader)):
		return top, isHeader
	case v == isHeader || in.first == nil:
		return top, v
	case top == 0 && in.first.Names == nil && t.likeFirst():
		return 0, isData
	}
	return top, v
}

// candidates yields the indexes of the rows that could be the header: the
// first, and those with more filled cells than any above them.
func (t *table) candidates() iter.Seq[int] {
	return func(yield func(int) bool) {
		most := 0
		for i, r := range t.rows {
			if r.filled > most {
				most = r.filled
				if !yield(i) {
					return
				}
			}
		}
	}
}

// namedRow returns the candidate that holds the most of the names that the job
// reads, and their number. If the job reads none, it looks for a row with most
// of the first input's names instead.
func (t *table) namedRow() (top, hits int) {
	names, least := t.in.needs.Names, 1
	if first := t.in.first; len(names) == 0 && first != nil && first.Format.Delimited() {
		names, least = first.Names, len(first.Names)/2+1
	}
	for i := range t.candidates() {
		r := t.rows[i]
		if len(names) > 0 && t.repeatsFirstHeader(r) {
			return i, len(names)
		}
		// A title may be just the name of a column.
		n := t.hits(r, names)
		better := n > hits || n == hits && t.rows[top].filled == 1 && r.width == t.width
		if n >= least && better && t.mayHead(i) {
			top, hits = i, n
		}
	}
	return top, hits
}

// mayHead keeps a row of data that happens to hold a name from being the header.
func (t *table) mayHead(i int) bool {
	return i == 0 || !t.lacksOnlyCorner(0) && t.standsApart(0, i) || t.hasOnlyLabels(t.rows[i])
}

// belowTitles finds the top row from the table alone. Rows count as titles
// only above one that may well be a header, lest data be dropped.
func (t *table) belowTitles() (int, verdict) {
	top, v := 0, t.judge(0)
	for i := range t.candidates() {
		if t.lacksOnlyCorner(top) && v != isData {
			break
		}
		if i == 0 || t.rows[i].width != t.width || !t.hasOnlyLabels(t.rows[i]) {
			continue
		}
		// Where the rows' contents prove nothing, their shape must.
		if below := t.judge(i); below == isHeader || below != isData && t.standsApart(top, i) {
			top, v = i, below
		}
	}
	return top, v
}

// lacksOnlyCorner reports whether a row has the shape of a header whose first
// column, the row labels, is unnamed.
func (t *table) lacksOnlyCorner(i int) bool {
	r := t.rows[i]
	corner, _ := t.cut(r.text)
	return corner.text == "" && r.width == t.width && r.filled == r.width-1 &&
		(i+1 == len(t.rows) || t.rows[i+1].start == r.end())
}

// standsApart reports whether the rows from first up to i look like titles of
// row i: mostly empty, or set off by a blank row.
func (t *table) standsApart(first, i int) bool {
	if t.rows[i-1].end() < t.rows[i].start {
		return true
	}
	for _, r := range t.rows[first:i] {
		if 2*r.filled > t.rows[i].filled {
			return false
		}
	}
	return true
}

// hasOnlyLabels reports whether r has no number or date, a run of years aside.
func (t *table) hasOnlyLabels(r row) bool {
	for _, c := range t.cells(r) {
		if k := kindOf(c.text); k == number || k == date {
			return t.hasYears(r)
		}
	}
	return true
}

// mayNameColumns reports whether the cells of the row at top could be names: none is
// empty, bar a corner, or stands again in that row or in its column.
func (t *table) mayNameColumns(top int) bool {
	names := t.names(t.rows[top])
	if slices.Contains(names[1:], "") || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return false
	}
	for _, r := range t.rows[top+1:] {
		if t.repeats(r, top) {
			continue
		}
		for i, c := range t.cells(r) {
			if i < len(names) && c.text == names[i] {
				return false
			}
		}
	}
	return true
}

// hasYears reports whether the numbers of r are two or more consecutive years.
func (t *table) hasYears(r row) bool {
	const earliest, latest = 1700, 2200
	count, previous := 0, 0
	for _, c := range t.cells(r) {
		if kindOf(c.text) != number {
			continue
		}
		year, err := strconv.Atoi(c.text)
		if err != nil || year < earliest || year > latest || count > 0 && year != previous+1 && year != previous-1 {
			return false
		}
		count, previous = count+1, year
	}
	return count >= 2
}

// judgePositions knows the header 0,1,2 that pandas gives to columns without
// names. It is sure if pandas's index stands beside it, and in doubt above fractions.
func (t *table) judgePositions(top int) verdict {
	if top+1 == len(t.rows) || t.rows[top].width < 2 {
		return isData
	}
	next, indexed := 0, false
	for i, c := range t.cells(t.rows[top]) {
		switch {
		case i == 0 && c.text == "":
			indexed = true
		case c.text == strconv.Itoa(next):
			next++
		default:
			return isData
		}
	}
	for _, c := range t.cells(t.rows[top+1]) {
		switch {
		case indexed && c.text == "0":
			return isHeader
		case indexed:
			return positions
		case !strings.Contains(c.text, "."):
			return isData
		}
	}
	return positions
}

// tally counts the cells of each kind in one column.
type tally [kinds]int32

func (c tally) values() int32 { return c[number] + c[date] + c[quantity] }

// tallies returns a function that counts the next column of the rows below top
// that are as wide as it is, or else as most are.
func (t *table) tallies(top int) func() tally {
	var rests []row // of each, the text and width that are left
	for _, r := range t.rows[top+1:] {
		fits := r.width == t.rows[top].width || r.width == t.width || t.in.reading.Ragged
		if fits && !r.open && !t.repeats(r, top) && !t.isRule(r.text) {
			rests = append(rests, r)
		}
	}
	return func() (column tally) {
		for i := range rests {
			if r := &rests[i]; r.width > 0 {
				c, end := t.cut(r.text)
				r.text, r.width = r.text[min(end+len(t.sep), len(r.text)):], r.width-1
				column[t.in.kindInColumn(c.text)]++
			}
		}
		return column
	}
}

// repeats reports whether r is the row at top again, which says nothing of what that is.
func (t *table) repeats(r row, top int) bool {
	if r.width != t.rows[top].width {
		return false
	}
	rest := strings.TrimPrefix(r.text, byteOrderMark)
	for _, name := range t.cells(t.rows[top]) {
		c, end := t.cut(rest)
		if !strings.EqualFold(c.text, name.text) {
			return false
		}
		rest = rest[min(end+len(t.sep), len(rest)):]
	}
	return t.hasOnlyLabels(r)
}

// judge compares a row with those below it.
func (t *table) judge(top int) verdict {
	r, nextColumn := t.rows[top], t.tallies(top)
	if r.open {
		return isData // a bad record, to be reported as one
	}
	if v := t.judgePositions(top); v != isData {
		return v
	}
	if _, found := t.unitsBelow(top); found && t.hasOnlyLabels(r) {
		return isHeader
	}
	var hasValue, misplaced, headsDirtyColumn, lacksValue bool
	for i, c := range t.cells(r) {
		below := nextColumn()
		switch k := t.in.kindInColumn(c.text); {
		case k == number || k == date:
			hasValue = true
			misplaced = misplaced || below.values() == 0 && below[words] > 0 && !t.wantsNumber(i) ||
				k == date && below[date] == 0 && below[number] > 0
		case below.values() == 0:
		case k == quantity && below[quantity] > 0:
			// 25% may head a column of percentages, or be one of them.
		case k == missing:
			// An empty corner is as likely to be an unnamed column.
			lacksValue = lacksValue || i > 0 || c.text != ""
		case below[words] == 0:
			return isHeader
		case below.values() >= 3*below[words] || t.wantsNumber(i):
			headsDirtyColumn = true
		}
	}
	switch {
	case hasValue && t.hasYears(r):
		return years
	case misplaced:
		return unlike
	case hasValue:
		return isData
	case headsDirtyColumn:
		return isHeader
	case lacksValue:
		return isData
	}
	return allText
}
