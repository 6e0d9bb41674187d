package unpack

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/gzip"
)

const gzipMagic = "\x1f\x8b\x08"

func startsGzip(head []byte) bool {
	const reservedFlags = 0xe0
	return startsWith(head, gzipMagic) && (len(head) == len(gzipMagic) || head[3]&reservedFlags == 0)
}

// gzipReader reads one member after another itself, because the library takes
// the zeros that pad a tape or disk block for a broken member.
type gzipReader struct {
	*gzip.Reader
	source *bufio.Reader
}

func newGzip(source *bufio.Reader) (io.ReadCloser, error) {
	g := gzipReader{new(gzip.Reader), source}
	return g, g.startMember()
}

func (g gzipReader) Read(p []byte) (int, error) {
	for {
		n, err := g.Reader.Read(p)
		if err == io.EOF {
			err = g.nextMember()
		}
		if n > 0 || err != nil || len(p) == 0 {
			return n, err
		}
	}
}

func (g gzipReader) startMember() error {
	err := g.Reset(g.source)
	g.Multistream(false)
	if err == io.EOF {
		return errCut
	}
	return err
}

// nextMember returns io.EOF if nothing but zeros is left.
func (g gzipReader) nextMember() error {
	next, err := g.source.Peek(1)
	if err != nil {
		return err
	}
	if next[0] == gzipMagic[0] {
		return g.startMember()
	}
	for {
		b, err := g.source.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return errTrailing
		}
	}
}
