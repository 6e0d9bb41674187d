package unpack

import (
	"bufio"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"mrx/internal/base/memory"
)

// startsZstd knows both a frame of data and a skippable one.
func startsZstd(head []byte) bool {
	return startsWith(head, "\x28\xb5\x2f\xfd") || startsSkippable(head)
}

// startsSkippable knows the frames without data that zstd and lz4 share.
func startsSkippable(head []byte) bool {
	return len(head) > 0 && head[0]&0xf0 == 0x50 && startsWith(head[1:], "\x2a\x4d\x18")
}

func newZstd(source *bufio.Reader, room int) (io.ReadCloser, error) {
	const largestWindow = 1 << 41 // the format's; the gate has the real limit
	decoder, err := zstd.NewReader(&zstdGate{source: source, room: room},
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
		zstd.WithDecoderMaxWindow(largestWindow), zstd.WithDecoderMaxMemory(largestWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// zstdGate passes an archive on unchanged, but stops before a frame whose
// window is too large. The decoder could refuse it too, but would not tell its
// size. Frames have no length, so the gate hops from block to block.
type zstdGate struct {
	source      *bufio.Reader
	room        int
	cleared     int64 // bytes to pass on before the next header
	inFrame     bool
	hasChecksum bool
}

func (g *zstdGate) Read(p []byte) (n int, err error) {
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
	return n, cutIfEOF(err)
}

func (g *zstdGate) clearFrameHeader() error {
	const longestHeader = 18
	next, err := g.source.Peek(longestHeader)
	if len(next) == 0 || err != nil && err != io.EOF {
		return err
	}
	var header zstd.Header
	switch err := header.Decode(next); {
	case errors.Is(err, zstd.ErrMagicMismatch):
		return errTrailing
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case err != nil:
		return err
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = min(header.FrameContentSize, math.MaxInt64/2)
	}
	if int64(window) > int64(g.room) {
		return &memory.ShortError{What: "the zstd window", Need: memory.Size(window)}
	}
	g.cleared = int64(header.HeaderSize) + int64(header.SkippableSize)
	g.inFrame, g.hasChecksum = !header.Skippable, header.HasCheckSum
	return nil
}

// clearBlock reads a block's header: from the lowest bit, one that marks the
// frame's last block, two for the type, and 21 for the size.
func (g *zstdGate) clearBlock() error {
	const headerSize, checksumSize, repeatedByte = 3, 4, 1
	b, err := g.source.Peek(headerSize)
	if err != nil {
		return cutIfEOF(err)
	}
	header := int64(b[0]) | int64(b[1])<<8 | int64(b[2])<<16
	g.cleared = headerSize + header>>3
	if header>>1&3 == repeatedByte {
		g.cleared = headerSize + 1
	}
	if g.inFrame = header&1 == 0; !g.inFrame && g.hasChecksum {
		g.cleared += checksumSize
	}
	return nil
}

func cutIfEOF(err error) error {
	if err == io.EOF {
		return errCut
	}
	return err
}
