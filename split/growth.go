package split

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"mrx/internal/job"
	"mrx/internal/storage/ahead"
	"mrx/split/format"
)

// A file's last line may lack its end because the file was saved so, or because
// the rest is still to be written. Only growth tells the two apart. So a reader
// that comes to the end asks whether the file has grown, and if so leaves out the
// unfinished record. If it grows only later, the job learns that at its end.

const (
	// writerDelay is how long a busy writer may take between two parts of a line.
	writerDelay = 50 * time.Millisecond
	// finishedAfter is how long a file must have rested for its growth not to be looked for.
	finishedAfter = 24 * time.Hour
)

// Measurer is Bytes of a file on another machine, which can tell its present size.
type Measurer interface {
	SizeNow() (int64, error)
}

// SizeNow returns the present size of an opened file, or the listed one if it cannot grow.
func (f File) SizeNow(opened Bytes) (int64, error) {
	if f.Stream || f.Remote() || f.InArchive() {
		return f.Size, nil
	}
	switch opened := opened.(type) {
	case *os.File:
		info, err := opened.Stat()
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	case Measurer:
		return opened.SizeNow()
	}
	return f.Size, nil
}

// HasGrown reports whether there is more in an opened file than was listed. If its
// last line is unended and has only just been written, it gives the writer a moment.
func (f File) HasGrown(opened Bytes, unended bool) (bool, error) {
	size, err := f.SizeNow(opened)
	if age := f.sinceChange(); err == nil && size == f.Size && unended && 0 <= age && age < writerDelay && !f.InArchive() {
		time.Sleep(writerDelay - age)
		size, err = f.SizeNow(opened)
	}
	return f.Grew || size > f.Size, err
}

func (f File) sinceChange() time.Duration { return time.Since(time.Unix(0, f.ID.Changed)) }

// ending is how a file ends.
type ending uint8

const (
	notReached ending = iota
	finished
	unended // without a line end, and taken for finished
	growing
)

// ending judges the end of a file's text, whose last bytes are tail.
func (r Rules) ending(file File, opened Bytes, layout job.Layout, tail []byte) (ending, error) {
	// An index takes up an unfinished line again when it is next updated.
	if len(tail) == 0 || file.Stream || r.Reading.EveryLine || layout.Format == job.Tera {
		return finished, nil
	}
	open := tail[len(tail)-1] != layout.Newline
	if !open && r.Reading.RecordStart != "" {
		return finished, nil // nothing tells whether more lines belong to the record
	}
	switch grown, err := file.HasGrown(opened, open); {
	case grown:
		return growing, err
	case open:
		return unended, err
	default:
		return finished, err
	}
}

// lastView returns the edge with which to scan the last bytes of a piece's file.
func (r *Reader) lastView(piece Piece, layout job.Layout, tail []byte) (_ format.Edge, err error) {
	if r.end == notReached && piece.Chunk == nil {
		r.end, err = r.ending(piece.File, r.opened, layout, tail)
	}
	if r.end == growing {
		return format.More, err
	}
	return format.End, err
}

// wholeLines is the content of a plain local file, less an unfinished last line
// if the file has grown by the time that the reading gets there.
func wholeLines(file File, opened Bytes, newline byte) io.Reader {
	tail := make([]byte, min(file.Size, viewSize))
	n, _ := opened.ReadAt(tail, file.Size-int64(len(tail))) // the reading meets any fault for itself
	open := int64(n - (bytes.LastIndexByte(tail[:n], newline) + 1))
	if open == 0 || open == viewSize {
		return content(file, opened)
	}
	from := file.Size - open
	last := &lastLine{file: file, opened: opened, Reader: io.NewSectionReader(file.Uncut(opened), from, open)}
	return io.MultiReader(io.LimitReader(content(file, opened), from), last)
}

type lastLine struct {
	io.Reader
	file   File
	opened Bytes
	begun  bool
}

func (l *lastLine) Read(p []byte) (int, error) {
	if !l.begun {
		if grown, err := l.file.HasGrown(l.opened, true); grown || err != nil {
			return 0, cmp.Or(err, io.EOF)
		}
		l.begun = true
	}
	return l.Reader.Read(p)
}

// NoteUnended takes those pieces of an accepted split that its Extent lists.
func (s *Source) NoteUnended(pieces []Piece, extent Extent) {
	for _, i := range extent.Unended {
		s.noteUnended(pieces[i].File)
	}
}

func (s *Source) noteUnended(file File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unended.Add(file)
}

// Growth is the files that have grown since they were listed.
type Growth struct {
	First string
	Count int
}

// add counts the files for which grew holds, of which it asks atOnce at a time.
func (g *Growth) add(files List, atOnce int, grew func(File) bool) {
	for file, grown := range ahead.Map(files.From(0), atOnce, grew) {
		if grown {
			g.First, g.Count = cmp.Or(g.First, file.Name), g.Count+1
		}
	}
}

func (f File) isRecent() bool { return f.sinceChange() < finishedAfter }

// GrowthOf looks at local files.
func GrowthOf(lists ...List) (g Growth) {
	for _, files := range lists {
		g.add(files, 1, func(file File) bool { return file.isRecent() && file.SizeOnDisk() > file.Size })
	}
	return g
}

// Growth looks at the input when the job is done. It fails if half a line has been
// taken for a record.
func (s *Source) Growth(ctx context.Context) (g Growth, _ error) {
	atOnce := 1
	if s.pinned {
		atOnce = filesAtOnce // each is a round trip to its peer
	}
	s.mu.Lock()
	unended := s.unended
	s.mu.Unlock()
	var torn Growth
	torn.add(unended, atOnce, func(file File) bool { return s.sizeNow(ctx, file) > file.Size && !s.endsLine(ctx, file) })
	if torn.Count > 0 {
		return g, &Error{File: torn.First, Err: errors.New("it grew after its unfinished last line had been read as a record; run the job again")}
	}
	for _, side := range s.sides {
		if !side.Reading.EveryLine {
			g.add(side.List, atOnce, func(file File) bool { return file.isRecent() && s.sizeNow(ctx, file) > file.Size })
		}
	}
	return g, nil
}

// sizeNow takes a file that is gone or replaced for unchanged: it has been read.
func (s *Source) sizeNow(ctx context.Context, file File) int64 {
	if file.Peer == 0 {
		return file.SizeOnDisk()
	}
	opened, err := s.opener(ctx, Piece{File: file})
	if err != nil {
		return file.Size
	}
	defer opened.Close()
	size, _ := file.SizeNow(opened)
	return size
}

// endsLine reports whether what was added to a file starts with a line end.
func (s *Source) endsLine(ctx context.Context, file File) bool {
	opened, err := s.opener(ctx, Piece{File: file})
	if err != nil {
		return false
	}
	defer opened.Close()
	var next [1]byte
	n, _ := opened.ReadAt(next[:], file.Size)
	return n == 1 && (next[0] == '\n' || next[0] == '\r')
}
