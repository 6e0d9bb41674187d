package detect

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"mrx/internal/job"
	"mrx/internal/value/decimal"
)

// separators are those that are found unaided.
const separators = ",;\t|"

// findTable samples an input that is known to be a table.
func (in *input) findTable(f job.Format) (*table, error) {
	if f == job.TSV {
		return in.sample(f, "\t", in.start), nil
	}
	announced, body := in.sepLine()
	if sep := cmp.Or(in.reading.Sep, announced); sep != "" {
		return in.sample(f, sep, body), nil
	}
	best, rival := in.bestTable(f)
	if rival != nil && !best.short {
		return nil, best.eitherSeparator(rival)
	}
	return best, nil
}

func (t *table) eitherSeparator(rival *table) error {
	return fmt.Errorf("cannot tell whether %q or %q separates the columns; say which with --sep, or give --format text",
		t.sep[0], rival.sep[0])
}

// sepLine reads the line with which a file tells Excel its separator. It
// returns "" and the input's start if there is none.
func (in *input) sepLine() (_ string, body int) {
	const prefix = "sep="
	line, complete := in.lineAt(in.start)
	s := strings.TrimPrefix(strings.TrimRight(line, "\r\n"), `"`)
	if !complete || len(s) <= len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return "", in.start
	}
	// Saving the file again may have quoted the line, or padded it like a row.
	sep := s[len(prefix)]
	if sep == '"' || unicode.IsLetter(rune(sep)) || unicode.IsDigit(rune(sep)) || strings.Trim(s[len(prefix):], `" `+string(rune(sep))) != "" {
		return "", in.start
	}
	return string([]byte{sep}), in.start + len(line)
}

// bestTable tries each separator. It returns the best reading, and another if
// that is just as good. Tabs give a table of the format tabbed.
func (in *input) bestTable(tabbed job.Format) (best, rival *table) {
	front := in.front()
	for sep := range strings.SplitSeq(separators, "") {
		if !strings.Contains(front, sep) {
			continue
		}
		f := job.CSV
		if sep == "\t" {
			f = tabbed
		}
		t := in.sample(f, sep, in.start)
		if len(t.rows) == 0 && in.whole {
			return t, nil // nothing but separators
		}
		if in.tabbed && sep == "\t" && t.width > 1 {
			return t, nil
		}
		if !t.splits() {
			continue
		}
		if best == nil {
			best = t
		} else if order := compareReadings(t, best); order > 0 {
			best, rival = t, nil
		} else if order == 0 {
			rival = t
		}
	}
	if best == nil {
		best = in.oneColumn()
	}
	return best, rival
}

// front returns the first lines, in which a separator must show to be tried.
func (in *input) front() string {
	end := in.start
	for line := range in.lines(sampleRows / 4) {
		end += strings.Index(in.text[end:], line) + len(line)
	}
	return in.text[in.start:end]
}

// oneColumn samples an input that no separator splits.
func (in *input) oneColumn() *table {
	if first := in.first; first != nil && first.Format == job.CSV && first.Width == 1 {
		return in.sample(job.CSV, first.Sep, in.start)
	}
	t := in.sample(job.CSV, ",", in.start)
	if t.isColumnOfCommaNumbers() {
		return in.sample(job.CSV, ";", in.start)
	}
	return t
}

// isColumnOfCommaNumbers reports whether the table is one column of numbers such
// as 1,5, as it is saved where semicolons separate columns. A lone heading shows
// it, or else --decimal-comma.
func (t *table) isColumnOfCommaNumbers() bool {
	if t.sep != "," || len(t.rows) == 0 || t.in.needs.MaxPosition > 1 {
		return false
	}
	headed := t.rows[0].width == 1 && kindOf(strings.TrimSpace(t.rows[0].text)) == words
	if !headed && t.in.needs.Mark != decimal.Comma {
		return false
	}
	found := false
	for _, r := range t.rows {
		if r.width > 1 {
			found = kindOf(strings.TrimSpace(r.text)) == number
			if !found {
				break
			}
		}
	}
	return found
}

// splits reports whether the separator gives the table more than one column.
func (t *table) splits() bool {
	if top, hits := t.namedRow(); hits > 0 {
		return t.rows[top].width > 1
	}
	return len(t.rows) > 0 && (t.width > 1 || t.rows[0].width > 1 && (t.sep == "," || t.in.reading.Ragged)) && !t.isColumnOfCommaNumbers()
}

// compareReadings is positive if a is the likelier reading of one input.
func compareReadings(a, b *table) int {
	_, aHits := a.namedRow()
	_, bHits := b.namedRow()
	if order := cmp.Or(
		cmp.Compare(aHits, bHits),
		compareBool(a.width > 1, b.width > 1),
		cmp.Compare(a.steady*len(b.rows), b.steady*len(a.rows)),
		compareBool(a.likeFirst(), b.likeFirst()),
		compareBool(a.sep == "\t", b.sep == "\t"), // text rarely holds one
	); order != 0 {
		return order
	}
	aStrays, aValues := a.weigh(b.sep)
	bStrays, bValues := b.weigh(a.sep)
	return cmp.Or(cmp.Compare(bStrays, aStrays), cmp.Compare(aValues, bValues))
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// likeFirst reports whether the table is cut like the job's first input.
func (t *table) likeFirst() bool {
	first := t.in.first
	return first != nil && first.Sep == t.sep && first.Width == t.width
}

// weigh counts the cells of bare text that hold a rival separator, and the
// cells that are numbers or dates. So "rye;1,5" is cut at the semicolon.
func (t *table) weigh(rival string) (strays, values int) {
	for _, r := range t.rows {
		for _, c := range t.cells(r) {
			switch k := kindOf(c.text); {
			case k == number || k == date:
				values++
			case !c.quoted && strings.Contains(c.text, rival):
				strays++
			}
		}
	}
	return strays, values
}
