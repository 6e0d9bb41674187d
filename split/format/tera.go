package format

import (
	"errors"
	"fmt"

	"mrx/internal/column"
	"mrx/internal/word"
)

const (
	teraSize    = 100
	teraKeySize = 10
)

type teraCutter struct{ start int64 }

func (c teraCutter) Guess(data []byte, offset int64) int {
	if next := teraSize - int((offset-c.start)%teraSize+teraSize)%teraSize; next <= len(data) {
		return next
	}
	return -1
}

func (teraCutter) Whole(data []byte) int { return len(data) - len(data)%teraSize }

// teraScanner reads TeraSort's records, of which it touches no byte.
type teraScanner struct {
	fields []column.Field
	parts  []teraPart
}

type teraPart struct{ column, from, to int }

func newTeraScanner(request Request) (Scanner, error) {
	s := &teraScanner{fields: request.Fields}
	for i, f := range request.Fields {
		switch {
		case f.Kind == column.Line || f.Kind == column.Record:
			s.parts = append(s.parts, teraPart{i, 0, teraSize})
		case f.Kind == column.Position && f.Position == 1:
			s.parts = append(s.parts, teraPart{i, 0, teraKeySize})
		case f.Kind == column.Position && f.Position == 2:
			s.parts = append(s.parts, teraPart{i, teraKeySize, teraSize})
		case f.Kind == column.Position || f.Kind == column.Name:
			return nil, errors.New("a TeraSort record has only field(1), its key, and field(2), the rest")
		}
	}
	return s, nil
}

func (s *teraScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	stop := min(len(data), limit, scanSpan)
	rows := min(len(data)/teraSize, (stop+teraSize-1)/teraSize)
	startBatch(batch, s.fields)
	sizeBatch(batch, s.fields, rows)
	for row := range rows {
		batch.Starts[row], batch.Ends[row] = uint32(row*teraSize), uint32((row+1)*teraSize)
	}
	text := word.String(data)
	for _, part := range s.parts {
		dst := batch.Columns[part.column].Text
		for row := range dst {
			dst[row] = text[row*teraSize+part.from : row*teraSize+part.to]
		}
	}
	used := rows * teraSize
	if used < stop && edge != More {
		return used, fmt.Errorf("the last record has only %d of its %d bytes: the input is cut short, or is not TeraSort data", len(data)-used, teraSize)
	}
	return used, nil
}
