package unpack

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/pierrec/lz4/v4"

	"mrx/internal/base/memory"
	"mrx/internal/storage/decoding"
)

const lz4Magic = "\x04\x22\x4d\x18"

func newLZ4(source *bufio.Reader, room int) io.ReadCloser {
	return io.NopCloser(lz4.NewReader(&lz4Gate{source: source, room: room}))
}

// lz4Gate passes an archive on unchanged, but stops before a frame whose blocks are too
// large, for which the decoder has no limit. Frames have no length, so it hops from block to block.
type lz4Gate struct {
	source  *bufio.Reader
	room    int
	cleared int64 // bytes to pass on before the next header
	inFrame bool
	flags   byte
}

// The flags of a frame that add to its length.
const (
	lz4Dictionary    = 1 << 0
	lz4FrameChecksum = 1 << 2
	lz4ContentSize   = 1 << 3
	lz4BlockChecksum = 1 << 4
)

func (g *lz4Gate) Read(p []byte) (n int, err error) {
	switch {
	case g.cleared > 0:
	case g.inFrame:
		err = g.clearBlock()
	default:
		err = g.clearFrameHeader()
	}
	if err != nil {
		return 0, err
	}
	n, err = g.source.Read(p[:min(int64(len(p)), g.cleared)])
	g.cleared -= int64(n)
	return n, decoding.UnexpectedEOF(err)
}

// sizeIf is the size of an optional field.
func (g *lz4Gate) sizeIf(flag byte, size int64) int64 {
	if g.flags&flag == 0 {
		return 0
	}
	return size
}

func (g *lz4Gate) clearFrameHeader() error {
	const leastHeader, skippableHeader = 7, 8
	header, err := g.source.Peek(skippableHeader)
	switch {
	case len(header) == 0:
		return err
	case err != nil:
		return decoding.UnexpectedEOF(err)
	case startsSkippable(header):
		g.cleared = skippableHeader + int64(binary.LittleEndian.Uint32(header[4:]))
		return nil
	case !startsWith(header, lz4Magic):
		return errTrailing
	}
	// The decoder holds a block as it came and as it is.
	if block := 1 << (8 + 2*(header[5]>>4&7)); 2*block > g.room {
		return &memory.ShortError{What: "the lz4 block", Need: memory.Size(2 * block)}
	}
	g.inFrame, g.flags = true, header[4]
	g.cleared = leastHeader + g.sizeIf(lz4ContentSize, 8) + g.sizeIf(lz4Dictionary, 4)
	return nil
}

// clearBlock reads a block's size, whose top bit says that it is stored. Zero ends the frame.
func (g *lz4Gate) clearBlock() error {
	const headerSize, checksumSize, stored = 4, 4, 1 << 31
	header, err := g.source.Peek(headerSize)
	if err != nil {
		return decoding.UnexpectedEOF(err)
	}
	if size := binary.LittleEndian.Uint32(header); size != 0 {
		g.cleared = headerSize + int64(size&^stored) + g.sizeIf(lz4BlockChecksum, checksumSize)
	} else {
		g.cleared, g.inFrame = headerSize+g.sizeIf(lz4FrameChecksum, checksumSize), false
	}
	return nil
}
