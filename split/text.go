package split

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/split/format"
)

// textRecords are the Records that a scanner finds in a window on text.
type textRecords struct {
	*Reader
	piece   Piece
	window  window
	layout  job.Layout
	scanner format.Scanner

	data   []byte // the latest view
	offset int64  // of data
	lines  int64  // before data
	want   int    // the size of a view
	// scanned says that step is what came of data, and has not been acted on.
	scanned bool
	step    scanStep
}

// scanStep is the outcome of scanning one view.
type scanStep struct {
	n                int
	edge             format.Edge
	last             bool // the view reaches the end of the input
	readErr, scanErr error
}

// readText hands on the records of a piece of text.
func (r *Reader) readText(piece Piece, w window, layout job.Layout, visit func(*Batch) error) (err error) {
	t := &textRecords{Reader: r, piece: piece, window: w, layout: layout, want: viewSize}
	r.batch.LogStart = layout.LogStart
	if !piece.Continues {
		t.lines = layout.StartLines
		r.extent.TitleRows += int64(layout.TitleRows)
	}
	if t.scanner, err = r.newScanner(piece.File.Name, layout); err == nil {
		t.offset, err = t.start()
	}
	if err != nil {
		return piece.blame(err)
	}
	if piece.Continues {
		r.extent.Start = t.offset
	}
	if err := r.drain(piece, t, visit); err != nil {
		return err
	}
	r.extent.End, r.extent.Lines = t.offset, t.lines
	return nil
}

// start finds the piece's first record.
func (t *textRecords) start() (int64, error) {
	piece := t.piece
	if !piece.Guessed || piece.Start <= t.layout.Start {
		return max(piece.Start, t.layout.Start), nil
	}
	cutter, err := format.NewCutter(t.layout, t.Reading)
	if err != nil {
		return 0, err
	}
	data, _, err := t.window.view(piece.Start-1, viewSize)
	if at := cutter.Guess(data, piece.Start-1); at > 0 {
		return piece.Start - 1 + int64(at), err
	}
	return piece.End, err
}

func (r *Reader) newScanner(file string, layout job.Layout) (format.Scanner, error) {
	if err := r.checkFamily(layout.Format); err != nil {
		return nil, err
	}
	fields, err := r.bindFolders(file, layout)
	if err != nil {
		return nil, err
	}
	return format.NewScanner(layout, format.Request{Reading: r.Reading, Fields: fields, First: *r.First, Complete: r.Complete, Rows: r.Rows, Wanted: r.Wanted})
}

// checkFamily fails if whole records of a format would stand among those of another.
func (r *Reader) checkFamily(f job.Format) error {
	if slices.Contains(r.Fields, column.Field{Kind: column.Record}) && r.First.Format.Family() != f.Family() {
		return fmt.Errorf("its %s records cannot be written among the %s records of the first input; choose one reading with --format", f, r.First.Format)
	}
	return nil
}

func (t *textRecords) Next(b *column.Batch) error {
	for {
		if t.scanned {
			if err := t.advance(); err != nil {
				return err
			}
		}
		if t.offset >= t.piece.End {
			return io.EOF
		}
		if err := t.scan(b); err != nil {
			return t.piece.blame(err)
		}
		if b.Len > 0 && t.step.n > 0 {
			t.batch.data = t.data
			t.addOffsets(b)
			memory.ExpectRecord(t.step.n)
			return nil
		}
	}
}

// scan fills b from a view at the offset.
func (t *textRecords) scan(b *column.Batch) (err error) {
	s := &t.step
	t.data, s.edge, s.readErr = t.window.view(t.offset, t.want)
	s.last = s.edge == format.End
	if s.last {
		if s.edge, err = t.lastView(t.piece, t.layout, t.data); err != nil {
			return err
		}
	}
	b.Headers, b.Newlines, b.Sieved = 0, 0, false
	s.n, s.scanErr = t.scanner.Scan(t.data, int(min(t.piece.End-t.offset, int64(len(t.data)))), s.edge, b)
	t.tookUnended = t.tookUnended || s.last && t.end == unended && s.n == len(t.data)
	t.extent.RepeatedHeaders += int64(b.Headers)
	t.scanned = true
	return nil
}

// advance goes past what was scanned. A fault is given only now, after the records before it.
func (t *textRecords) advance() error {
	t.scanned = false
	switch s := &t.step; {
	case s.scanErr != nil:
		return t.blameAt(s.n, s.scanErr)
	case s.n > 0:
		lines := int64(t.batch.Newlines)
		if lines == 0 {
			lines = t.countLines(s.n)
		}
		t.lines += lines
		if t.batch.Sieved {
			t.Unwanted += lines - int64(t.batch.Len)
		}
		t.offset += int64(s.n)
		t.extent.Bytes += int64(s.n)
		if !t.decoding {
			t.Done.Add(int64(s.n))
			t.extent.Fetched += int64(s.n)
		}
	case s.readErr != nil:
		return t.piece.blame(s.readErr)
	case s.edge != format.More:
		t.piece.End = t.offset
	case s.last:
		// No later split may take up the record that is still being written.
		t.offset = max(t.offset, t.piece.File.Size)
		t.piece.End = t.offset
	case t.want < int(t.Share.Longest):
		t.want = min(2*t.want, int(t.Share.Longest))
	default:
		return t.blameAt(0, tooLong(t.window, t.offset, t.data, t.layout))
	}
	return nil
}

func (t *textRecords) addOffsets(b *column.Batch) {
	for i, field := range t.Fields {
		if v := &b.Columns[i]; field.Kind == column.Offset {
			v.Type, v.Num = column.Number, column.Resize(v.Num, b.Len)
			for row := range v.Num {
				v.Num[row] = decimal.Int(t.offset + int64(b.Starts[row]))
			}
		}
	}
}

func (t *textRecords) Raw(row int) string {
	record := word.String(t.data[t.batch.Starts[row]:t.batch.Ends[row]])
	if record == "" || record[len(record)-1] != t.layout.Newline {
		return record + t.layout.LineEnd
	}
	return record
}

func (t *textRecords) Blame(row int, err error) error {
	return t.blameAt(int(t.batch.Starts[row])+format.FaultOffset(err), err)
}

func (t *textRecords) blameAt(at int, err error) error {
	return &Error{File: t.piece.File.Name, Line: t.lines + t.countLines(at) + 1, Err: err}
}

func (t *textRecords) countLines(n int) int64 {
	if t.layout.Format == job.Tera {
		return int64(n / job.TeraRecord)
	}
	return int64(bytes.Count(t.data[:n], []byte{t.layout.Newline}))
}

// Text returns the records of a batch of text as they were read, and the file that they are from.
func (b *Batch) Text() (text []byte, file string, layout job.Layout) {
	t := b.Records.(*textRecords)
	return b.data[b.Starts[0]:b.Ends[b.Len-1]], t.piece.File.Name, t.layout
}
