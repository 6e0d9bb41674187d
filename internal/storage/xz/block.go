package xz

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/storage/decoding"
)

const (
	errChunk = decoding.Damage("a chunk is invalid")
	errSizes = decoding.Damage("a block is not of the size that its header gives")

	// stretch is what is decoded at a time.
	stretch = 256 << 10
)

// Block reads one block, whose data is a series of LZMA2 chunks.
type Block struct {
	// Packed and Size are its stored and its decoded length, or -1 if the header does not tell.
	Packed, Size int64

	source     io.Reader
	sourceErr  error // why Detach got too little
	headerSize int64
	windowSize int
	check      check
	hash       hash.Hash // nil if there is no check

	z           *lzma
	read, made  int64
	left        int // of the chunk's output
	chunkLength int // stored; 0 if it is not compressed
	// The next chunk must start afresh, or must at least bring properties.
	needsStart, needsProperties bool
}

// Detach reads the stored bytes of a block whose sizes are known, and has not
// been read from. It can then be decoded beside those that follow.
func (b *Block) Detach() {
	stored := make([]byte, b.Packed+b.trailerSize(b.Packed))
	n, err := io.ReadFull(b.source, stored)
	b.source, b.z, b.sourceErr = bytes.NewReader(stored[:n]), nil, err
}

// Decode gives all the data of a detached block, or what comes before a fault, in dst, which has room for Size.
func (b *Block) Decode(dst []byte) ([]byte, error) {
	// One byte more shows a block that is too long.
	b.z = &lzma{window: slices.Grow(dst[:0], int(b.Size)+1)[:b.Size+1]}
	b.windowSize = len(b.z.window)
	for n := 0; ; {
		data, err := b.Step()
		if n += len(data); err == io.EOF {
			return b.z.window[:n], nil
		} else if err != nil {
			return b.z.window[:n], cmp.Or(decoding.UnexpectedEOF(b.sourceErr), err)
		}
	}
}

// trailerSize is that of the padding and the check.
func (b *Block) trailerSize(packed int64) int64 { return -packed&3 + int64(b.check.size()) }

func (b *Block) take(p []byte) error {
	n, err := io.ReadFull(b.source, p)
	b.read += int64(n)
	return decoding.UnexpectedEOF(err)
}

// Step returns some more data, which is valid until the next step.
func (b *Block) Step() ([]byte, error) {
	if b.left == 0 {
		return nil, b.startChunk()
	}
	z := b.z
	if z.at == len(z.window) {
		b.makeRoom()
	}
	start, end := z.at, min(z.at+min(b.left, stretch), len(z.window))
	if b.chunkLength == 0 {
		if err := b.take(z.window[start:end]); err != nil {
			return nil, err
		}
		z.at = end
	} else if !z.decode(end) {
		return nil, decoding.Damage("a match refers to before the start")
	}
	b.left, b.made = b.left-(end-start), b.made+int64(end-start)
	if b.chunkLength > 0 && b.left == 0 {
		if rc := z.rc.fill(&z.in); z.owed > 0 || rc.code != 0 || rc.at != uint(b.chunkLength) {
			return nil, errChunk
		}
	}
	if b.Size >= 0 && b.made > b.Size {
		return nil, errSizes
	}
	if b.hash != nil {
		b.hash.Write(z.window[start:end])
	}
	return z.window[start:end], nil
}

// makeRoom grows a full window, in a few steps so that a small file takes little, or starts its next round.
func (b *Block) makeRoom() {
	z := b.z
	if len(z.window) >= b.windowSize {
		z.at, z.oldest = 0, z.oldest-len(z.window)
		return
	}
	size := b.windowSize
	for size/8 > max(len(z.window), 32<<10) {
		size /= 8
	}
	memory.Expect(memory.Size(size))
	z.window = append(make([]byte, 0, size), z.window...)[:size]
}

func (b *Block) startChunk() error {
	const (
		end, storedAfresh, stored                        = 0, 1, 2
		compressed, newState, newProperties, startAfresh = 0x80, 0xa0, 0xc0, 0xe0
	)
	var header [6]byte
	if err := b.take(header[:1]); err != nil {
		return err
	}
	z, control, length := b.z, header[0], 3
	switch {
	case control == end:
		return b.finish()
	case control == storedAfresh || control >= startAfresh:
		z.oldest, b.needsStart, b.needsProperties = z.at, false, true
	case b.needsStart || control > stored && control < compressed:
		return errChunk
	}
	switch {
	case control >= newProperties:
		length = 6
	case control >= compressed && b.needsProperties:
		return errChunk
	case control >= compressed:
		length = 5
	}
	if err := b.take(header[1:length]); err != nil {
		return err
	}
	if b.left, b.chunkLength = int(binary.BigEndian.Uint16(header[1:]))+1, 0; control < compressed {
		return nil
	}
	b.left, b.chunkLength = b.left+int(control&0x1f)<<16, int(binary.BigEndian.Uint16(header[3:]))+1
	if control >= newProperties {
		context, literal, place := int(header[5]%9), int(header[5]/9%5), int(header[5]/45)
		if context+literal > 4 || place > 4 {
			return errChunk
		}
		z.contextBits, z.literalMask, z.placeMask, b.needsProperties = context, 1<<literal-1, 1<<place-1, false
	}
	if control >= newState {
		z.reset()
	}
	if err := b.take(z.in[:b.chunkLength]); err != nil {
		return err
	}
	if z.rc = (rangeDecoder{width: 1<<32 - 1, code: binary.BigEndian.Uint32(z.in[1:]), at: 5}); z.in[0] != 0 {
		return errChunk
	}
	return nil
}

// finish checks what follows the last chunk, and returns io.EOF if all is well.
func (b *Block) finish() error {
	if b.Packed >= 0 && b.Packed != b.read || b.Size >= 0 && b.Size != b.made {
		return errSizes
	}
	want := b.check.appendSum(make([]byte, -b.read&3), b.hash)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(b.source, got); err != nil {
		return decoding.UnexpectedEOF(err)
	}
	if !bytes.Equal(got, want) {
		return decoding.Damage("a block's checksum is wrong")
	}
	return io.EOF
}
