// Package columns stores a block of lines by template and column, and answers
// queries without putting the lines together again.
//
// Lines that have the same punctuation between their words form a group. The
// words that all of them share stay in the group's template, and each of the
// others is a column:
//
//	took 12 ms for ann       template   "took _ ms for _\n"
//	took 7 ms for bob        numbers    12 7 9
//	took 9 ms for ann        words      0 1 0      dictionary "ann\nbob\n"
//
// Lines of no large group are loose: they are compressed as text. A block in
// which all lines are loose is plain. docs/index-format.md has the bytes.
package columns

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strconv"
)

// Section is a part of a block that is read by itself. Any may be empty.
type Section int

// The sections, in the order in which they are stored.
const (
	Head       Section = iota // the templates, and how each column is stored
	Dictionary                // the words of all columns, each with an LF
	Values                    // the columns, and the group of each line
	Loose                     // the loose lines
	Sections                  // their number
)

const (
	// MaxSize bounds the bytes of a block's lines, unless it has only one.
	MaxSize = 1 << 20
	// MaxLines bounds the lines of a block.
	MaxLines = 1 << 14
	// maxGroups lets a line's group be one byte, in which 0 is loose.
	maxGroups = 255
	// maxWords bounds the words of the lines that are in groups.
	maxWords = 256 << 10
	// A column of fewer than pooledRows rows is compressed together with the other short ones.
	pooledRows = 96
	// maxDigits is what a number can have and fit in 63 bits.
	maxDigits = 18
)

// ErrMalformed is a block that no Encoder wrote.
var ErrMalformed = errors.New("a block is malformed")

// kind is what the words of a column are.
type kind uint8

const (
	wordKind     kind = iota // anything: the values number words of the dictionary
	numberKind               // digits, between a prefix and a suffix that all share
	lowerHexKind             // an even number of hexadecimal digits, two to a byte
	upperHexKind
)

// coding is how a column's values become small numbers, which are stored a byte plane at a time.
type coding uint8

const (
	offsetCoding coding = iota // the value less the base
	deltaCoding                // the zigzag difference from the value before, or from the base
	freshCoding                // 0 for the next value from the base up, or else the value plus 1
)

// method is how a chunk of bytes is stored.
type method uint8

const (
	rawMethod method = iota
	huffmanMethod
	zstdMethod
	pooledMethod
)

// form is how the words of a column are spelled.
type form struct {
	kind           kind
	prefix, suffix string
	// width is the number of digits, or 0 for as many as it takes.
	width int
}

// digitsOf returns the number in a word that has the form's prefix and suffix, and its digits.
func (f *form) digitsOf(word string) (value uint64, digits string, ok bool) {
	end := len(word) - len(f.suffix)
	if n := end - len(f.prefix); n < 1 || n > maxDigits {
		return 0, "", false
	}
	if len(f.prefix) > 0 && word[:len(f.prefix)] != f.prefix || end < len(word) && word[end:] != f.suffix {
		return 0, "", false
	}
	digits = word[len(f.prefix):end]
	for i := range len(digits) {
		d := digits[i] - '0'
		if d > 9 {
			return 0, "", false
		}
		value = 10*value + uint64(d)
	}
	return value, digits, true
}

func (f *form) appendNumber(dst []byte, value uint64) []byte {
	if f.prefix != "" {
		dst = append(dst, f.prefix...)
	}
	if n := len(dst); value < 1e8 && f.width <= 8 && cap(dst)-n >= 8 {
		digits := eightDigits(value)
		zeros := min(bits.TrailingZeros64(digits)/8, 8-max(f.width, 1))
		binary.LittleEndian.PutUint64(dst[n:n+8], (digits|0x3030303030303030)>>(8*zeros&63))
		dst = dst[:n+8-zeros]
	} else {
		var room [20]byte
		digits := strconv.AppendUint(room[:0], value, 10)
		dst = append(append(dst, "000000000000000000"[:max(0, f.width-len(digits))]...), digits...)
	}
	if f.suffix != "" {
		dst = append(dst, f.suffix...)
	}
	return dst
}

// smallNumbers has for each number below 1000 its three digits, and above them how many it needs.
var smallNumbers = func() (table [1000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = ('0' + n/100) | ('0'+n/10%10)<<8 | ('0'+n%10)<<16 | (1+min(n/10, 1)+min(n/100, 1))<<24
	}
	return table
}()

// appendSmall is appendNumber for a short column, a value below 1000, and a dst with room for four bytes.
func (f *form) appendSmall(dst []byte, value uint64) []byte {
	n, spelled := len(dst), smallNumbers[value]
	size := max(int(spelled>>24), f.width)
	binary.LittleEndian.PutUint32(dst[n:n+4], spelled>>(8*(3-size)&31))
	return dst[:n+size]
}

// eightDigits returns those of a number below 1e8, one to a byte and the first in the lowest.
// It halves the number three times over, dividing all parts at once by multiplication.
func eightDigits(value uint64) uint64 {
	fours := value/10000 | value%10000<<32
	high := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-100*high)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

func (k kind) hexDigits() string {
	if k == upperHexKind {
		return "0123456789ABCDEF"
	}
	return "0123456789abcdef"
}

func (f *form) appendHex(dst, packed []byte) []byte {
	digits := f.kind.hexDigits()
	for _, b := range packed {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}
