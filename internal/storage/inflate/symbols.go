package inflate

import "encoding/binary"

const (
	longestMatch = 258
	windowSize   = 32 << 10
	// outputSize is the window and what is decoded at a time. It stays in the
	// processor's second cache.
	outputSize = windowSize + 128<<10
	// overshoot is room for a last match and the excess of its wide copies.
	overshoot = longestMatch + 64
)

// outcome is why decodeSymbols stopped.
type outcome int

const (
	atLimit outcome = iota
	atEndOfBlock
	atBadCode
	atBadDistance
)

// decoder is the state of a DEFLATE stream.
type decoder struct {
	tables tables
	in     input
	// out[oldest:written] is what a match may refer to.
	oldest, written int
	out             [outputSize + overshoot]byte

	block  blockKind
	last   bool // the current block ends the stream
	stored int  // bytes left in a stored block
	fixed  bool // tables holds the fixed codes
}

// decodeSymbolsPortable decodes a block's symbols until the output is full, or
// the input is at or a few bytes before limit. It decodes at least one.
//
// The bit buffer is topped up without a branch after each symbol. All its 64
// bits are then input, of which at least 56 are counted. A match takes at most
// 48, which leaves enough to look up the next code before topping up again.
func (d *decoder) decodeSymbolsPortable(limit int) (result outcome) {
	src, out, at := &d.in.buf, &d.out, d.written
	buffer, count, next := d.in.firstBits()
	e := d.tables.lengths[buffer&(1<<lengthRoot-1)]
	for {
		buffer |= binary.LittleEndian.Uint64(src[next:]) << (count & 63)
		next += int(63-count) >> 3
		count |= 56

		if e&isLink != 0 {
			e = d.tables.lengths[e.base()+int(buffer&(1<<longestCode-1)>>lengthRoot)]
		}
		before := buffer
		buffer, count = buffer>>e.size(), count-e.size()
		if e&isLiteral != 0 {
			out[at] = byte(e.base())
			at++
			e = d.tables.lengths[buffer&(1<<lengthRoot-1)]
		} else {
			if e&isRare != 0 {
				if result = atBadCode; e.isEnd() {
					result = atEndOfBlock
				}
				break
			}
			length := e.value(before)
			if e = d.tables.distances[buffer&(1<<distanceRoot-1)]; e&isRare != 0 {
				if e&isLink != 0 {
					e = d.tables.distances[e.base()+int(buffer&(1<<longestCode-1)>>distanceRoot)]
				}
				if e&isRare != 0 {
					result = atBadCode
					break
				}
			}
			from := at - e.value(buffer)
			buffer, count = buffer>>e.size(), count-e.size()
			if from < d.oldest {
				result = atBadDistance
				break
			}
			e = d.tables.lengths[buffer&(1<<lengthRoot-1)]
			if at-from < 16 {
				repeat(out[from:at+length], at-from)
			} else {
				for i := 0; i < length; i += 32 {
					to, source := (*[32]byte)(out[at+i:]), (*[32]byte)(out[from+i:])
					*(*[16]byte)(to[:]) = [16]byte(source[:])
					*(*[16]byte)(to[16:]) = [16]byte(source[16:])
				}
			}
			at += length
		}
		if next >= limit || at >= outputSize {
			break
		}
	}
	d.in.bit, d.written = next*8-int(count), at
	return result
}

// firstBits starts a bit buffer: its counted bits end where byte next begins.
func (in *input) firstBits() (buffer uint64, count uint, next int) {
	return binary.LittleEndian.Uint64(in.buf[in.bit/8:]) >> (in.bit & 7), uint(56 - in.bit&7), in.bit/8 + 7
}

// repeat fills b with copies of its first n bytes.
func repeat(b []byte, n int) {
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}
