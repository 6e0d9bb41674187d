package split

import (
	"bytes"
	"context"
	"io"

	"mrx/internal/job"
	"mrx/split/format"
)

// Measure returns the decoded length of a side, and an upper bound on the number of
// its records. It reports false if there are more than most bytes, or if it
// cannot tell without using up a pipe. It is called after Firsts.
func (s *Source) Measure(ctx context.Context, side int, most int64) (length, records int64, ok bool) {
	if s.Unread(side) > most {
		return 0, 0, false
	}
	for f, file := range s.sides[side].List.All() {
		var n, count int64
		if head := s.open[place{side, f}]; head != nil && head.parquet != nil {
			n, count, ok = head.measureParquet(most - length)
		} else if head != nil && head.err == io.EOF {
			n, count, ok = int64(len(head.buffer)), mostRecords(head.buffer, head.layout)+1, true
		} else if file.Stream {
			return 0, 0, false
		} else {
			n, count, ok = s.measureFile(ctx, file, s.sides[side].Rules, most-length)
		}
		if !ok {
			return 0, 0, false
		}
		length, records = length+n, records+count
	}
	return length, records, true
}

// measureFile leaves it to the tasks to report a file that cannot be read.
func (s *Source) measureFile(ctx context.Context, file File, rules Rules, most int64) (length, records int64, ok bool) {
	text, err := s.openStream(ctx, file, rules, s.headRoom())
	if err != nil {
		return 0, 0, false
	}
	defer text.close()
	if text.parquet != nil {
		return text.measureParquet(most)
	}
	for length <= most {
		data, edge, err := text.view(length, viewSize)
		length, records = length+int64(len(data)), records+mostRecords(data, text.layout)
		if err != nil || edge == format.End {
			return length, records + 1, err == nil
		}
	}
	return 0, 0, false
}

func (s *stream) measureParquet(most int64) (length, records int64, ok bool) {
	if s.parquet.Rows() > most {
		return 0, 0, false
	}
	length, err := s.parquet.Measure(most)
	return length, s.parquet.Rows(), err == nil && length <= most
}

// mostRecords bounds the records that end in some text.
func mostRecords(text []byte, layout job.Layout) int64 {
	if layout.Framing != job.OnePerLine {
		return int64(len(text)+1) / 2
	}
	return int64(bytes.Count(text, []byte{layout.Newline}))
}
