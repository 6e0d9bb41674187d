package split

import (
	"bytes"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/split/format"
)

// Batch is some records of a split, with what it takes to tell where they stood.
type Batch struct {
	column.Batch
	file   string
	layout job.Layout
	data   []byte
	lines  int64 // before data
}

// Raw returns a record as it was read, with a line end.
func (b *Batch) Raw(row int) string {
	record := word.String(b.data[b.Starts[row]:b.Ends[row]])
	if record == "" || record[len(record)-1] != b.layout.Newline {
		return record + b.layout.LineEnd
	}
	return record
}

// Blame returns err as the fault of a record.
func (b *Batch) Blame(row int, err error) error {
	return b.blameAt(int(b.Starts[row])+format.FaultOffset(err), err)
}

func (b *Batch) blameAt(at int, err error) error {
	return &Error{File: b.file, Line: b.lines + b.countLines(at) + 1, Err: err}
}

func (b *Batch) countLines(n int) int64 {
	if b.layout.Format == job.Tera {
		return int64(n / job.TeraRecord)
	}
	return int64(bytes.Count(b.data[:n], []byte{b.layout.Newline}))
}

// addPlaces fills the columns that tell where each record lies.
func (r *Reader) addPlaces(offset int64) {
	b := &r.batch
	for i, field := range r.Fields {
		v := &b.Columns[i]
		switch field.Kind {
		case column.File:
			v.Type, v.Text, v.Tags = column.Text, column.Resize(v.Text, b.Len), nil
			for row := range v.Text {
				v.Text[row] = b.file
			}
		case column.Offset:
			v.Type, v.Num = column.Number, column.Resize(v.Num, b.Len)
			for row := range v.Num {
				v.Num[row] = decimal.Int(offset + int64(b.Starts[row]))
			}
		default:
		}
	}
}
