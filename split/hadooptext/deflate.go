package hadooptext

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zlib"
)

// deflateReader reads Hadoop's .deflate, which is any number of zlib streams:
// hadoop fs -getmerge and cat put parts together as they are.
type deflateReader struct {
	// packed is an io.ByteReader, so the decoder takes no byte past its stream.
	packed *bufio.Reader
	stream io.ReadCloser // nil before the first
	inside bool
}

func newDeflateReader(packed io.Reader) *deflateReader {
	return &deflateReader{packed: bufio.NewReaderSize(packed, 32<<10)}
}

func (d *deflateReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if !d.inside {
			if err := d.startStream(); err != nil {
				return 0, err
			}
		}
		n, err = d.stream.Read(p)
		if err == io.EOF {
			d.inside, err = false, nil
		}
	}
	return n, err
}

// startStream returns io.EOF if no byte is left.
func (d *deflateReader) startStream() (err error) {
	if _, err := d.packed.Peek(1); err != nil {
		return err
	}
	if d.stream == nil {
		d.stream, err = zlib.NewReader(d.packed)
	} else {
		err = d.stream.(zlib.Resetter).Reset(d.packed, nil)
	}
	d.inside = err == nil
	return err
}
