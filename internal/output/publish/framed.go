package publish

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"mrx/internal/output/encode"
	"mrx/internal/output/parquet"
)

// Frame is what surrounds the rows of each part.
type Frame struct {
	Preamble string
	Parts    int
	Codec    encode.Codec
	// Packed says that the rows arrive as whole members of the Codec.
	Packed bool
	// Array says that each run of Packed rows is elements of one JSON array.
	Array bool
	// Layout, if set, stands between the rows and their compression.
	Layout func(io.Writer) io.WriteCloser
	// Parquet, if set, takes the rows. Unless it is settled, the parts are written only on Commit.
	Parquet *parquet.Finisher
}

// Framed is a Destination whose every part, even an empty one, is a whole file
// of its format.
type Framed struct {
	destination *Destination
	Frame
	compressor *encode.Compressor
	begun      int  // parts
	runs       int  // of an Array, in the latest part
	taken      bool // the latest part is complete
	writer     io.Writer
	layers     []io.Closer  // of writer, the innermost first
	folders    *folderParts // nil unless the destination has folders
}

// NewFramed writes nothing until a part is asked for.
func NewFramed(destination *Destination, frame Frame) *Framed {
	f := &Framed{destination: destination, Frame: frame}
	if destination.folders {
		f.folders = newFolderParts(f)
	}
	return f
}

// Part returns the writer for the next run of part i, which is the latest part or
// a later one. A run of an Array must not be empty. A run for folders says itself where it goes.
func (f *Framed) Part(i int) (io.Writer, error) {
	if f.folders != nil {
		return f.folders, nil
	}
	return f.nextRun(i)
}

func (f *Framed) nextRun(i int) (io.Writer, error) {
	if err := f.advance(i); err != nil || !f.Array {
		return f.writer, err
	}
	lead := encode.ArrayComma
	if f.runs == 0 {
		lead = encode.ArrayOpening
	}
	f.runs++
	return f.writer, f.writeMember(lead)
}

// Reserve is Part for a run of the given size. If the writer is an Extent, the run
// has its place, and need not be written before the next is asked for.
func (f *Framed) Reserve(i int, size int64) (io.Writer, error) {
	if f.folders != nil {
		return f.folders, nil
	}
	if size == 0 {
		return io.Discard, f.advance(i)
	}
	w, err := f.Part(i)
	if err != nil || len(f.layers) > 0 || f.Parquet != nil {
		return w, err
	}
	if file, ok := f.destination.current.(interface{ reserve(int64) *extent }); ok {
		if e := file.reserve(size); e != nil {
			return &Extent{partWriter{e, f.destination}, e}, nil
		}
	}
	return w, nil
}

// Extent is a run's place in a file. Any goroutine may fill it, beside earlier and
// later ones. It must be closed, which fails unless it is full.
type Extent struct {
	io.Writer
	place *extent
}

// Close ends the writing.
func (e *Extent) Close() error { return e.place.Close() }

// advance makes part i the latest.
func (f *Framed) advance(i int) error {
	for ; f.begun <= i; f.begun++ {
		if err := f.end(); err != nil {
			return err
		}
		if err := f.begin(); err != nil {
			return err
		}
	}
	return nil
}

func (f *Framed) begin() error {
	f.runs, f.taken = 0, false
	if f.Parquet != nil {
		part, folder := f.begun, f.destination.folder
		f.writer = f.Parquet.Begin(func() (io.Writer, error) {
			defer func(latest string) { f.destination.folder = latest }(f.destination.folder)
			f.destination.folder = folder
			return f.destination.Part(part)
		})
		return nil
	}
	if err := f.open(f.begun); err != nil {
		return err
	}
	if f.Packed {
		return f.writeMember(f.Preamble) // even if empty, so that the part is a valid archive
	}
	if f.Codec != encode.Plain {
		f.addLayer(f.compressor.Start)
	}
	if f.Layout != nil {
		f.addLayer(f.Layout)
	}
	return writeText(f.writer, f.Preamble)
}

func (f *Framed) open(part int) (err error) {
	if f.writer, err = f.destination.Part(part); err == nil && f.compressor == nil {
		f.compressor, err = encode.NewCompressor(f.Codec)
	}
	return err
}

// writeMember writes text between Packed runs.
func (f *Framed) writeMember(text string) error {
	member := f.compressor.Start(f.writer)
	return cmp.Or(writeText(member, text), member.Close())
}

func writeText(w io.Writer, text string) (err error) {
	if text != "" {
		_, err = io.WriteString(w, text)
	}
	return err
}

func (f *Framed) addLayer(wrap func(io.Writer) io.WriteCloser) {
	layer := wrap(f.writer)
	f.writer, f.layers = layer, append(f.layers, layer)
}

// end completes the latest part, if there is one.
func (f *Framed) end() (err error) {
	switch {
	case f.taken:
		return nil
	case f.Parquet != nil && f.Parquet.Settled():
		return f.Parquet.Finish()
	case f.Array && f.runs > 0:
		return f.writeMember(encode.ArrayClosing)
	case f.Array && f.begun > 0:
		return f.writeMember(encode.EmptyArray)
	}
	for _, layer := range slices.Backward(f.layers) {
		err = errors.Join(err, layer.Close())
	}
	f.layers = nil
	return err
}

// Commit adds the parts that remain, and publishes them all.
func (f *Framed) Commit() (err error) {
	if f.folders != nil {
		err = f.folders.close()
	} else {
		err = f.advance(max(f.Parts, 1) - 1)
	}
	if err != nil {
		return err
	}
	if err := f.end(); err != nil {
		return err
	}
	if f.Parquet != nil {
		if err := f.Parquet.Finish(); err != nil {
			return err
		}
	}
	return f.destination.Commit()
}
