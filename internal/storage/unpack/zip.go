package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"mrx/internal/storage/inflate"
)

// ZipEntry is what a zip archive's directory says of a member's bytes.
type ZipEntry struct {
	Deflated bool
	// CRC and Length, modulo 2^32, are those of the unpacked bytes.
	CRC, Length uint32
}

// NewReader returns the content of the member whose stored bytes r has, and checks it.
func (e ZipEntry) NewReader(r io.Reader) io.Reader {
	if !e.Deflated {
		return &explainer{r: &checked{Reader: r, want: e.CRC}, kind: zipCodec}
	}
	// gzip is the same data and checks in another frame, and has the fast decoder.
	const header = gzipMagic + "\x00\x00\x00\x00\x00\x00\x00"
	trailer := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, e.CRC), e.Length)
	framed := io.MultiReader(bytes.NewReader([]byte(header)), r, bytes.NewReader(trailer))
	return &explainer{r: inflate.NewGzipReader(framed), kind: zipCodec}
}

var errChecksum = errors.New("the checksum does not match")

type checked struct {
	io.Reader
	sum, want uint32
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n]); err == io.EOF && c.sum != c.want {
		return n, errChecksum
	}
	return n, err
}
