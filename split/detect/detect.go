// Package detect finds how an input is laid out: its format, line ends,
// separator, titles and header. It looks only at the first bytes and at what
// the job needs, so the answer is the same wherever and however often it is
// asked. Where the evidence allows two readings, it names the flag that
// settles them instead of guessing.
package detect

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/split/format"
)

// HeadSize is how much of an input Layout wants to see at first.
const HeadSize = 64 << 10

const (
	// patience is the size of head beyond which no more is asked for just to
	// have more evidence.
	patience = 16 * HeadSize
	// sampleRows is the number of rows or lines that count as evidence.
	sampleRows = 100

	byteOrderMark = format.ByteOrderMark
)

// ErrShortHead asks for another call with a head twice as long.
var ErrShortHead = errors.New("the first record is too long to find the format from")

// Layout finds the layout of the input called name from head, its first
// decoded bytes; whole says that there are no more. For every input but a
// job's first, first is the layout of that one. The result does not refer to
// the memory of head, and may share its names with first.
//
// An empty table has Width 0. So has an empty input of no known format if the
// job names columns, so that it lacks none of them.
func Layout(name string, head []byte, whole bool, r job.Reading, needs job.Needs, first *job.Layout) (job.Layout, error) {
	return LayoutWithin(0, name, head, whole, r, needs, first)
}

// LayoutWithin is Layout, and fails with a *memory.ShortError if the columns take more than room. A room of 0 is no limit.
func LayoutWithin(room memory.Size, name string, head []byte, whole bool, r job.Reading, needs job.Needs, first *job.Layout) (job.Layout, error) {
	in := input{text: word.String(head), whole: whole, reading: r, needs: needs, first: first, room: room}
	return in.layout(name)
}

func (in *input) layout(name string) (job.Layout, error) {
	known := KnownFormat(name, in.reading, in.needs)
	if known == job.Tera {
		return job.Layout{Format: job.Tera}, nil
	}
	if err := RefuseUnmarkedUTF16(word.Bytes(in.text), in.reading); err != nil && known != job.Lines {
		return job.Layout{}, err
	}
	if first := in.first; first != nil && first.Format.Delimited() && first.Width == 0 {
		in.first = nil
	}
	if known != job.Lines && strings.HasPrefix(in.text, byteOrderMark) {
		in.start = len(byteOrderMark)
	}
	in.newline = in.findNewline(known)
	if err := in.skipLines(); err != nil {
		return job.Layout{}, err
	}
	size := len(in.text)
	if in.whole {
		in.text = in.text[:max(in.start, format.FooterStart(in.text, in.newline, in.reading.SkipFooter))]
	}
	in.top, in.tabbed = in.start, isTabbedName(name)
	if known == "" && !in.reading.EveryLine && in.reading.Header != job.Yes && isAlignmentHeader(in.text[in.start:]) {
		return in.alignmentLayout()
	}
	if l, found, err := in.w3cLayout(known, !isLogName(name)); found {
		return l, err
	}
	if known != job.Text && known != job.Lines {
		if err := in.skipPreamble(known); err != nil {
			return job.Layout{}, err
		}
	}
	if l, found, err := in.framedJSON(known); found {
		return l, cmp.Or(in.refusal, err)
	}
	in.adoptOptionalNames(known, !isLogName(name))
	var l job.Layout
	var err error
	if known == "" {
		l, err = in.infer(!isLogName(name))
	} else {
		l, err = in.layoutAs(known)
	}
	if l.Format.Delimited() && l.Width == 0 && l.Start == int64(len(in.text)) {
		l.Start = int64(size) // A footer alone is as empty.
	}
	return l, cmp.Or(in.refusal, err)
}

