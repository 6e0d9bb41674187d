// Package emit writes one task's share of a stage's result: in the output's
// format if the stage is the last, and as records for the next stage if not.
package emit

import (
	"errors"
	"io"
	"iter"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/output/parquet"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
)

// ErrFull says that the task has given all the rows that are wanted of it.
var ErrFull = errors.New("the limit is reached")

// These bound the formatted text that is held.
const (
	rowsAtOnce = 256
	textAtOnce = 128 << 10
)

// Run is where the result goes. Its errors stick, and are given by Err.
type Run interface {
	io.Writer
	Put(pieces ...string)
	AppendPair(data string, keyLen int)
	Err() error
}

// Emitter writes rows to a Run.
type Emitter struct {
	run     Run
	last    bool
	rows    int64
	limit   int64
	longest memory.Size
	encoder *encode.Encoder
	out     io.Writer             // of a last stage: run, or what leads to it
	member  io.WriteCloser        // compresses into run; nil for plain output
	array   *encode.ElementWriter // nil unless the output is one
	table   *parquet.Table        // nil unless the output is Parquet
	drafts  *parquet.Encoder
	codes   rowcode.Encoder
	text    []byte
	arena   column.Arena
}

// New returns an Emitter that takes up to limit rows, of up to longest bytes
// each if they are to be read again. The compressor may be nil.
func New(p *plan.Plan, stage *plan.Stage, run Run, limit int64, longest memory.Size, compressor *encode.Compressor) *Emitter {
	e := &Emitter{run: run, last: stage.Last, limit: limit, longest: longest, out: run, table: p.Parquet, encoder: encode.NewEncoder(p.Style)}
	if compressor != nil {
		e.member = compressor.Start(run)
		e.out = e.member
	}
	if p.Style.Format == job.JSON {
		e.array = &encode.ElementWriter{W: e.out}
		e.out = e.array
	}
	return e
}

// Count is the number of rows written.
func (e *Emitter) Count() int64 { return e.rows }

// admit returns how many of n rows are still wanted.
func (e *Emitter) admit(n int) int {
	if e.limit != job.NoLimit {
		n = int(min(int64(n), e.limit-e.rows))
	}
	e.rows += int64(n)
	return n
}

func (e *Emitter) status() error {
	if err := e.run.Err(); err != nil {
		return err
	}
	if e.rows == e.limit {
		return ErrFull
	}
	return nil
}

// Records writes whole records as they are.
func (e *Emitter) Records(records []string) error {
	records = records[:e.admit(len(records))]
	if e.array != nil {
		return e.elements(records)
	}
	if e.member == nil {
		e.run.Put(records...)
		return e.status()
	}
	// A compressor takes many records at once faster than each alone.
	var ends [rowsAtOnce]uint32
	e.text = column.Resize(e.text, textAtOnce/4)
	for len(records) > 0 {
		text, n := word.Bytes(records[0]), simd.Concat(e.text, 0, 0, [][]string{records}, 0, ends[:min(len(records), len(ends))])
		if n > 0 {
			text = e.text[:ends[n-1]]
		}
		if _, err := e.member.Write(text); err != nil {
			return err
		}
		records = records[max(n, 1):]
	}
	return e.status()
}

// Text writes so many whole lines of a last stage that has no limit and writes no array.
func (e *Emitter) Text(lines []byte, n int) error {
	e.rows += int64(n)
	if _, err := e.out.Write(lines); err != nil {
		return err
	}
	return e.status()
}

// elements writes whole records for an array.
func (e *Emitter) elements(records []string) error {
	for _, record := range records {
		if err := encode.CheckUTF8(record); err != nil {
			return err
		}
		if err := e.array.WriteElement(encode.Element(record, &e.arena)); err != nil {
			return err
		}
		e.arena.Reset()
	}
	return e.status()
}

// Lines writes a command's lines, which the next stage takes as they are.
func (e *Emitter) Lines(lines []string) error {
	if e.last {
		return e.Records(lines)
	}
	for _, line := range lines[:e.admit(len(lines))] {
		e.run.AppendPair(line, 0)
	}
	return e.status()
}

// Rows writes the rows of columns from from up to to.
func (e *Emitter) Rows(columns []*column.Vector, from, to int) error {
	to = from + e.admit(to-from)
	if !e.last {
		for _, row := range e.codes.Rows(columns, to)[from:] {
			if len(row) > int(e.longest) {
				return &memory.ShortError{What: "a row that is used further", Need: memory.Size(len(row))}
			}
			e.run.AppendPair(row, 0)
		}
		return e.status()
	}
	if e.table != nil {
		return e.draft(columns, from, to)
	}
	for from < to {
		var err error
		end, size := column.Fitting(columns, from, min(to, from+rowsAtOnce), textAtOnce)
		if size > textAtOnce {
			err = e.encoder.WriteLongRow(e.out, columns, from, nil)
		} else {
			err = e.shortRows(columns, from, end)
		}
		if err != nil {
			return err
		}
		from = end
	}
	return e.status()
}

func (e *Emitter) shortRows(columns []*column.Vector, from, to int) error {
	e.text = e.encoder.AppendRows(e.text[:0], columns, from, to)
	if err := e.encoder.Check(e.text); err != nil {
		return err
	}
	_, err := e.out.Write(e.text)
	return err
}

// LongRow writes one row of a last stage whose cells in long come in pieces.
func (e *Emitter) LongRow(columns []*column.Vector, row int, long map[int]iter.Seq2[string, error]) error {
	switch {
	case e.admit(1) == 0:
	case e.table != nil:
		return e.draftLongRow(columns, row, long)
	default:
		if err := e.encoder.WriteLongRow(e.out, columns, row, long); err != nil {
			return err
		}
	}
	return e.status()
}

// Close ends the compressed member or the row group, if there is one. Without rows, the run stays empty.
func (e *Emitter) Close() error {
	if e.drafts != nil {
		return e.drafts.Close()
	}
	if e.member != nil && e.rows > 0 {
		return e.member.Close()
	}
	return nil
}
