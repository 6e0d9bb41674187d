package mapstage

import (
	"bytes"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/logindex"
	"mrx/internal/logindex/linetime"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
	"mrx/split/format"
)

// timer computes an index's --time for each line. What would be a bad record
// elsewhere is only a line whose time cannot be read.
type timer struct {
	*Task
	source  string
	layout  *job.Layout
	fields  []column.Field
	program *expr.Program
	scanner format.Scanner // nil if the file lacks what --time reads
	batch   column.Batch
	found   []linetime.Time
	lineOf  []int // for each record of the batch
}

// open turns to a log whose lines have the given layout.
func (t *timer) open(log job.Log, lines job.Layout) (logindex.Timer, error) {
	t.source, t.layout, t.scanner = log.Name, lines.Fields, nil
	if t.layout == nil || t.layout.Newline != '\n' {
		return t.times, nil
	}
	calendar := timestamp.Calendar{Year: linetime.NoYear, Zone: logindex.CalendarOf(log).Zone}
	if log.Year != 0 {
		calendar.Year, calendar.Start = log.Year, timestamp.LogStart([]byte(lines.Head))
	}
	return t.times, t.compile(t.layout, calendar)
}

func (t *timer) compile(layout *job.Layout, calendar timestamp.Calendar) error {
	side, err := t.Plan.TimeSide(*layout, calendar)
	if err != nil {
		return err
	}
	if t.program, err = side.Compile(); err != nil {
		return err
	}
	reading := t.Plan.Job.Reading
	t.fields, reading.KeepTotal = side.Input.Fields, job.Yes
	if scanner, err := format.NewScanner(*layout, format.Request{Reading: reading, Fields: t.fields, First: *layout, Rows: t.Stage.BatchRows()}); err == nil {
		t.scanner = scanner
	}
	return nil
}

// times is a logindex.Timer.
func (t *timer) times(lines []byte, offset int64) ([]linetime.Time, error) {
	count, layout := countLines(lines), t.layout
	if len(lines) > 0 && lines[len(lines)-1] != '\n' {
		count++
	}
	t.found = column.Resize(t.found, count)
	for i := range t.found {
		t.found[i] = linetime.None
		if t.scanner == nil {
			t.found[i] = linetime.Unreadable
		}
	}
	if t.scanner == nil {
		return t.found, nil
	}
	at := int(min(max(layout.Start-offset, 0), int64(len(lines))))
	for line := countLines(lines[:at]); at < len(lines); {
		text := lines[at:]
		if layout.Format == job.CSV {
			text = unquotedFront(text)
		}
		used, err := t.scan(text, offset+int64(at), line)
		if err != nil {
			return nil, err
		}
		at, line = at+used, line+countLines(text[:used])
	}
	return t.found, nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// unquotedFront returns the lines before the first that has a quote, or else
// that one. No row then spans lines, so none depends on where a batch ends.
func unquotedFront(text []byte) []byte {
	quote := bytes.IndexByte(text, '"')
	if quote < 0 {
		return text
	}
	if start := bytes.LastIndexByte(text[:quote], '\n') + 1; start > 0 {
		return text[:start]
	}
	return firstLine(text)
}

// scan finds the times of some lines at the front of text, and returns their length.
func (t *timer) scan(text []byte, offset int64, line int) (int, error) {
	b := &t.batch
	// A record that stops a scan comes first in the next, and is passed over there.
	used, _ := t.scanner.Scan(text, len(text), format.End, b)
	if used == 0 {
		t.found[line] = linetime.Unreadable
		return len(firstLine(text)), nil
	}
	t.lineOf = column.Resize(t.lineOf, b.Len)
	for row, from := 0, uint32(0); row < b.Len; row++ {
		line, from = line+countLines(text[from:b.Starts[row]]), b.Starts[row]
		t.lineOf[row] = line
	}
	t.addPlaces(offset)
	result, err := t.program.Run(b, int(t.Share.Longest), func(rows *expr.Rows) error {
		for i, seconds := range rows.Columns[0].Num[:rows.Len] {
			if !seconds.Missing() {
				t.found[t.lineOf[rows.Records[i]]] = linetime.Of(seconds)
			}
		}
		return nil
	})
	for _, fault := range result.Faults {
		t.found[t.lineOf[fault.Row]] = linetime.Unreadable
	}
	return used, err
}

func (t *timer) addPlaces(offset int64) {
	for i, field := range t.fields {
		v := &t.batch.Columns[i]
		switch field.Kind {
		case column.File:
			*v = column.Vector{Type: column.Text, Text: v.Text[:0]}
			for range t.batch.Len {
				v.Text = append(v.Text, t.source)
			}
		case column.Offset:
			*v = column.Vector{Type: column.Number, Num: v.Num[:0]}
			for _, start := range t.batch.Starts[:t.batch.Len] {
				v.Num = append(v.Num, decimal.Int(offset+int64(start)))
			}
		default:
		}
	}
}
