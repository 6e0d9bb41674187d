package inflate

import (
	"encoding/binary"
	"io"
)

const (
	inputSize = 128 << 10
	// lookahead is more than a token takes.
	lookahead = 32
)

// input is compressed data, read by bit position. Zeros follow its end, so
// that decoding need not look for the end at each step: whoever has read bits
// asks overrun before trusting them.
type input struct {
	r      io.Reader
	err    error // why r has no more
	bit    int   // the next one to read
	end    int   // of the data in buf
	passed int64 // the bytes before buf
	buf    [inputSize + 2*lookahead + laneReach]byte
}

// restart goes to a position, from whose byte on r has the data.
func (in *input) restart(r io.Reader, position int64) {
	in.r, in.err, in.passed, in.bit, in.end = r, nil, position/8, int(position%8), 0
	in.read()
}

// fill makes sure of lookahead bytes, unless the data ends before that.
func (in *input) fill() {
	if in.err == nil && in.end-in.bit/8 <= lookahead {
		in.read()
	}
}

func (in *input) read() {
	in.end = copy(in.buf[:], in.buf[in.bit/8:in.end])
	in.passed, in.bit = in.passed+int64(in.bit/8), in.bit%8
	for in.end <= lookahead && in.err == nil {
		var n int
		n, in.err = in.r.Read(in.buf[in.end:inputSize])
		in.end += n
	}
	clear(in.buf[in.end:][:2*lookahead])
}

// overrun reports whether bits from beyond the end have been used.
func (in *input) overrun() bool { return in.bit > in.end*8 }

// position is the number of bits that have been read.
func (in *input) position() int64 { return 8*in.passed + int64(in.bit) }

// peek returns at least the next 56 bits, the first in the lowest place.
func (in *input) peek() uint64 {
	in.fill()
	return in.word()
}

// word is peek for a bit before the limit.
func (in *input) word() uint64 {
	return binary.LittleEndian.Uint64(in.buf[min(in.bit/8, in.end):]) >> (in.bit & 7)
}

// take reads a number of n bits, at most 32.
func (in *input) take(n int) uint32 {
	value := uint32(in.peek() & (1<<n - 1))
	in.bit += n
	return value
}

func (in *input) alignToByte() { in.bit = (in.bit + 7) &^ 7 }

// bytes returns the bytes at hand, without using them up. There are none only
// at the end of the data.
func (in *input) bytes() []byte {
	in.fill()
	return in.buf[min(in.bit/8, in.end):in.end]
}

// limit is the byte before which a token may start.
func (in *input) limit() int {
	if in.err != nil {
		return in.end + 1
	}
	return in.end - lookahead + 1
}
