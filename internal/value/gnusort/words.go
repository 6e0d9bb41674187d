package gnusort

import (
	"math/bits"
	"slices"
	"strconv"

	"mrx/internal/base/processor"
)

const (
	// integerDigits is the most digits that surely fit a word.
	integerDigits = 18
	signBit       = 1 << 63
	// longestInteger is the room that Print needs for each line.
	longestInteger = integerDigits + len("-\n")
)

// Integers holds plain lines as words that are ordered as the lines are. It is a spill.Coder,
// whose records are those of plain lines: a key and no value.
type Integers struct {
	flip    uint64
	lineEnd byte
}

// Integers reports false unless the order HasPlainLines, and tells them from all others.
func (o *Order) Integers() (_ Integers, ok bool) {
	if !o.HasPlainLines() || !o.lastResort {
		return Integers{}, false
	}
	return Integers{o.keys[0].flip(), o.lineEnd}, true
}

// Parse fills words for the leading records that are plain lines with their ends, and returns how many.
func (c Integers) Parse(words []uint64, records []string) (n int) {
	words = words[:len(records)]
	for ; n < len(records); n++ {
		if processor.HasVectors {
			n += parseWordsVector(words[n:], records[n:], c.flip^signBit, c.lineEnd)
			if n == len(records) {
				break
			}
		}
		record := records[n]
		if len(record) < 2 || record[len(record)-1] != c.lineEnd {
			break
		}
		line := record[:len(record)-1]
		magnitude, sign, end := readInteger(line)
		if line != "0" && (end != len(line) || end-int(sign&1) > integerDigits) {
			break
		}
		words[n] = (magnitude ^ sign - sign) ^ signBit ^ c.flip
	}
	return n
}

// Print appends the lines.
func (c Integers) Print(dst []byte, words []uint64) []byte {
	dst = slices.Grow(dst, len(words)*longestInteger)
	for i := 0; i < len(words); i++ {
		if processor.HasVectors {
			n, size := printWordsVector(dst[len(dst):cap(dst)], words[i:], c.flip^signBit, c.lineEnd)
			dst, i = dst[:len(dst)+size], i+n
			if i == len(words) {
				break
			}
		}
		dst = append(strconv.AppendInt(dst, int64(words[i]^signBit^c.flip), 10), c.lineEnd)
	}
	return dst
}

func (c Integers) split(w uint64) (magnitude, sign uint64) {
	w ^= signBit ^ c.flip
	sign = uint64(int64(w) >> 63)
	return w ^ sign - sign, sign
}

// Measure returns the lengths of a line's key and value.
func (c Integers) Measure(w uint64) (keyLen, valueLen int) {
	magnitude, _ := c.split(w)
	return (bits.Len64(magnitude)+7)/8 + 2, 0
}

// AppendRecord appends a line's key, and writes nothing beyond it.
func (c Integers) AppendRecord(dst []byte, w uint64) []byte {
	var room [integerRoom]byte
	magnitude, sign := c.split(w)
	return append(dst, appendInteger(room[:0], magnitude, sign^c.flip)...)
}
