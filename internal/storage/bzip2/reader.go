// Package bzip2 reads bzip2. It exists for speed: it decodes blocks on several
// threads, and undoes each block's sorting along several chains at once.
package bzip2

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/storage/decoding"
)

const (
	blockMagic = 0x314159265359
	endMagic   = 0x177245385090
	magicBits  = 48

	// levelSize is the most bytes in a block, for each step of the level.
	levelSize = 100_000
	// levelCost is the memory for those bytes: a block's lists, and the input.
	levelCost = 8 * levelSize
)

// Reader gives the data of every stream in its input. A block's checksum is
// checked at its end, so the data can be trusted only once io.EOF is seen.
type Reader struct {
	in            input
	room, threads int

	bit     int64 // the next of the input to be read
	size    int   // the most in a block of this stream, or 0 between streams
	streams int
	sum     uint32 // of the stream's blocks so far

	current *block
	runs    runDecoder
	crc     uint32
	// Nothing says where a block starts but the end of the one before. Those
	// ahead start wherever their mark is seen, and count only if the reader gets there.
	ahead    []*block
	searched int64 // the byte up to which marks have been looked for
	idle     []*block
	err      error
}

// NewReader returns a Reader that takes at most room bytes, or else gives a
// *memory.ShortError. Data that is cut short gives io.ErrUnexpectedEOF.
func NewReader(r io.Reader, room, threads int) *Reader {
	return &Reader{in: input{r: r}, room: room, threads: threads}
}

func (z *Reader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 {
		if z.err != nil {
			return 0, z.err
		}
		if z.current != nil {
			n = z.runs.read(p)
			z.crc = updateCRC(z.crc, p[:n])
		}
		if n == 0 {
			z.err = z.advance()
		}
	}
	return n, nil
}

// Close waits for the blocks that are being decoded.
func (z *Reader) Close() error {
	for _, b := range z.ahead {
		b.done.Wait()
	}
	return nil
}

// advance goes past a block that has been read, a header, or a stream's end.
func (z *Reader) advance() error {
	if b := z.current; b != nil {
		z.current, z.idle, z.sum = nil, append(z.idle, b), bits.RotateLeft32(z.sum, 1)^b.crc
		if bits.Reverse32(z.crc) != b.crc {
			return decoding.Damage("a block's checksum is wrong")
		}
	}
	z.in.keepFrom = z.bit / 8
	if z.size == 0 {
		return z.readHeader()
	}
	const endBits = magicBits + 32
	z.in.fill((z.bit + endBits + 7) / 8)
	in := z.in.from(z.bit)
	magic, sum := in.take(magicBits), uint32(in.take(32))
	switch {
	case in.overrun():
		return decoding.UnexpectedEOF(z.in.err)
	case magic == blockMagic:
		return z.readBlock()
	case magic != endMagic:
		return decoding.Damage("a block lacks its mark")
	case sum != z.sum:
		return decoding.Damage("its checksum is wrong")
	}
	z.bit, z.size = (z.bit+endBits+7)&^7, 0
	return nil
}

func (z *Reader) readHeader() error {
	const signature = "BZh"
	z.in.fill(z.bit/8 + int64(len(signature)) + 1)
	head := z.in.from(z.bit).data
	switch n := min(len(head), len(signature)); {
	case n == 0 && z.streams > 0:
		return z.in.err
	case string(head[:n]) != signature[:n] || len(head) > n && head[n]-'1' > 8:
		return decoding.Damage("other bytes follow its end")
	case len(head) == n:
		return decoding.UnexpectedEOF(z.in.err)
	}
	level := int(head[len(signature)] - '0')
	if level*levelCost > z.room {
		return &memory.ShortError{What: "the bzip2 block", Need: memory.Size(level * levelCost)}
	}
	z.bit, z.size, z.sum, z.streams = z.bit+32, level*levelSize, 0, z.streams+1
	return nil
}

