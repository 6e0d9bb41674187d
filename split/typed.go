package split

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/scratch"
	"mrx/internal/storage/unpack"
	"mrx/internal/value/column"
	"mrx/split/parquet"
)

// A Parquet file is cut at any byte, as text is, without a look at its footer: a
// piece stands for the same share of its rows. It has to be read from its end, so
// one that comes from a pipe or an archive is first copied to scratch space.

// mostForPages is what a task's buffer gives up for the pages of Parquet.
const mostForPages = 128 * memory.MiB

var errNotParquet = errors.New("it does not start as a Parquet file does; if it is text, name its --format")

// mayBeParquet reports whether the rules leave it to a file's first bytes to make it Parquet.
func (r Rules) mayBeParquet() bool {
	return r.Reading.Format == job.Parquet || r.Reading.Format == "" && r.Reading.Pattern == "" && r.Reading.RecordStart == "" && !r.Reading.EveryLine
}

// isParquet judges an input by its first bytes. It fails if they belie its name, or --format.
func (r Rules) isParquet(name string, head []byte) (bool, error) {
	switch {
	case !r.mayBeParquet() || len(head) == 0:
		return false, nil
	case unpack.IsParquet(head):
		return true, nil
	case r.Reading.Format == job.Parquet || strings.HasSuffix(name, ".parquet"):
		return false, errNotParquet
	}
	return false, nil
}

// ShareFor returns a task's share with more room to unpack, if its input is Parquet.
// Its pages take that, and its buffer is the smaller for it.
func (r Rules) ShareFor(share memory.Share) memory.Share {
	if r.First.Format == job.Parquet {
		share.Unpack += max(0, min((share.Buffer()-share.Longest)/2, mostForPages))
	}
	return share
}

// parquetRecords are the Records of a stretch of a Parquet file.
type parquetRecords struct {
	*parquet.Reader
	piece Piece
	// done is told how far the reading has come, as a share of the piece's bytes.
	done func(share float64)
}

func (p *parquetRecords) Next(b *column.Batch) error {
	err := p.Reader.Next(b)
	if err != nil && err != io.EOF {
		return p.piece.blame(err)
	}
	p.done(p.Progress())
	return err
}

func (p *parquetRecords) Blame(row int, err error) error {
	return &Error{File: p.piece.File.Name, Line: p.Before() + int64(row) + 1, Row: true, Err: err}
}

// readParquet hands on the rows of a piece of a file of the given size.
func (r *Reader) readParquet(piece Piece, content io.ReaderAt, size int64, visit func(*Batch) error) error {
	if err := r.checkFamily(job.Parquet); err != nil {
		return piece.blame(err)
	}
	// Pages also have the room of a window on text.
	file, err := parquet.Open(content, size, r.Share.Unpack+r.Share.Longest)
	if err != nil {
		return piece.blame(err)
	}
	defer file.Close()
	defer func() {
		r.extent.Bytes += file.Fetched
		if !r.decoding {
			r.extent.Fetched += file.Fetched
		}
	}()
	fields, err := r.bindFolders(piece.File.Name, file.Layout())
	if err != nil {
		return piece.blame(err)
	}
	reader, err := file.NewReader(parquet.Request{
		Fields: fields, First: *r.First, Union: r.Reading.Union, Complete: r.Complete, KeepsRecords: r.KeepsRecords,
		Filter: r.Filter, Zone: r.Zone, Missing: r.Missing, Rows: cmp.Or(r.Rows, column.BatchRows), Longest: int(r.Share.Longest),
		Remote: piece.File.Remote(), Start: piece.Start, End: piece.End, Sample: piece.Sample,
	})
	if err != nil {
		return piece.blame(err)
	}
	var told int64
	records := &parquetRecords{reader, piece, func(share float64) {
		if now := int64(share * float64(piece.End-piece.Start)); !r.decoding {
			r.Done.Add(now - told)
			told = now
		}
	}}
	// Its columns are the reader's own, so no scanner may inherit them.
	r.batch.Batch = column.Batch{}
	defer func() { r.batch.Batch = column.Batch{} }()
	if err := r.drain(piece, records, visit); err != nil {
		return err
	}
	records.done(1)
	r.extent.End, r.extent.Lines = piece.End, reader.Covered()
	return nil
}

// readPackedParquet reads a small Parquet file that comes out of an archive.
func (r *Reader) readPackedParquet(piece Piece, w window, visit func(*Batch) error) error {
	data, _, err := w.view(0, int(r.Share.Longest)+1)
	if err == nil && len(data) > int(r.Share.Longest) {
		err = &memory.ShortError{What: "a Parquet file inside an archive", Need: memory.Size(len(data))}
	}
	if err != nil {
		return piece.blame(err)
	}
	piece.End = int64(len(data))
	return r.readParquet(piece, bytes.NewReader(data), piece.End, visit)
}

// readFooter gives the head of a Parquet file its layout.
func (s *stream) readFooter(content io.ReaderAt, size int64, room memory.Size) (err error) {
	if s.parquet, err = parquet.Open(content, size, room); err == nil {
		s.layout, s.size = s.parquet.Layout(), size
	}
	return err
}

// spoolParquet copies the rest of a stream that has turned out to be Parquet, and reads its footer.
func (s *Source) spoolParquet(head *stream, room memory.Size) (err error) {
	create := s.Scratch
	if create == nil {
		create = scratch.New(nil).Create
	}
	if head.spool, err = create(); err != nil {
		return err
	}
	content := io.Reader(bytes.NewReader(head.buffer))
	if head.err == nil {
		content = io.MultiReader(content, head.source)
	} else if head.err != io.EOF {
		return head.err
	}
	size, err := io.Copy(head.spool, content)
	if err != nil {
		return fmt.Errorf("copying Parquet, which is read from its end, to scratch space (--tmp): %w", err)
	}
	head.buffer = nil
	return head.readFooter(head.spool, size, room)
}

// addSpooled cuts a Parquet file that has been copied to scratch space.
func (c *splitter) addSpooled(head *stream) {
	c.mu.Lock()
	c.spools, head.spool = append(c.spools, head.spool), nil
	chunk := &Chunk{Layout: job.Layout{Format: job.Parquet}, Spool: len(c.spools)}
	c.mu.Unlock()
	file := head.file
	file.Size = head.size
	for start := int64(0); start < file.Size && !c.stopped; {
		end := min(start+c.sizeAt(file.Size-start), file.Size)
		c.alone(Piece{File: file, Start: start, End: end, Continues: start > 0, Chunk: chunk}, 0)
		start = end
	}
}
