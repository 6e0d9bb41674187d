package format

import (
	"bytes"
	"errors"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// isFramed reports whether an input's records are JSON values, wherever its lines end.
func isFramed(layout job.Layout, reading job.Reading) bool {
	return layout.Framing != job.OnePerLine && !reading.EveryLine
}

// FaultOffset returns how far into its record a fault lies, so that a record
// of many lines is blamed at the right one. It is 0 if the fault does not say.
func FaultOffset(err error) int {
	if syntax, ok := errors.AsType[*jsonscan.SyntaxError](err); ok {
		return syntax.Offset
	}
	return 0
}

// EndFinder measures a record that is too long to hold, of which seen is the
// front. The function takes the bytes after that, a stretch at a time, and
// returns the index of the record's last byte, or -1.
func EndFinder(layout job.Layout, seen []byte) func([]byte) int {
	var gauge jsonscan.Gauge
	if layout.Framing != job.OnePerLine && gauge.End(seen) < 0 {
		return gauge.End
	}
	return func(data []byte) int { return bytes.IndexByte(data, layout.Newline) }
}

// jsonCutter finds the records of JSON that is not cut by its lines.
type jsonCutter struct{ records jsonscan.Sequence }

func newJSONCutter(layout job.Layout) (Cutter, error) {
	picker, err := jsonscan.NewPicker(nil, false)
	return jsonCutter{jsonscan.Sequence{Picker: picker, Elements: layout.Framing == job.Elements}}, err
}

func (c jsonCutter) Guess(data []byte, _ int64) int { return c.records.Guess(word.String(data)) }

// Whole reads every record, since nothing near the end of data is sure to tell
// how deep it lies.
func (c jsonCutter) Whole(data []byte) int {
	text := word.String(data)
	used := jsonscan.SkipSpace(text)
	for used < len(text) {
		record, err := c.records.Read(text[used:], jsonscan.Anything, 0, nil, nil)
		if errors.Is(err, jsonscan.ErrShort) {
			break
		} else if err != nil {
			return len(text) // for Scan to report
		}
		used += record.Next
	}
	return used
}

// jsonScanner finds each record's end in the pass that picks its fields.
type jsonScanner struct {
	*jsonFields
	records jsonscan.Sequence
	fields  []column.Field
	rows    int // of a batch

	lineColumns, recordColumns []int
	arena                      column.Arena
}

func newJSONScanner(layout job.Layout, request Request) (Scanner, error) {
	named, err := newJSONFields(request)
	if err != nil {
		return nil, err
	}
	return &jsonScanner{
		jsonFields:    named,
		records:       jsonscan.Sequence{Picker: named.picker, Elements: layout.Framing == job.Elements},
		fields:        request.Fields,
		rows:          request.rows(),
		lineColumns:   columnsOfKind(request.Fields, column.Line),
		recordColumns: columnsOfKind(request.Fields, column.Record),
	}, nil
}

var restAt = [...]jsonscan.Rest{More: jsonscan.Anything, Boundary: jsonscan.Records, End: jsonscan.Nothing}

func (s *jsonScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (used int, err error) {
	text, stop := word.String(data), min(len(data), limit, scanSpan)
	s.arena.Reset()
	startBatch(batch, s.fields)
	sizeBatch(batch, s.fields, s.rows)
	s.bind(batch)
	row := 0
	for used = jsonscan.SkipSpace(text); used < stop && row < s.rows; row++ {
		var record jsonscan.Record
		if record, err = s.records.Read(text[used:], restAt[edge], row, s.vectors, &s.arena); err != nil {
			break
		}
		if record.Bad != nil {
			s.refuse(batch, row, record.Bad)
		}
		if len(s.lineColumns)+len(s.recordColumns) > 0 {
			s.setLine(batch, row, text[used:used+record.End], record.Bad == nil)
		}
		batch.Starts[row], batch.Ends[row] = uint32(used), uint32(used+record.End)
		used += record.Next
	}
	sizeBatch(batch, s.fields, row)
	s.bind(batch)
	if errors.Is(err, jsonscan.ErrShort) {
		return used, nil
	}
	return used + FaultOffset(err), err
}

// setLine gives a record the text that it would have in JSON Lines.
func (s *jsonScanner) setLine(batch *column.Batch, row int, value string, valid bool) {
	out := s.arena.Tail(len(value) + 1)
	if valid {
		out = jsonscan.AppendCompact(out, value)
	}
	record := s.arena.Keep(append(out, '\n'))
	for _, i := range s.recordColumns {
		batch.Columns[i].Text[row] = record
	}
	for _, i := range s.lineColumns {
		batch.Columns[i].Text[row] = record[:len(record)-1]
	}
}
