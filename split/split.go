// Package split turns input files into splits, the stretches that map tasks
// read, and reads a split as batches of records. Plain files are cut anywhere,
// and mapped a window at a time or, on many cores, copied. Pipes are cut into chunks by one reader.
// An archive is one split, unless it is most of the input and is cut like a pipe.
// Parquet is cut like a plain file, and read by package parquet. An index
// is cut between its blocks.
package split

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"mrx/internal/job"
	"mrx/internal/storage"
)

// Split is a contiguous stretch of one side's input: some whole files, or one
// part of a large file or stream.
type Split struct {
	Pieces []Piece
	// Progress is the fraction of the input that comes before it, as far as is known.
	Progress float64
}

// Size is the number of bytes that the split takes in its files, or in an index stands for.
func (s Split) Size() (size int64) {
	for _, piece := range s.Pieces {
		if piece.Excerpt != nil {
			size += piece.Excerpt.Size
		} else {
			size += max(0, piece.End-piece.Start)
		}
	}
	return size
}

// Pack returns the split with only its first piece, and the whole files that
// follow that in an eighth of the memory.
func (s Split) Pack() (first Split, rest List) {
	for _, piece := range s.Pieces[1:] {
		rest.Add(piece.File)
	}
	if len(rest.blocks) > 0 {
		rest.blocks = [][]byte{slices.Concat(rest.blocks...)} // without the room to grow
	}
	s.Pieces = []Piece{s.Pieces[0]}
	return s, rest
}

// Unpack undoes Pack.
func (s Split) Unpack(rest List) Split {
	s.Pieces = slices.Grow(slices.Clip(s.Pieces), rest.Len())
	for _, file := range rest.All() {
		s.Pieces = append(s.Pieces, whole(file))
	}
	return s
}

func whole(file File) Piece { return Piece{File: file, Start: file.Skip, End: file.Size} }

// Piece is the records of one file that start from Start up to End.
type Piece struct {
	File       File
	Start, End int64
	// Continues says that the split before holds this file's earlier records.
	Continues bool
	// Guessed says that Start may lie inside a record. Where the reader takes
	// the first record to start must then be proved by the split before.
	Guessed bool
	// Sample says that any records from about this place will do.
	Sample bool
	Chunk  *Chunk // the bytes, if they come from a stream
	// Excerpt, if set, is what to read of File, which is a segment of an index.
	Excerpt *Excerpt
	// Threads is how many the piece may keep busy, if it is one of a few large archives.
	Threads int
}

func (p Piece) blame(err error) error { return &Error{File: p.File.Name, Err: err} }

// Chunk is a stretch of a stream that holds whole records.
type Chunk struct {
	Data   []byte
	Layout job.Layout
	Last   bool
	// Spool, if not 0, says that Data is empty and an Opener has the bytes.
	Spool   int
	release func()
}

// Release lets the stream reuse the split's memory.
func (s Split) Release() {
	for _, piece := range s.Pieces {
		if piece.Chunk != nil && piece.Chunk.Spool == 0 {
			piece.Chunk.release()
		}
	}
}

// Extent says what reading a split covered.
type Extent struct {
	// Start is where the first piece's first record was taken to start, and End
	// is where the record after the last piece starts.
	Start, End int64
	Lines      int64 // in the last piece
	Bytes      int64 // decoded
	Fetched    int64 // of the files as they are stored
	// TitleRows and RepeatedHeaders were passed over.
	TitleRows, RepeatedHeaders int64
	// Unended lists the pieces whose file's last line had no end, and was taken for finished.
	Unended []int
}

// Error is a fault at a place in the input.
type Error struct {
	File string
	// Line counts from 1 at the start of the piece; 0 is the file as a whole.
	Line int64
	// Row says that Line counts rows: of a Parquet file, or of the earlier stage's result that File describes.
	Row bool
	Err error
}

func (e *Error) Error() string {
	name := e.File
	if name == storage.Stdin {
		name = "standard input"
	}
	if e.Row {
		return fmt.Sprintf("row %d of %s: %v", e.Line, name, e.Err)
	}
	if named, ok := errors.AsType[*fs.PathError](e.Err); ok && e.Line == 0 && named.Path == name {
		return e.Err.Error()
	}
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", name, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", name, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }
