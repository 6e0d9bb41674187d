package parquet

import (
	"io"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// Measure returns the length of the file's values as text, or stops at some length above most.
// The footer cannot tell it: a dictionary's entry may stand for any number of rows.
func (f *File) Measure(most int64) (length int64, _ error) {
	request := Request{Rows: column.BatchRows, Longest: f.room.limit, End: f.size}
	for i, t := range f.Layout().Schema.Columns {
		if t.Kind != job.KindUnread {
			request.Fields = append(request.Fields, column.Field{Kind: column.Position, Position: i + 1})
		}
	}
	r, err := f.NewReader(request)
	if err != nil {
		return 0, err
	}
	var b column.Batch
	for length <= most {
		if err := r.Next(&b); err == io.EOF {
			break
		} else if err != nil {
			return 0, err
		}
		length += int64(b.Len * (len(b.Columns) + 1))
		for _, v := range b.Columns {
			for _, text := range v.Text {
				length += int64(len(text))
			}
		}
	}
	return length, nil
}
