package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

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

func newZstdDecoder(options ...zstd.DOption) (*zstd.Decoder, error) {
	const largestWindow = 1 << 41 // the format's; the gate has the real limit
	return zstd.NewReader(nil, append(options, zstd.WithDecoderMaxWindow(largestWindow), zstd.WithDecoderMaxMemory(largestWindow))...)
}

// zstdFrames reads an archive, which it cuts between frames.
type zstdFrames struct {
	*partReader
	gate             zstdGate
	streamer, others *zstd.Decoder // the latter for whole parts, once there is one
	threads          int
	started          bool
}

func newZstd(source *bufio.Reader, room, threads int) (_ io.ReadCloser, err error) {
	z := &zstdFrames{gate: zstdGate{gate: gate{source: source, room: room}}, threads: threads}
	z.partReader = newPartReader(z.cut, room, threads)
	z.streamer, err = newZstdDecoder(zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
	return z, err
}

func (z *zstdFrames) cut(most int) (*part, error) {
	g := &z.gate
	// Most archives have one frame, which is best mapped while it is decoded.
	var stored []byte
	for g.bound = 0; z.started && most > leastPart && g.err == nil && max(g.bound, len(stored)) < most; {
		stored = slices.Grow(stored, bufferSize)
		n, _ := g.Read(stored[len(stored):cap(stored)]) // it keeps its error
		stored = stored[:len(stored)+n]
		if g.betweenFrames() && len(stored) > 0 && g.bound < most && (g.err != nil || max(g.bound, len(stored)) >= leastPart) {
			return z.whole(stored, g.bound)
		}
	}
	if g.err != nil && len(stored) == 0 {
		return nil, g.err
	}
	rest := &frameRest{z: z, begun: len(stored) > 0}
	return &part{stream: z.streamer}, z.streamer.Reset(io.MultiReader(bytes.NewReader(stored), rest))
}

func (z *zstdFrames) whole(stored []byte, size int) (_ *part, err error) {
	if z.others == nil {
		z.others, err = newZstdDecoder(zstd.WithDecoderConcurrency(z.threads), zstd.WithDecodeAllCapLimit(true))
	}
	// The decoder is faster with room to write past the end.
	const slack = 64
	return &part{size: size + slack, decode: func(dst []byte) ([]byte, error) { return z.others.DecodeAll(stored, dst) }}, err
}

func (z *zstdFrames) Close() error {
	err := z.partReader.Close()
	if z.streamer.Close(); z.others != nil {
		z.others.Close()
	}
	return err
}

// frameRest reads up to the end of a frame.
type frameRest struct {
	z     *zstdFrames
	begun bool
}

func (f *frameRest) Read(p []byte) (int, error) {
	g := &f.z.gate
	if f.z.started = g.bound > 0 || f.z.started; f.begun && g.betweenFrames() {
		return 0, io.EOF
	}
	f.begun = true
	return g.Read(p)
}

// zstdGate passes an archive on unchanged, but stops before a frame whose
// window is too large. The decoder could refuse it too, but would not tell its
// size.
type zstdGate struct {
	gate
	hasChecksum bool
	bound       int // grows by the most data that each block can hold
	err         error
}

func (g *zstdGate) betweenFrames() bool { return !g.inFrame && g.cleared == 0 }

func (g *zstdGate) Read(p []byte) (n int, err error) {
	if g.err == nil {
		n, g.err = g.pass(p, g)
	}
	return n, g.err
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
	const headerSize, checksumSize, repeatedByte, largestBlock = 3, 4, 1, 128 << 10
	b, err := g.source.Peek(headerSize)
	if err != nil {
		return cutIfEOF(err)
	}
	header := int64(b[0]) | int64(b[1])<<8 | int64(b[2])<<16
	g.cleared, g.bound = headerSize+header>>3, g.bound+largestBlock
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
