package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"mrx/internal/base/memory"
)

// xzReader makes sure that the input ended with a stream's footer, because the
// library takes a cut between two blocks, or in a block's header, for the end.
type xzReader struct {
	decoder *xz.Reader
	tail    *xzTail
	room    int
	// unswept is what has been read since the last look for garbage.
	unswept int
}

func newXZ(source io.Reader, room int) (io.ReadCloser, error) {
	tail := &xzTail{source: source}
	config := xz.ReaderConfig{DictCap: min(max(room, lzma.MinDictCap), lzma.MaxDictCap)}
	// The decoder reads a byte at a time.
	decoder, err := config.NewReader(bufio.NewReader(tail))
	return io.NopCloser(&xzReader{decoder: decoder, tail: tail, room: room}), err
}

func (x *xzReader) Read(p []byte) (int, error) {
	// The library grows a new window for each block, by doubling, which outruns the collector.
	const stretch = 256 << 10
	n, err := x.decoder.Read(p[:min(len(p), stretch)])
	if x.unswept += n; x.unswept >= stretch {
		x.unswept = 0
		expectWindow(x.room)
	}
	if err == io.EOF && !x.tail.isFooter() {
		err = errCut
	}
	return n, err
}

// xzWindowError returns the decoder's refusal of a block's window as a lack of
// memory, or nil if err is something else.
func xzWindowError(err error) *memory.ShortError {
	if refusal, ok := errors.AsType[*lzma.ErrDictSize](err); ok {
		return &memory.ShortError{What: "the xz window", Need: memory.Size(refusal.HeaderDictSize)}
	}
	return nil
}

const xzFooterSize = 12

// xzTail remembers the last bytes read, leaving out the zeros that may pad a stream.
type xzTail struct {
	source io.Reader
	last   [xzFooterSize]byte
	zeros  int // read since last, counted up to its length
}

func (t *xzTail) Read(p []byte) (int, error) {
	n, err := t.source.Read(p)
	filled := bytes.TrimRight(p[:n], "\x00")
	if len(filled) > 0 {
		t.push(make([]byte, t.zeros))
		t.push(filled)
		t.zeros = 0
	}
	t.zeros = min(t.zeros+n-len(filled), xzFooterSize)
	return n, err
}

func (t *xzTail) push(b []byte) {
	b = b[max(0, len(b)-xzFooterSize):]
	kept := copy(t.last[:], t.last[len(b):])
	copy(t.last[kept:], b)
}

// isFooter looks for a checksum, the six bytes that it covers, and "YZ".
func (t *xzTail) isFooter() bool {
	return string(t.last[10:]) == "YZ" && binary.LittleEndian.Uint32(t.last[:]) == crc32.ChecksumIEEE(t.last[4:10])
}
