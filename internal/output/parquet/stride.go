package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/huff0"

	"mrx/internal/base/word"
)

// strideCoder makes a zstd frame (RFC 8878) of values that have one width, without a search
// for matches. Amounts, times and ids differ only in some of their bytes:
//
//	| 3a 91 02 | 00 00 00 00 00 | c4 07 01 | 00 00 00 00 00 | ...
//	  literals   match            literals   match
//
// So every value is the same sequence: some literals, and a match with the value before.
// A block whose sequences are all alike spends no bits on them, and only its literals need
// coding. That is several times as fast as a search, and mostly smaller.
type strideCoder struct {
	huffman  huff0.Scratch
	literals []byte
}

const (
	widestStride = 64
	// A match of these lengths has a code of its own.
	shortestMatch, longestMatch = 3, 34
	// blockContent leaves room in a block's 128 KiB for its headers, if its literals stay raw.
	blockContent = 120 << 10
	// leastStrided is the size of a frame in which, likewise, no block is larger than the frame's window.
	leastStrided = 4 << 10

	rawBlock, compressedBlock = 0 << 1, 2 << 1
)

// sequence is so many literals and then a match of the given length. An offset of 0 repeats the last.
type sequence struct{ literals, match, offset int }

// append compresses page, which has values of the given width from start on.
func (c *strideCoder) append(dst, page []byte, start, width int) (_ []byte, err error) {
	const magic, singleSegmentWithSize = 0xFD2FB528, 0xA0
	dst = binary.LittleEndian.AppendUint32(append(binary.LittleEndian.AppendUint32(dst, magic), singleSegmentWithSize), uint32(len(page)))
	at, match := constantBytes(page[start:], width)
	s := sequence{width - match, match, width}
	// The first match is in the second value. The block that has it sets the offset for all others.
	done := start + width + at - s.literals
	dst = append(appendBlockHeader(dst, rawBlock, done), page[:done]...)
	for count := 1; count > 0 && err == nil; count = min(len(page)-done, blockContent) / width {
		dst, err = c.appendBlock(dst, page[done:][:count*width], s)
		done, s.offset = done+count*width, 0
	}
	const last = 1
	return append(appendBlockHeader(dst, rawBlock|last, len(page)-done), page[done:]...), err
}

// constantBytes finds the longest stretch, which may run on into the next value, that all values share.
// Its length is 0 if it is too short for a match.
func constantBytes(values []byte, width int) (at, length int) {
	var varies [widestStride + 8]byte
	for from := 0; from < width; from += 8 {
		first, differs, i := word.Load(word.String(values[from:])), uint64(0), from
		for ; i+8 <= len(values); i += width {
			differs |= first ^ binary.LittleEndian.Uint64(values[i:])
		}
		for ; i < len(values); i += width {
			differs |= first ^ word.Load(word.String(values[i:]))
			differs &= 1<<(8*min(8, width-from)) - 1
		}
		binary.LittleEndian.PutUint64(varies[from:], differs)
	}
	for from := range width {
		n := 0
		for n < min(width-1, longestMatch) && varies[(from+n)%width] == 0 {
			n++
		}
		if n > length && n >= shortestMatch {
			at, length = from, n
		}
	}
	return at, length
}

func appendBlockHeader(dst []byte, kind, size int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(kind|size<<3))[:len(dst)+3]
}

func (c *strideCoder) appendBlock(dst, content []byte, s sequence) (_ []byte, err error) {
	literals, count := content, 0
	if s.match > 0 {
		count = len(content) / (s.literals + s.match)
		literals = c.gather(content, s, count)
	}
	header := len(dst)
	if dst, err = c.appendLiterals(append(dst, 0, 0, 0), literals); err != nil {
		return dst, err
	}
	dst = appendSequences(dst, s, count)
	copy(dst[header:], appendBlockHeader(nil, compressedBlock, len(dst)-header-3))
	return dst, nil
}

func (c *strideCoder) gather(content []byte, s sequence, count int) []byte {
	c.literals = slices.Grow(c.literals[:0], count*s.literals+8)
	out, width := c.literals[:cap(c.literals)], s.literals+s.match
	for from, to := 0, 0; from < len(content); from, to = from+width, to+s.literals {
		if s.literals <= 8 && from+8 <= len(content) {
			binary.LittleEndian.PutUint64(out[to:], binary.LittleEndian.Uint64(content[from:]))
		} else {
			copy(out[to:], content[from:from+s.literals])
		}
	}
	return out[:count*s.literals]
}

func (c *strideCoder) appendLiterals(dst, literals []byte) ([]byte, error) {
	const raw, coded, longSizes, leastCoded = 0, 2, 3 << 2, 256
	if len(literals) >= leastCoded {
		c.huffman.Reuse = huff0.ReusePolicyNone
		switch out, _, err := huff0.Compress4X(literals, &c.huffman); {
		case err == nil:
			header := coded | longSizes | uint64(len(literals))<<4 | uint64(len(out))<<22
			return append(binary.LittleEndian.AppendUint64(dst, header)[:len(dst)+5], out...), nil
		case !errors.Is(err, huff0.ErrIncompressible) && !errors.Is(err, huff0.ErrUseRLE):
			return dst, err
		}
	}
	return append(binary.LittleEndian.AppendUint32(dst, uint32(raw|longSizes|len(literals)<<4))[:len(dst)+3], literals...), nil
}

// literalBases is the least length of literals that each code stands for.
var literalBases = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 28, 32, 40, 48, 64}

// appendSequences appends s, count times.
func appendSequences(dst []byte, s sequence, count int) []byte {
	if count >= 0x80 {
		dst = append(dst, 0x80|byte(count>>8))
	}
	dst = append(dst, byte(count))
	if count == 0 {
		return dst
	}
	code, exact := slices.BinarySearch(literalBases, s.literals)
	if !exact {
		code--
	}
	offset := uint(1)
	if s.offset > 0 {
		offset = uint(s.offset) + 3
	}
	// The three codes are given once. What they leave open is in the bits of each sequence.
	const allRepeated = 1<<6 | 1<<4 | 1<<2
	literalBits, offsetBits := bits.Len(uint(literalBases[code+1]-literalBases[code]-1)), bits.Len(offset)-1
	dst = append(dst, allRepeated, byte(code), byte(offsetBits), byte(s.match-shortestMatch))
	rest, size := uint(s.literals-literalBases[code])|(offset-1<<offsetBits)<<literalBits, literalBits+offsetBits
	var pending uint
	held := 0
	for i := 0; i < count && size > 0; i++ {
		for pending, held = pending|rest<<held, held+size; held >= 8; pending, held = pending>>8, held-8 {
			dst = append(dst, byte(pending))
		}
	}
	return append(dst, byte(pending|1<<held))
}
