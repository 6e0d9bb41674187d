package zstd

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"mrx/internal/base/memory"
	"mrx/internal/storage/decoding"
)

// largestWindow is the most that the zstd program writes or reads.
const largestWindow = 2 << 30

var (
	errTrailing   = errors.New("other data follows the archive")
	errDictionary = errors.New("it was compressed with a dictionary; unpack it with zstd -D")
	errWindow     = errors.New("its window is larger than 2 GiB")
)

// frame is what a frame's header says.
type frame struct {
	window      int
	size        int64 // or -1
	hasChecksum bool
}

// blockSize is the most data that one of its blocks holds.
func (f frame) blockSize() int { return min(f.window, largestBlock) }

// leastLap is where the output may go back to a ring's start. Copies write past their
// end, and must not reach the oldest bytes of the window.
func (f frame) leastLap() int { return f.window + Slack }

func (f frame) ringSize() int { return f.leastLap() + f.blockSize() + Slack }

// place is where a block stands in its frame.
type place struct {
	frame       frame
	first, last bool
	checksum    uint32 // if it is the last, and the frame has one
}

// parser reads an archive's headers, and takes its blocks out of it.
type parser struct {
	source  io.Reader
	room    int // for a window
	frame   frame
	inFrame bool
	codes   codes
	header  [zstd.HeaderMaxSize + 1]byte
}

// next parses a block into b. Between frames, the archive may end with io.EOF.
func (p *parser) next(b *block) (at place, err error) {
	at.first = !p.inFrame
	for !p.inFrame {
		if err := p.readFrameHeader(); err != nil {
			return at, err
		}
	}
	// From the lowest bit: one that marks the frame's last block, two for the kind, and 21 for the size.
	header, err := p.readNumber(3)
	if err != nil {
		return at, err
	}
	at.frame, at.last = p.frame, header&1 == 1
	kind, size := int(header>>1&3), int(header>>3)
	stored := size
	switch {
	case kind == treelessKind:
		return at, decoding.Damage("a block is of no known kind")
	case size > largestBlock:
		return at, errLongBlock
	case kind == runKind:
		stored = 1
	}
	if err := p.read(b.storage(stored)); err != nil {
		return at, err
	}
	if at.last && p.frame.hasChecksum {
		if at.checksum, err = p.readNumber(4); err != nil {
			return at, err
		}
	}
	p.inFrame = !at.last
	return at, b.parse(kind, size, &p.codes)
}

func (p *parser) read(data []byte) error {
	_, err := io.ReadFull(p.source, data)
	return decoding.UnexpectedEOF(err)
}

func (p *parser) readNumber(size int) (uint32, error) {
	clear(p.header[:4])
	err := p.read(p.header[:size])
	return binary.LittleEndian.Uint32(p.header[:]), err
}

// readFrameHeader starts a frame, or passes over a skippable one.
func (p *parser) readFrameHeader() error {
	if _, err := io.ReadFull(p.source, p.header[:1]); err != nil {
		return err
	}
	var header zstd.Header
	// The header tells its own length as it goes.
	for n := 1; ; n++ {
		err := header.Decode(p.header[:n])
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = p.read(p.header[n : n+1])
		} else if err == nil {
			break
		}
		if errors.Is(err, zstd.ErrMagicMismatch) {
			return errTrailing
		} else if err != nil {
			return err
		}
	}
	if header.Skippable {
		_, err := io.CopyN(io.Discard, p.source, int64(header.SkippableSize))
		return decoding.UnexpectedEOF(err)
	}
	size, window := min(header.FrameContentSize, math.MaxInt64/2), header.WindowSize
	if header.SingleSegment {
		window = size
	}
	switch {
	case header.DictionaryID != 0:
		return errDictionary
	case window > uint64(p.room):
		return &memory.ShortError{What: "the zstd window", Need: memory.Size(window)}
	case window > largestWindow:
		return errWindow
	}
	p.frame, p.inFrame, p.codes = frame{int(window), -1, header.HasCheckSum}, true, codes{}
	if header.HasFCS {
		p.frame.size = int64(size)
	}
	return nil
}
