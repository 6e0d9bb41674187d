package format

import (
	"errors"
	"fmt"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

type teraCutter struct{ start int64 }

func (c teraCutter) Guess(data []byte, offset int64) int {
	if next := job.TeraRecord - int((offset-c.start)%job.TeraRecord+job.TeraRecord)%job.TeraRecord; next <= len(data) {
		return next
	}
	return -1
}

func (teraCutter) Whole(data []byte) int { return len(data) - len(data)%job.TeraRecord }

// teraScanner reads TeraSort's records, of which it touches no byte.
type teraScanner struct {
	fields []column.Field
	parts  []teraPart
}

type teraPart struct{ column, from, to int }

func newTeraScanner(request Request) (Scanner, error) {
	s := &teraScanner{fields: request.Fields}
	for i, f := range request.Fields {
		switch at, _ := f.Place(2); {
		case f.Kind == column.Line || f.Kind == column.Record:
			s.parts = append(s.parts, teraPart{i, 0, job.TeraRecord})
		case f.Kind == column.Position && at == 0:
			s.parts = append(s.parts, teraPart{i, 0, job.TeraKey})
		case f.Kind == column.Position && at == 1:
			s.parts = append(s.parts, teraPart{i, job.TeraKey, job.TeraRecord})
		case f.Kind == column.Position || f.Kind == column.Name:
			return nil, errors.New("a TeraSort record has only field(1), its key, and field(2), the rest")
		}
	}
	return s, nil
}

func (s *teraScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	stop := min(len(data), limit, scanSpan)
	rows := min(len(data)/job.TeraRecord, (stop+job.TeraRecord-1)/job.TeraRecord)
	startBatch(batch, s.fields)
	sizeBatch(batch, s.fields, rows)
	for row := range rows {
		batch.Starts[row], batch.Ends[row] = uint32(row*job.TeraRecord), uint32((row+1)*job.TeraRecord)
	}
	text := word.String(data)
	for _, part := range s.parts {
		dst := batch.Columns[part.column].Text
		for row := range dst {
			dst[row] = text[row*job.TeraRecord+part.from : row*job.TeraRecord+part.to]
		}
	}
	used := rows * job.TeraRecord
	if used < stop && edge != More {
		return used, fmt.Errorf("the last record has only %d of its %d bytes: the input is cut short, or is not TeraSort data", len(data)-used, job.TeraRecord)
	}
	return used, nil
}
