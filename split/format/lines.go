package format

import (
	"fmt"

	"mrx/internal/base/hint"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

// lineCutter cuts the formats whose records are single lines.
type lineCutter struct{ end lineEnd }

func (c lineCutter) Guess(data []byte, _ int64) int { return c.end.next(word.String(data), 0, More) }

func (c lineCutter) Whole(data []byte) int { return c.end.whole(word.String(data)) }

// A filler fills some of a batch's columns from its records, which it is
// given without their line ends, and adds their faults in row order.
type filler interface {
	fill(lines []string, batch *column.Batch, arena *column.Arena)
}

// lineScanner reads every format whose records are made of whole lines.
type lineScanner struct {
	fields    []column.Field
	end       lineEnd
	comment   commentPrefix
	multiline *multiline // nil if each line is a record
	prefilter *prefilter // nil if every line is wanted
	skipBlank bool
	rows      int // of a batch

	fillers                    []filler
	lineColumns, recordColumns []int
	lines                      []string
	arena                      column.Arena
}

// newLineScanner takes the filler of the named columns, or nil for the one that the format has.
func newLineScanner(layout job.Layout, request Request, named filler) (Scanner, error) {
	s := &lineScanner{
		fields:        request.Fields,
		rows:          request.rows(),
		end:           lineEndOf(layout),
		comment:       commentPrefix(request.Reading.Comment),
		lineColumns:   columnsOfKind(request.Fields, column.Line),
		recordColumns: columnsOfKind(request.Fields, column.Record),
		fillers:       unicodeChecks(request.Reading),
	}
	if request.Reading.RecordStart != "" {
		var err error
		if s.multiline, err = newMultiline(layout, request.Reading); err != nil {
			return nil, err
		}
	}
	if err := s.chooseFillers(layout.Format, request, named); err != nil {
		return nil, err
	}
	s.prefilter = s.newPrefilter(request)
	return s, nil
}

func (s *lineScanner) chooseFillers(format job.Format, request Request, named filler) error {
	names := columnsOfKind(s.fields, column.Name)
	byName, byPosition := len(names) > 0, len(columnsOfKind(s.fields, column.Position)) > 0
	var err error
	switch {
	case named != nil:
		s.skipBlank = true
	case format == job.JSONL:
		named, err = newJSONFields(request)
		s.skipBlank = true
	case format == job.Text && request.Reading.Pattern != "":
		named, err = newPatternFields(request, s.end)
		s.skipBlank, byPosition = byName || byPosition, false
	case byName && (format == job.Access || format == job.Syslog):
		named, err = newLogFields(format, request, s.end)
		s.skipBlank = true
	case byName && format == job.Logfmt:
		named = newLogfmtFields(request)
		s.skipBlank = true
	case byName:
		return fmt.Errorf("no column is named %s: the input is read as text, which has no names; "+
			"use field(N), or say how to read it with --format, --sep or --pattern", hint.Value(s.fields[names[0]].Name))
	}
	if err != nil {
		return err
	}
	if named != nil {
		s.fillers = append(s.fillers, named)
	}
	if byPosition {
		s.fillers = append(s.fillers, newTextFields(s.fields, request.Complete && !byName, s.multiline != nil))
	}
	return nil
}

func (s *lineScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	text, stop := word.String(data), min(len(data), limit, scanSpan)
	s.arena.Reset()
	startBatch(batch, s.fields)
	var used int
	if s.prefilter != nil {
		used = s.prefilter.cut(text[:stop], s.end, s.rows, batch)
	}
	switch batch.Sieved = used > 0; {
	case batch.Sieved:
	case s.multiline != nil:
		used = s.multiline.cut(text, stop, s.rows, edge, batch)
	default:
		used = s.cut(text, stop, edge, batch)
	}
	if s.skipBlank || s.comment != "" {
		s.passOver(text, batch)
	}
	sizeBatch(batch, s.fields, len(batch.Starts))
	s.fill(text, batch)
	if s.prefilter != nil && !batch.Sieved {
		s.prefilter.note(batch)
	}
	return used, nil
}

// cut sets the bounds of the lines that start before stop, and returns the end of the last.
func (s *lineScanner) cut(text string, stop int, edge Edge, batch *column.Batch) (used int) {
	ends := column.Resize(batch.Ends, s.rows+simd.Slack)
	ends = ends[:simd.LineEnds(ends, word.Bytes(text[:stop]), s.end.newline)]
	if len(ends) > 0 {
		used = int(ends[len(ends)-1])
	}
	if len(ends) < s.rows && used < stop {
		if end := s.end.next(text, stop, edge); end >= 0 {
			ends, used = append(ends, uint32(end)), end
		}
	}
	if used > 0 && text[used-1] == s.end.newline {
		batch.Newlines = len(ends)
	}
	batch.Starts, batch.Ends = column.Resize(batch.Starts, len(ends)), ends
	if len(ends) > 0 {
		batch.Starts[0] = 0
		copy(batch.Starts[1:], ends)
	}
	return used
}

// passOver drops the comments and blank records from the bounds.
func (s *lineScanner) passOver(text string, batch *column.Batch) {
	starts, ends, kept := batch.Starts, batch.Ends, 0
	for row, start := range starts {
		if (text[start] <= ' ' || s.comment != "") && s.passesOver(text[start:ends[row]]) {
			continue
		}
		starts[kept], ends[kept] = start, ends[row]
		kept++
	}
	batch.Starts, batch.Ends = starts[:kept], ends[:kept]
}

func (s *lineScanner) passesOver(record string) bool {
	return s.comment.starts(record) || s.skipBlank && record[0] <= ' ' && isBlankLine(s.end.trim(s.uncommented(record)))
}

func (s *lineScanner) fill(text string, batch *column.Batch) {
	for _, i := range s.recordColumns {
		records := batch.Columns[i].Text
		s.fillRecords(records, text, batch)
		s.end.endLast(records, &s.arena)
	}
	var lines []string
	for _, i := range s.lineColumns {
		lines = batch.Columns[i].Text
		s.fillLines(lines, text, batch)
	}
	if len(s.lineColumns) == 0 && len(s.fillers) > 0 {
		s.lines = column.Resize(s.lines, batch.Len)
		lines = s.lines
		s.fillLines(lines, text, batch)
	}
	for _, f := range s.fillers {
		f.fill(lines, batch, &s.arena)
	}
	if len(s.fillers) > 1 {
		orderFaults(batch)
	}
}

func (s *lineScanner) fillLines(dst []string, text string, batch *column.Batch) {
	if s.multiline == nil {
		fillLines(dst, text, batch, s.end)
		return
	}
	s.fillRecords(dst, text, batch)
	for row, record := range dst {
		dst[row] = s.end.trim(record)
	}
}

func (s *lineScanner) fillRecords(dst []string, text string, batch *column.Batch) {
	fillRecords(dst, text, batch)
	if s.multiline != nil && s.comment != "" {
		for row, record := range dst {
			dst[row] = s.uncommented(record)
		}
	}
}

// uncommented returns a record without the comments among its further lines.
func (s *lineScanner) uncommented(record string) string {
	if s.comment == "" {
		return record
	}
	var out []byte
	copied := 0
	for at := s.end.next(record, 0, End); at < len(record); {
		end := s.end.next(record, at, End)
		if s.comment.starts(record[at:end]) {
			if copied == 0 {
				out = s.arena.Tail(len(record))
			}
			out, copied = append(out, record[copied:at]...), end
		}
		at = end
	}
	if copied == 0 {
		return record
	}
	return s.arena.Keep(append(out, record[copied:]...))
}
