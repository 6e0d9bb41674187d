package publish

import (
	"errors"
	"io"
	"slices"

	"mrx/internal/output/encode"
)

// Frame is what surrounds the rows of each part.
type Frame struct {
	Preamble string
	Parts    int
	Codec    encode.Codec
	// Packed says that the rows arrive as whole members of the Codec.
	Packed bool
	// Layout, if set, stands between the rows and their compression.
	Layout func(io.Writer) io.WriteCloser
}

// Framed is a Destination whose every part, even an empty one, is a whole file
// of its format.
type Framed struct {
	destination *Destination
	Frame
	compressor *encode.Compressor
	begun      int // parts
	writer     io.Writer
	layers     []io.Closer // of writer, the innermost first
}

// NewFramed writes nothing until a part is asked for.
func NewFramed(destination *Destination, frame Frame) *Framed {
	return &Framed{destination: destination, Frame: frame}
}

// Part returns the writer of part i, which is the latest part or a later one.
func (f *Framed) Part(i int) (io.Writer, error) {
	for ; f.begun <= i; f.begun++ {
		if err := f.closeLayers(); err != nil {
			return nil, err
		}
		if err := f.begin(); err != nil {
			return nil, err
		}
	}
	return f.writer, nil
}

func (f *Framed) begin() error {
	file, err := f.destination.Part(f.begun)
	if err != nil {
		return err
	}
	if f.writer = file; f.Codec != encode.Plain {
		if f.compressor == nil {
			if f.compressor, err = encode.NewCompressor(f.Codec); err != nil {
				return err
			}
		}
		f.addLayer(f.compressor.Start)
	}
	if f.Layout != nil {
		f.addLayer(f.Layout)
	}
	if f.Preamble != "" {
		_, err = io.WriteString(f.writer, f.Preamble)
	}
	if err == nil && f.Packed {
		f.writer, err = file, f.closeLayers()
	}
	return err
}

func (f *Framed) addLayer(wrap func(io.Writer) io.WriteCloser) {
	layer := wrap(f.writer)
	f.writer, f.layers = layer, append(f.layers, layer)
}

func (f *Framed) closeLayers() (err error) {
	for _, layer := range slices.Backward(f.layers) {
		err = errors.Join(err, layer.Close())
	}
	f.layers = nil
	return err
}

// Commit adds the parts that remain, and publishes them all.
func (f *Framed) Commit() error {
	if _, err := f.Part(max(f.Parts, 1) - 1); err != nil {
		return err
	}
	if err := f.closeLayers(); err != nil {
		return err
	}
	return f.destination.Commit()
}