func (z *Reader) readBlock() error {
	z.lookAhead()
	var b *block
	for b == nil && len(z.ahead) > 0 && z.ahead[0].start <= z.bit {
		next := z.ahead[0]
		next.done.Wait()
		if z.ahead = z.ahead[1:]; next.start == z.bit && next.size == z.size && next.err == nil {
			b = next
		} else {
			z.idle = append(z.idle, next)
		}
	}
	if b == nil {
		b = z.newBlock(z.bit)
		for _, length := range [...]int{z.size + z.size/16, mostPacked(z.size)} {
			z.in.fill(z.bit/8 + int64(length))
			if b.decode(z.in.from(z.bit)); b.err != errOverrun {
				break
			} else if z.in.err != nil {
				return decoding.UnexpectedEOF(z.in.err)
			}
		}
	}
	if b.err == nil {
		z.current, z.bit, z.runs, z.crc = b, b.start+b.bits, runDecoder{text: b.text}, 0
	}
	return b.err
}

// mostPacked bounds the stored length of a block.
func mostPacked(size int) int { return size*longestCode/8 + 64<<10 }

func (z *Reader) newBlock(start int64) *block {
	var b *block
	if last := len(z.idle) - 1; last >= 0 {
		b, z.idle = z.idle[last], z.idle[:last]
	} else {
		b = new(block)
	}
	b.start, b.size = start, z.size
	return b
}

// lookAhead starts to decode the blocks that seem to follow, as far as threads and room allow.
func (z *Reader) lookAhead() {
	const largest = 9 * levelCost
	most := min(z.threads+1, z.room/(4*largest))
	if z.threads < 2 || most < 2 {
		return
	}
	z.searched = max(z.searched, z.bit/8)
	for limit := z.bit/8 + int64(most*z.size); len(z.ahead) < most && z.searched < limit; {
		z.in.fill(z.searched + int64(2*z.size+z.size/16))
		data := z.in.from(8 * z.searched).data
		data = data[:min(len(data), z.size)]
		at := findMark(data)
		if at < 0 {
			if len(data) < z.size {
				return
			}
			z.searched += int64(len(data)) - 8
			continue
		}
		b := z.newBlock(8*z.searched + int64(at))
		in := z.in.from(b.start)
		b.done.Go(func() { b.decode(in) })
		z.ahead, z.searched = append(z.ahead, b), b.start/8+1
	}
}

// shiftsBySecondByte has a bit for each place in a byte where a mark may start, given the next byte.
var shiftsBySecondByte = func() (shifts [256]uint8) {
	for shift := range 8 {
		shifts[uint8(uint64(blockMagic)>>(32+shift))] |= 1 << shift
	}
	return shifts
}()

// findMark returns the bit at which a block's mark first starts in data, or -1.
func findMark(data []byte) int {
	for i := 0; i+8 <= len(data); i++ {
		for shifts := shiftsBySecondByte[data[i+1]]; shifts != 0; shifts &= shifts - 1 {
			if shift := bits.TrailingZeros8(shifts); binary.BigEndian.Uint64(data[i:])<<shift>>(64-magicBits) == blockMagic {
				return 8*i + shift
			}
		}
	}
	return -1
}

// updateCRC mirrors each byte, which makes bzip2's checksum the one that processors compute.
func updateCRC(crc uint32, data []byte) uint32 {
	mirror(data)
	defer mirror(data)
	return crc32.Update(crc, crc32.IEEETable, data)
}

func mirror(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		binary.BigEndian.PutUint64(data, bits.Reverse64(binary.LittleEndian.Uint64(data)))
	}
	for i, c := range data {
		data[i] = bits.Reverse8(c)
	}
}

// input holds a stretch of the archive. Bytes never move within it, as blocks are decoded from views.
type input struct {
	r        io.Reader
	err      error // why r has no more
	data     []byte
	start    int64 // the offset of data
	keepFrom int64
}

// fill reads up to the offset end, unless the input ends before.
func (in *input) fill(end int64) {
	for in.err == nil && in.start+int64(len(in.data)) < end {
		if len(in.data) == cap(in.data) {
			kept := in.data[in.keepFrom-in.start:]
			in.data, in.start = slices.Grow(slices.Clip(kept), max(len(kept)/2, 64<<10)), in.keepFrom
		}
		var n int
		n, in.err = in.r.Read(in.data[len(in.data):cap(in.data)])
		in.data = in.data[:len(in.data)+n]
	}
}

func (in *input) from(bit int64) bitReader {
	return bitReader{data: in.data[bit/8-in.start:], bit: uint(bit % 8)}
}
