package publish

import (
	"cmp"
	"context"
	"io"
	"os"

	"mrx/internal/output/encode"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
)

// A Slot is where another process writes for a Destination: a new file at Path,
// one in a store, or a stretch of the SharedFile.
type Slot struct {
	Path           string
	Stored         remote.Slot
	Offset, Length int64
}

// Filled is a slot that has been written.
type Filled struct {
	Slot
	Size   int64
	Pieces []string // of an upload
}

// PartFrame is a Frame whose rows are Packed, as a plain value.
type PartFrame struct {
	Preamble string
	Codec    encode.Codec
	Array    bool
}

// A Run writes one task's output, which must not be empty.
type Run func(io.Writer) error

// A Filler is a process's means to fill slots.
type Filler struct {
	// Create makes a file that does not exist yet, if the process may.
	Create  func(path string) (*os.File, error)
	Shared  *os.File
	Scratch *scratch.Space
	// Wrote, if set, follows the progress.
	Wrote func(size int64)
}

// Fill writes runs to a slot, as one whole part unless the slot is a stretch.
func (f Filler) Fill(ctx context.Context, slot Slot, frame PartFrame, runs []Run) (filled Filled, err error) {
	counted := &meter{ctx: ctx, wrote: f.Wrote}
	write := func(w io.Writer) error {
		counted.w = w
		return writePart(counted, frame, runs)
	}
	switch {
	case slot.Stored != remote.Slot{}:
		filled.Pieces, err = remote.Fill(ctx, slot.Stored, f.Scratch, write)
	case slot.Path != "":
		err = f.fillFile(slot.Path, write)
	default:
		frame = PartFrame{}
		stretch := &extent{f: &diskFile{disk: System{}, file: f.Shared}, start: slot.Offset, at: slot.Offset, end: slot.Offset + slot.Length}
		if err = write(stretch); err == nil && stretch.at != stretch.end {
			err = errWrongSize
		}
	}
	filled.Slot, filled.Size = slot, counted.size
	return filled, err
}

func (f Filler) fillFile(path string, write func(io.Writer) error) error {
	file, err := f.Create(path)
	if err != nil {
		return err
	}
	part := &diskFile{disk: System{}, file: file}
	if err = write(part); err == nil {
		err = part.sync()
	}
	if err != nil {
		_ = file.Truncate(0) // only to give the room to the next attempt
	}
	return cmp.Or(err, file.Close())
}

func writePart(w io.Writer, frame PartFrame, runs []Run) error {
	destination := &Destination{name: "a part", parts: 1, sink: writerSink{w}}
	part := NewFramed(destination, Frame{Preamble: frame.Preamble, Codec: frame.Codec, Array: frame.Array, Packed: true})
	for _, run := range runs {
		w, err := part.Part(0)
		if err == nil {
			err = run(w)
		}
		if err != nil {
			return err
		}
	}
	return part.Commit()
}

// writerSink is a part that its caller finishes.
type writerSink struct{ io.Writer }

func (s writerSink) open(int) (io.Writer, error) { return s.Writer, nil }
func (writerSink) flush(bool) error              { return nil }
func (writerSink) publish() error                { return nil }
func (writerSink) release()                      {}

// meter counts what is written, and stops that when ctx ends.
type meter struct {
	ctx   context.Context
	w     io.Writer
	wrote func(int64)
	size  int64
}

func (m *meter) Write(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.w.Write(p)
	m.size += int64(n)
	if m.wrote != nil {
		m.wrote(m.size)
	}
	return n, err
}
