package encode

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"mrx/internal/base/memory"
)

// Codec is a way to compress output, named by its file extension.
type Codec string

// The codecs.
const (
	Plain Codec = ""
	Gzip  Codec = "gz"
	Zstd  Codec = "zst"
)

// zstdWindow keeps an encoder under 2 MB.
const zstdWindow = 256 << 10

// CodecOfName returns the codec that a file's name asks for.
func CodecOfName(name string) Codec {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gz", ".gzip":
		return Gzip
	case ".zst", ".zstd":
		return Zstd
	}
	return Plain
}

// Extension is what the codec adds to a file's name.
func (c Codec) Extension() string {
	if c == Plain {
		return ""
	}
	return "." + string(c)
}

// Memory is the most that a Compressor for the codec takes.
func (c Codec) Memory() memory.Size {
	if c == Plain {
		return 0
	}
	return 2 * memory.MiB
}

// Compressor writes one gzip member or zstd frame after another, on the
// caller's goroutine. Members may be concatenated.
type Compressor struct {
	stream interface {
		io.WriteCloser
		Reset(io.Writer)
	}
}

// NewCompressor returns a Compressor for the codec.
func NewCompressor(codec Codec) (*Compressor, error) {
	switch codec {
	case Plain:
		return &Compressor{&plainStream{}}, nil
	case Gzip:
		return &Compressor{gzip.NewWriter(nil)}, nil
	case Zstd:
		stream, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(zstdWindow), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		if err != nil {
			return nil, err
		}
		return &Compressor{stream}, nil
	}
	return nil, fmt.Errorf("--compress takes gz or zst, not %q", codec)
}

// Start begins a member on w, and abandons any earlier one. Closing the result
// ends the member, which is valid even if empty, and leaves w open.
func (c *Compressor) Start(w io.Writer) io.WriteCloser {
	c.stream.Reset(w)
	return c.stream
}

type plainStream struct{ io.Writer }

func (s *plainStream) Reset(w io.Writer) { s.Writer = w }
func (*plainStream) Close() error        { return nil }