// KnownFormat returns the format that flags or the name give, or "".
func KnownFormat(name string, r job.Reading, needs job.Needs) job.Format {
	known := r.Format
	switch {
	case known != "":
	case r.Pattern != "" || r.RecordStart != "":
		known = job.Text
	case r.Sep != "":
		known = job.CSV
	default:
		known = FormatOfName(name)
	}
	switch {
	case !needs.PlainSort || known == job.Tera || known == job.Lines || known.Delimited() && !r.ZeroEnded:
		return known
	case r.RecordStart != "":
		return job.Text
	}
	return job.Lines
}

// input is a head under examination.
type input struct {
	text    string // a view of the caller's bytes: clone what is kept
	whole   bool
	reading job.Reading
	needs   job.Needs
	first   *job.Layout
	room    memory.Size // for the columns

	// stalled says that no more evidence is to be waited for.
	stalled bool

	newline byte
	top     int // past the byte order mark and --skip-lines
	start   int // past the preamble too
	// tabbed says that the name or the preamble is that of a table cut at tabs.
	tabbed bool
	// refusal says that some evidence was left out for lack of memory, so no finding counts.
	refusal error
}

// worthWaiting reports whether to ask for a longer head when this one shows little.
func (in *input) worthWaiting() bool { return !in.whole && !in.stalled && len(in.text) < patience }

func (in *input) layoutAs(f job.Format) (job.Layout, error) {
	if f.Delimited() {
		t, err := in.findTable(f)
		if err != nil {
			return job.Layout{}, err
		}
		top, v := t.findTop()
		// A first look is no use if it stops to ask, and its result shows the names that it took.
		if in.needs.Describes && (v == allText || v == years) && t.mayNameColumns(top) {
			l, err := t.layout(top, isHeader)
			l.HeaderAssumed = true
			return l, err
		}
		return t.layout(top, v)
	}
	l := in.layoutFrom(f, in.start)
	var err error
	switch f {
	case job.Lines:
		l.LineEnd = string(in.newline)
	case job.Text:
		return in.textLayout()
	case job.Access:
		l.Names = format.AccessNames()
		if in.reading.LogFormat != "" {
			l.Names, err = format.TemplateNames(in.reading.LogFormat, slices.Concat(in.needs.Names, in.needs.Optional))
		}
	case job.Syslog, job.CRI:
		l.Names = fixedNames(f)
	case job.JSONL, job.Logfmt:
		l.Names, l.Paths, err = in.findKeys(f)
	}
	return l, err
}

// layoutFrom returns a layout whose first record lies at start.
func (in *input) layoutFrom(f job.Format, start int) job.Layout {
	firstLine, _ := in.lineAt(in.start)
	preamble := in.preamble()
	return job.Layout{
		Titles:     preamble,
		Preamble:   len(preamble),
		Format:     f,
		Newline:    in.newline,
		LineEnd:    in.lineEndOf(firstLine),
		Start:      int64(start),
		StartLines: int64(strings.Count(in.text[:start], string(in.newline))),
	}
}

// textLayout takes the first line for a header only if --header says so. Its
// words name nothing, since a heading may hold blanks.
func (in *input) textLayout() (l job.Layout, err error) {
	in.start = in.top // Text has no preamble: each line is a record.
	start, header := in.start, ""
	for in.reading.Header == job.Yes && header == "" && start < len(in.text) {
		line, complete := in.lineAt(start)
		if !complete {
			return l, ErrShortHead
		}
		start += len(line)
		if !in.isComment(line) {
			header = line
		}
	}
	l = in.layoutFrom(job.Text, start)
	l.Header = in.keepLine(header, l.LineEnd)
	if in.reading.Pattern != "" {
		l.Names, err = format.PatternNames(in.reading.Pattern)
	} else if in.needs.AllFields && in.first == nil {
		l.Width = in.mostFields()
	}
	return l, err
}

// mostFields is the greatest number of blank-cut fields in a line of the head.
func (in *input) mostFields() (most int) {
	for line := range in.lines(len(in.text)) {
		n := 0
		for range strings.FieldsFuncSeq(line, isBlank) {
			n++
		}
		most = max(most, n)
	}
	return most
}
