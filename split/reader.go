package split

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/split/format"
)

const (
	// viewSize is what a scanner is shown, until a record turns out longer.
	viewSize = 96 << 10
	// leastMapped is the size below which reading is cheaper than mapping.
	leastMapped = 256 << 10
	mapStretch  = 4 << 20
)

// Reader reads splits of one side on one goroutine.
type Reader struct {
	Rules
	Fields   []column.Field
	Complete bool // see format.Request
	Rows     int  // likewise
	Share    memory.Share
	Open     Opener
	// Lend, if set, may give a mapping of a whole plain file that outlasts the reader.
	Lend func(File, *os.File) []byte
	// Done grows by the bytes of the split's files as they are read.
	Done *atomic.Int64

	batch  Batch
	buffer []byte
	extent Extent
	// Of the file being read: whether it is an archive or encoded, and how it ends.
	opened   Bytes
	decoding bool
	end      ending
	// tookUnended says that its unended last line has been given as a record.
	tookUnended bool
}

// Read hands each batch of a split to visit. Its Extent has a Start even if it fails.
func (r *Reader) Read(ctx context.Context, s Split, visit func(*Batch) error) (Extent, error) {
	r.extent = Extent{Start: s.Pieces[0].Start}
	for i, piece := range s.Pieces {
		err := r.readPiece(ctx, piece, visit)
		if r.tookUnended {
			r.extent.Unended = append(r.extent.Unended, i)
		}
		if err != nil {
			return r.extent, err
		}
	}
	return r.extent, nil
}

func (r *Reader) readPiece(ctx context.Context, piece Piece, visit func(*Batch) error) error {
	chunk := piece.Chunk
	r.decoding, r.end, r.tookUnended = false, notReached, false
	if chunk != nil && chunk.Spool == 0 {
		return r.scan(piece, chunkWindow{chunk, piece.Start}, chunk.Layout, visit)
	}
	opened, err := r.Open(ctx, piece)
	if err != nil {
		return err
	}
	defer opened.Close()
	if chunk != nil {
		spooled := &readWindow{source: io.NewSectionReader(opened, 0, piece.End), goesOn: !chunk.Last}
		return r.scan(piece, spooled, chunk.Layout, visit)
	}
	r.opened = opened
	err = r.readFile(piece, opened, visit)
	// A file that has changed is the cause of whatever else went wrong.
	if changed := piece.File.Verify(opened); changed != nil {
		return changed
	}
	return err
}

// counting adds what is read through it to done.
type counting struct {
	io.Reader
	done *atomic.Int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.done.Add(int64(n))
	return n, err
}

func (r *Reader) readFile(piece Piece, opened Bytes, visit func(*Batch) error) (err error) {
	blame := func(err error) error { return &Error{File: piece.File.Name, Err: err} }
	if r.decoding, err = r.packed(piece.File, opened); err != nil {
		return blame(err)
	}
	var w window
	local, _ := opened.(*os.File)
	if whole := piece.Start == 0 && piece.End == piece.File.Size; local == nil || r.decoding || whole && piece.File.Size < leastMapped {
		read := &readWindow{source: content(piece.File, opened), buffer: r.buffer[:0]}
		defer func() { r.buffer = read.buffer }()
		if r.decoding {
			text, err := r.decode(piece.File, counting{read.source, r.Done}, r.Share.Unpack)
			if err != nil {
				return blame(err)
			}
			defer text.Close()
			read.source, piece.End = text, 1<<62
		}
		w = read
	} else {
		mapped := &mappedWindow{file: local, size: piece.File.Size, stretch: min(mapStretch, int(r.Share.Longest))}
		defer mapped.close()
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() {
			if memory.Faulted(recover()) {
				err = blame(errCut)
			}
		}()
		if w = mapped; r.Lend != nil {
			if whole := r.Lend(piece.File, local); whole != nil {
				w = chunkWindow{Chunk: &Chunk{Data: whole, Last: true}}
			}
		}
	}
	layout, empty, err := r.layout(piece.File.Name, w, r.Share.Longest)
	if err != nil {
		return blame(err)
	}
	if empty && layout.Format.Delimited() {
		r.extent.End = piece.End
		return nil
	}
	return r.scan(piece, w, layout, visit)
}

// start finds a piece's first record.
func (r *Reader) start(piece Piece, w window, layout job.Layout) (int64, error) {
	if !piece.Guessed || piece.Start <= layout.Start {
		return max(piece.Start, layout.Start), nil
	}
	cutter, err := format.NewCutter(layout, r.Reading)
	if err != nil {
		return 0, err
	}
	data, _, err := w.view(piece.Start-1, viewSize)
	if at := cutter.Guess(data, piece.Start-1); at > 0 {
		return piece.Start - 1 + int64(at), err
	}
	return piece.End, err
}

func (r *Reader) newScanner(layout job.Layout) (format.Scanner, error) {
	first := *r.First
	wantsRecord := slices.Contains(r.Fields, column.Field{Kind: column.Record})
	if wantsRecord && first.Format.Family() != layout.Format.Family() {
		return nil, fmt.Errorf("its %s records cannot be written among the %s records of the first input; choose one reading with --format",
			layout.Format, first.Format)
	}
	return format.NewScanner(layout, format.Request{Reading: r.Reading, Fields: r.Fields, First: first, Complete: r.Complete, Rows: r.Rows})
}

func (r *Reader) scan(piece Piece, w window, layout job.Layout, visit func(*Batch) error) error {
	b := &r.batch
	b.file, b.layout, b.lines, b.LogStart = piece.File.Name, layout, 0, layout.LogStart
	if !piece.Continues {
		b.lines = layout.StartLines
		r.extent.TitleRows += int64(layout.TitleRows)
	}
	scanner, err := r.newScanner(layout)
	if err != nil {
		return &Error{File: b.file, Err: err}
	}
	offset, err := r.start(piece, w, layout)
	if err != nil {
		return &Error{File: b.file, Err: err}
	}
	if piece.Continues {
		r.extent.Start = offset
	}
	for want := viewSize; offset < piece.End; {
		data, edge, readErr := w.view(offset, want)
		last := edge == format.End
		if last {
			if edge, err = r.lastView(piece, layout, data); err != nil {
				return &Error{File: b.file, Err: err}
			}
		}
		b.data, b.Headers = data, 0
		n, scanErr := scanner.Scan(data, int(min(piece.End-offset, int64(len(data)))), edge, &b.Batch)
		r.tookUnended = r.tookUnended || last && r.end == unended && n == len(data)
		r.extent.RepeatedHeaders += int64(b.Headers)
		if b.Len > 0 && n > 0 {
			r.addPlaces(offset)
			memory.ExpectRecord(n)
			if err := visit(b); err != nil {
				return err
			}
		}
		switch {
		case scanErr != nil:
			return b.blameAt(n, scanErr)
		case n > 0:
			b.lines += b.countLines(n)
			offset += int64(n)
			if r.extent.Bytes += int64(n); !r.decoding {
				r.Done.Add(int64(n))
			}
		case readErr != nil:
			return &Error{File: b.file, Err: readErr}
		case edge != format.More:
			piece.End = offset
		case last:
			// No later split may take up the record that is still being written.
			offset = max(offset, piece.File.Size)
			piece.End = offset
		case want < int(r.Share.Longest):
			want = min(2*want, int(r.Share.Longest))
		default:
			return b.blameAt(0, tooLong(w, offset, data, layout))
		}
	}
	r.extent.End, r.extent.Lines = offset, b.lines
	return nil
}
