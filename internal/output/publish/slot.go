package publish

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mrx/internal/output/encode"
	"mrx/internal/output/parquet"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
)

// A Slot is where another process writes for a Destination: a new file at Path,
// one in a store, or a stretch of the SharedFile.
type Slot struct {
	Path           string
	Stored         remote.Slot
	Offset, Length int64
	// Afar says that the stretch is written from another machine: see sharedBlock.
	Afar bool
	// Summed says that a checkpoint wants the checksum of what is written.
	Summed bool
}

// Filled is a slot that has been written.
type Filled struct {
	Slot
	Size   int64
	Sum    uint32   // CRC-32C, if Summed
	Pieces []string // of an upload
	// Head and Tail are the ends of a stretch that were not written.
	Head, Tail []byte
}

// PartFrame is a Frame whose rows are Packed or Parquet, as a plain value.
type PartFrame struct {
	Preamble string
	Codec    encode.Codec
	Array    bool
	// Folders says that the runs are divided into folders, each of which has a slot.
	Folders bool
	// Parquet says that the runs are drafts, and Columns what the whole result holds.
	Parquet bool
	Columns parquet.Survey
}

// Contents is what must be known of some runs before they can be written.
type Contents struct {
	Folders []string
	Columns parquet.Survey
}

// A Run writes one task's output, which must not be empty.
type Run func(io.Writer) error

// A Filler is a process's means to fill slots.
type Filler struct {
	// Create makes a file that does not exist yet, if the process may.
	Create  func(path string) (*os.File, error)
	Shared  *os.File
	Scratch *scratch.Space
	Table   *parquet.Table // if the result is Parquet
	// Least is a size that the one file to be written is sure to reach, or 0.
	Least int64
	// Wrote, if set, grows by the bytes that are written.
	Wrote *atomic.Int64
}

// Survey reads runs that are divided into folders, or are drafts of Parquet.
func (f Filler) Survey(ctx context.Context, frame PartFrame, runs []Run) (c Contents, err error) {
	rows, finisher := io.Discard, (*parquet.Finisher)(nil)
	if frame.Parquet {
		finisher = f.Table.NewFinisher(f.Scratch, 1)
		defer finisher.Clear()
		rows = finisher.Begin(nil)
	}
	all := &meter{ctx: ctx, w: rows}
	if frame.Folders {
		all.w = &encode.FolderCutter{Start: func(path string) (io.Writer, error) {
			if n := len(c.Folders); n == 0 || c.Folders[n-1] != path {
				c.Folders = append(c.Folders, path)
			}
			return rows, CheckFolders(len(c.Folders))
		}}
	}
	for _, run := range runs {
		if err := run(all); err != nil {
			return c, err
		}
	}
	if frame.Parquet {
		c.Columns, err = finisher.Survey()
	}
	return c, err
}

// Fill writes runs to slots: to one as a stretch or a whole part, or with folders, a file to each.
func (f Filler) Fill(ctx context.Context, slots []Slot, frame PartFrame, runs []Run) ([]Filled, error) {
	files := &fillSink{Filler: f, ctx: ctx, slots: slots}
	// A file of a store holds connections and their buffers.
	if files.writing.SetLimit(mostClosing); slots[0].Path == "" || fewDescriptors() {
		files.writing.SetLimit(1)
	}
	destination := &Destination{name: "a part", parts: len(slots), folders: frame.Folders, sink: files}
	defer destination.Abort()
	part := NewFramed(destination, Frame{Preamble: frame.Preamble, Codec: frame.Codec, Array: frame.Array, Packed: !frame.Parquet})
	if frame.Parquet {
		part.Parquet = f.Table.NewFinisher(f.Scratch, 1)
		defer part.Parquet.Clear()
		part.Parquet.Settle(frame.Columns)
	}
	for _, run := range runs {
		w, err := part.Part(0)
		if err == nil {
			err = run(w)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := part.Commit(); err != nil {
		return nil, err
	}
	filled := make([]Filled, len(files.filled))
	for i, file := range files.filled {
		filled[i] = *file
	}
	return filled, nil
}

// fillSink has a slot for each part. One is synced while the next is written.
type fillSink struct {
	Filler
	ctx     context.Context
	slots   []Slot
	filled  []*Filled
	writing errgroup.Group
	ended   chan error // of the current part, if there is one
}

func (s *fillSink) open(i int) (io.Writer, error) {
	filled, opened, ended := &Filled{Slot: s.slots[i]}, make(chan io.Writer), make(chan error, 1)
	s.writing.Go(func() error {
		defer close(opened)
		return s.fill(s.ctx, filled, func(w io.Writer) error {
			opened <- w
			return <-ended
		})
	})
	w := <-opened
	if w == nil {
		return nil, s.writing.Wait()
	}
	s.filled, s.ended = append(s.filled, filled), ended
	return w, nil
}

func (s *fillSink) end(err error) {
	if s.ended != nil {
		s.ended <- err
		s.ended = nil
	}
}

func (s *fillSink) flush(last bool) error {
	if s.end(nil); last {
		return s.writing.Wait()
	}
	return nil
}

func (s *fillSink) publish() error { return nil }

func (s *fillSink) release() {
	s.end(errEnded)
	_ = s.writing.Wait() // its error has been given, or another has come first
}

func (f Filler) fill(ctx context.Context, filled *Filled, write func(io.Writer) error) (err error) {
	counted := &meter{ctx: ctx, wrote: f.Wrote, summed: filled.Summed}
	metered := func(w io.Writer) error {
		counted.w = w
		return write(counted)
	}
	switch {
	case filled.Stored != remote.Slot{}:
		filled.Pieces, err = remote.Fill(ctx, filled.Stored, f.Scratch, metered)
	case filled.Path != "":
		err = f.fillFile(filled.Path, metered)
	default:
		err = f.fillStretch(filled, metered)
	}
	filled.Size, filled.Sum = counted.size, counted.sum
	return err
}

func (f Filler) fillFile(path string, write func(io.Writer) error) error {
	file, err := f.Create(path)
	if err != nil {
		return err
	}
	part := &diskFile{disk: System{}, file: file}
	if preallocate(file, 0, f.Least, true) {
		part.allocated = f.Least
	}
	if err = write(part); err == nil {
		err = part.sync()
	}
	if err != nil {
		_ = file.Truncate(0) // only to give the room to the next attempt
	}
	return cmp.Or(err, file.Close())
}

// meter counts and sums what is written, and stops that when ctx ends.
type meter struct {
	ctx    context.Context
	w      io.Writer
	wrote  *atomic.Int64
	size   int64
	summed bool
	sum    uint32
}

func (m *meter) Write(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.w.Write(p)
	m.size += int64(n)
	if m.summed {
		m.sum = addToSum(m.sum, p[:n])
	}
	if m.wrote != nil {
		m.wrote.Add(int64(n))
	}
	return n, err
}
