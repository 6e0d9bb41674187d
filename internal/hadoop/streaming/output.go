package streaming

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zlib"

	"mrx/internal/base/memory"
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
	"mrx/internal/storage/remote"
)

// Output is the directory that a job writes.
type Output struct {
	Path   string
	Suffix string // of a compressed part
	// Lazy leaves out the parts that would be empty.
	Lazy bool
}

// Prepare fails if the directory exists, and makes those above it.
func (o Output) Prepare(ctx context.Context) (err error) {
	if remote.IsURL(o.Path) {
		_, err = remote.Stat(ctx, o.Path)
	} else if _, err = os.Lstat(o.Path); errors.Is(err, fs.ErrNotExist) {
		above, _ := filepath.Split(o.Path)
		return os.MkdirAll(above, 0o777)
	}
	switch {
	case err == nil:
		return fmt.Errorf("the output directory %s already exists; remove it or name another", o.Path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// Memory is what compressing the parts takes.
func (o Output) Memory() memory.Size {
	if o.Suffix == "" {
		return 0
	}
	return 3 * memory.MiB
}

// Target describes a directory of so many parts.
func (o Output) Target(parts int) publish.Target {
	return publish.Target{Path: o.Path, Parts: max(parts, 1), Extension: o.Suffix, Sparse: true}
}

// Parts writes part files, each as one stream of its codec, since few readers of
// .deflate look for a second.
type Parts struct {
	Output
	Destination *publish.Destination
	Count       int

	current    int
	opened     io.WriteCloser // nil until the current part has a file
	compressor *encode.Compressor
}

// Part returns the writer of part i, which is the latest part or a later one.
func (p *Parts) Part(i int) (io.Writer, error) {
	for ; p.current < i; p.current++ {
		if !p.Lazy {
			if err := p.open(); err != nil {
				return nil, err
			}
		}
		if opened := p.opened; opened != nil {
			p.opened = nil
			if err := opened.Close(); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// Take makes a file that a peer has written part i, which is a later one than any before.
func (p *Parts) Take(i int, filled publish.Filled) error {
	if _, err := p.Part(i); err != nil {
		return err
	}
	p.current++
	return p.Destination.Take(i, filled)
}

// Write adds to the latest part.
func (p *Parts) Write(b []byte) (int, error) {
	if err := p.open(); err != nil {
		return 0, err
	}
	return p.opened.Write(b)
}

func (p *Parts) open() error {
	if p.opened != nil {
		return nil
	}
	file, err := p.Destination.Part(p.current)
	switch {
	case err != nil:
	case p.Suffix == ".deflate":
		p.opened = zlib.NewWriter(file)
	case p.Suffix == ".bz2":
		// Small blocks keep the compressor within a few megabytes.
		p.opened, err = bzip2.NewWriter(file, &bzip2.WriterConfig{Level: bzip2.BestSpeed})
	default:
		if p.compressor == nil {
			if p.compressor, err = encode.NewCompressor(encode.CodecOfName(p.Suffix)); err != nil {
				return err
			}
		}
		p.opened = p.compressor.Start(file)
	}
	return err
}

// Commit adds the parts that remain, and publishes them all.
func (p *Parts) Commit() error {
	if _, err := p.Part(p.Count); err != nil {
		return err
	}
	return p.Destination.Commit()
}
