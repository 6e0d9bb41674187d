package detect

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/value/decimal"
)

// infer finds the layout of an input whose format neither a flag nor its name gives.
func (in *input) infer(mayBeTable bool) (job.Layout, error) {
	named := len(in.needs.Names) > 0
	firstFormat := job.Format("")
	if in.first != nil {
		firstFormat = in.first.Format
	}
	// A log is read by its names also for a job that turns them into columns.
	logByName := named || in.needs.AllFields && in.needs.MaxPosition == 0
	if !named && firstFormat == job.Text || !logByName && !mayBeTable && firstFormat != job.JSONL {
		return in.textLayout()
	}
	switch shown := len(slices.Collect(in.lines(2))); {
	case shown < 2 && in.worthWaiting():
		return job.Layout{}, ErrShortHead
	case shown > 0:
	case in.whole && (named || firstFormat.Delimited() || logByName && in.first != nil):
		return in.layoutAs(job.TSV) // an empty table, which lacks no column of the first input
	case named && !in.whole:
		return job.Layout{}, ErrShortHead
	default:
		return in.textLayout()
	}

	if sep, _ := in.sepLine(); mayBeTable && sep != "" {
		return in.layoutAs(job.CSV)
	}
	if in.tabbed && in.isTabbed() {
		return in.layoutAs(job.TSV)
	}
	log := in.logFormat()
	if logByName {
		if f := in.chosenEnvelope(log, mayBeTable); f != "" {
			return in.layoutAs(f)
		}
	}
	if log != "" && log == firstFormat || logByName && (log == job.JSONL || log == job.Access) {
		return in.layoutAs(log)
	}
	if log != "" && !logByName {
		return in.textLayout()
	}
	if mayBeTable {
		if l, isTable, err := in.inferTable(log); isTable || err != nil {
			return l, err
		}
	}
	switch {
	case !logByName:
	case firstFormat == job.Syslog || firstFormat == job.CRI:
		return in.layoutAs(firstFormat)
	case log == job.Logfmt || in.hasNamedKey():
		return in.layoutAs(job.Logfmt)
	case firstFormat == job.JSONL || firstFormat == job.Access || firstFormat == job.Logfmt:
		return in.layoutAs(firstFormat)
	case named && in.envelope() != "":
		return in.layoutAs(in.envelope()) // whose scanner offers its names
	}
	return in.textLayout()
}

// inferTable returns the input's layout if it is a table. log is the other
// format that its lines have, if any.
func (in *input) inferTable(log job.Format) (l job.Layout, isTable bool, err error) {
	t, rival := in.bestTable(job.TSV)
	if len(t.rows) == 0 {
		return l, false, nil
	}
	top, v := t.findTop()
	_, hits := t.namedRow()
	switch {
	case hits > 0 || t.likeFirst():
		isTable = true
	case t.width < 2 || log != "":
	case len(in.needs.Names) > 0 || in.reading.Header == job.Yes || in.reading.Union || in.reading.Escape != 0:
		isTable = t.isSteady(top)
	case in.reading.Ragged:
		isTable = true
	case v == isHeader && t.isPlain(top):
		isTable = true
	case in.needs.MaxPosition > 0:
		isTable, err = t.beatsBlanks(top)
	default:
		// As text, the preamble would count as records.
		isTable = in.top < in.start && t.sep == "\t" && t.width > 2 && t.steady == len(t.rows) && v == isData
	}
	switch {
	case !isTable:
		return l, false, err
	case rival != nil:
		return l, true, t.eitherSeparator(rival)
	}
	if l, err = t.layout(top, v); err != nil && err != ErrShortHead {
		err = fmt.Errorf("%w (or --format text, if it is not a table)", err)
	}
	return l, true, err
}

// isTabbed reports whether the first line has the three cells that any list of a genome's features has.
func (in *input) isTabbed() bool {
	for line := range in.lines(1) {
		return strings.Count(line, "\t") >= 2
	}
	return false
}

// isSteady reports whether the rows from top on have one width, a few bad ones aside.
func (t *table) isSteady(top int) bool {
	return t.in.reading.Ragged || 4*t.steady >= 3*(len(t.rows)-top) || t.surplusBelow(top) != noSurplus
}

// isPlain reports whether the table, with its header at top, could hardly be
// anything else.
func (t *table) isPlain(top int) bool {
	header := t.rows[top]
	// Words above rows of tabs are as likely a title, unless R has quoted them.
	s := t.surplusBelow(top)
	fits := header.width == t.width || s == emptyLast || s == rowNames && t.allQuoted(header)
	return t.isSteady(top) && fits && t.hasOnlyLabels(header) && t.steady > top
}

// beatsBlanks decides for a job that counts fields whether to cut them at the
// separator or at blanks. It fails if both fit the job and disagree.
func (t *table) beatsBlanks(top int) (bool, error) {
	c := t.compareWithBlanks(top)
	switch {
	case c.longEnough == 0:
		return 2*t.steady > c.rows, nil
	case !t.isSteady(top) || t.width < t.in.needs.MaxPosition || c.prose:
		return false, nil
	case t.sep == "," && t.in.needs.Mark == decimal.Comma && c.blankFaults == 0 && c.longEnough == c.rows:
		return false, nil
	case c.cellFaults > c.blankFaults:
		return false, nil
	case c.longEnough < c.rows || c.blankFaults > c.cellFaults || c.agree:
		return true, nil
	}
	return false, fmt.Errorf("its fields can be cut at %q or at blanks, with different results; give --format %s or --format text",
		t.sep[0], t.format)
}

// comparison is how a table's rows fare when cut at blanks instead.
type comparison struct {
	rows       int
	longEnough int // rows with as many blank-cut fields as the job reads
	// The faults are text where the job wants a number, in each reading.
	cellFaults, blankFaults int
	agree                   bool // on all fields up to the last that the job reads
	prose                   bool // the separator is punctuation, between words
}

func (t *table) compareWithBlanks(top int) comparison {
	last := t.in.needs.MaxPosition
	c := comparison{rows: len(t.rows) - top, agree: true, prose: t.sep == "," || t.sep == ";"}
	var fields []string
	for _, r := range t.rows[top:] {
		fields = fields[:0]
		for field := range strings.FieldsFuncSeq(r.text, isBlank) {
			if t.wantsNumber(len(fields)) && kindOf(field) == words {
				c.blankFaults++
			}
			fields = append(fields, field)
			if len(fields) == last {
				c.longEnough++
				break
			}
		}
		for i, cell := range t.cells(r) {
			if t.wantsNumber(i) && kindOf(cell.text) == words {
				c.cellFaults++
			}
			c.agree = c.agree && (i >= len(fields) || cell.text == fields[i])
			c.prose = c.prose && (i == 0 || cell.text == "" || cell.spaced && kindOf(cell.text) == words)
		}
	}
	return c
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' }
