package format

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/logline"
)

// CRINames returns the names of the fields of a Kubernetes container's log, in order.
func CRINames() []string { return []string{"time", "stream", "message"} }

// LooksLikeCRI reports whether line is one of a Kubernetes container's log.
func LooksLikeCRI(line string) bool {
	_, _, ok := logline.ParseCRI(line)
	return ok
}

// criRecord is a message and the lines that hold its parts.
type criRecord struct {
	values     [logline.CRIWidth]string // of its first line, and empty if that is bad
	start, end int
	parts      int
}

// criCutter cuts a log into runs: stretches of lines at whose end no message is
// unfinished. A run has several records if one stream wrote between the parts of the other.
type criCutter struct {
	end     lineEnd
	comment commentPrefix
}

// appendRun adds the records of the run that starts at text[at], and returns its
// end. That is -1, and nothing is added, if more input is needed.
func (c criCutter) appendRun(records []criRecord, text string, at int, edge Edge) ([]criRecord, int) {
	first := len(records)
	unfinished := [2]int{-1, -1} // the record of each stream
	for {
		end := c.end.next(text, at, edge)
		if end < 0 {
			return records[:first], -1
		}
		line := c.end.trim(text[at:end])
		values, partial, ok := logline.ParseCRI(line)
		switch {
		case c.comment.starts(line) || !ok && isBlankLine(line):
		case !ok:
			records = append(records, criRecord{start: at, end: end, parts: 1})
		default:
			open := &unfinished[0]
			if values[logline.CRIStream] == "stderr" {
				open = &unfinished[1]
			}
			if *open < 0 {
				*open, records = len(records), append(records, criRecord{values: values, start: at})
			}
			records[*open].end = end
			records[*open].parts++
			if !partial {
				*open = -1
			}
		}
		if at = end; unfinished == [2]int{-1, -1} || len(records)-first == logline.MostInterleaved || at == len(text) && edge != More {
			return records, at
		}
	}
}

func (c criCutter) Guess(data []byte, _ int64) int {
	text := word.String(data)
	at := c.end.next(text, 0, More)
	if at >= 0 {
		_, at = c.appendRun(nil, text, at, More)
	}
	return at
}

func (c criCutter) Whole(data []byte) int {
	text := word.String(data[:c.end.whole(word.String(data))])
	var records []criRecord
	for at := 0; ; {
		// The lines before the next that may be partial are each a run.
		tag := strings.Index(text[at:], " P")
		if tag < 0 {
			return len(text)
		}
		start := strings.LastIndexByte(text[:at+tag], c.end.newline) + 1
		if records, at = c.appendRun(records[:0], text, start, More); at < 0 {
			return start
		}
	}
}

// criScanner reads the logs that Kubernetes keeps of containers.
type criScanner struct {
	criCutter
	fields     []column.Field
	rows       int
	wanted     []binding
	positional *textFields // or nil

	records []criRecord
	lines   []string
	arena   column.Arena
}

func newCRICutter(layout job.Layout, reading job.Reading) criCutter {
	return criCutter{lineEndOf(layout), commentPrefix(reading.Comment)}
}

func newCRIScanner(layout job.Layout, request Request) (Scanner, error) {
	wanted, err := bindNames(request.Fields, CRINames())
	s := &criScanner{criCutter: newCRICutter(layout, request.Reading), fields: request.Fields, rows: request.rows(), wanted: wanted}
	if len(columnsOfKind(s.fields, column.Position)) > 0 {
		s.positional = newTextFields(s.fields, false, true)
	}
	return s, err
}

func (s *criScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (used int, _ error) {
	text, stop := word.String(data), min(len(data), limit, scanSpan)
	s.records = s.records[:0]
	for used < stop && len(s.records) < s.rows {
		records, end := s.appendRun(s.records, text, used, edge)
		if end < 0 || len(records) > s.rows && len(s.records) > 0 {
			break
		}
		s.records, used = records, end
	}
	s.fill(text, batch)
	return used, nil
}

func (s *criScanner) fill(text string, batch *column.Batch) {
	s.arena.Reset()
	startBatch(batch, s.fields)
	sizeBatch(batch, s.fields, len(s.records))
	s.lines = column.Resize(s.lines, batch.Len)
	for row := range s.records {
		r := &s.records[row]
		batch.Starts[row], batch.Ends[row], s.lines[row] = uint32(r.start), uint32(r.end), text[r.start:r.end]
		if r.parts > 1 {
			s.lines[row], r.values[logline.CRIMessage] = s.join(s.lines[row], r.values[logline.CRIStream])
		}
		if r.values[logline.CRITime] == "" && len(s.wanted) > 0 {
			addFault(batch, row, fmt.Errorf("%s is not a line of a container's log, which has a time, stdout or stderr, and F or P", hint.Value(s.end.trim(s.lines[row]))))
		}
		for _, w := range s.wanted {
			batch.Columns[w.column].Text[row] = r.values[w.source]
		}
	}
	for i, f := range s.fields {
		if f.Kind == column.Record {
			copy(batch.Columns[i].Text, s.lines)
			s.endAll(batch.Columns[i].Text)
		}
	}
	for row, record := range s.lines {
		s.lines[row] = s.end.trim(record)
	}
	for i, f := range s.fields {
		if f.Kind == column.Line {
			copy(batch.Columns[i].Text, s.lines)
		}
	}
	if s.positional != nil {
		s.positional.fill(s.lines, batch, &s.arena)
	}
}

// endAll gives a line end to the record that has the input's last line, which need not be the last record.
func (s *criScanner) endAll(records []string) {
	for row := range records {
		s.end.endLast(records[row:row+1], &s.arena)
	}
}

// join returns the lines of text that belong to a stream, and their messages as one.
func (s *criScanner) join(text, stream string) (lines, message string) {
	collect := func(pick func(line, message string) string) string {
		out := s.arena.Tail(len(text))
		for rest := text; rest != ""; {
			line := rest[:s.end.next(rest, 0, End)]
			if values, _, _ := logline.ParseCRI(s.end.trim(line)); values[logline.CRIStream] == stream && !s.comment.starts(line) {
				out = append(out, pick(line, values[logline.CRIMessage])...)
			}
			rest = rest[len(line):]
		}
		return s.arena.Keep(out)
	}
	return collect(func(line, _ string) string { return line }), collect(func(_, message string) string { return message })
}
