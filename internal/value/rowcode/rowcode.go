// Package rowcode writes typed values as bytes, for rows between stages and for
// the values in runs. The reader must know each value's type. A number is
// encoded exactly, by package decimal. A text is a uvarint, holding its length
// above two bits of tag, and then its bytes.
package rowcode

import (
	"encoding/binary"
	"unsafe"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const (
	tagBits = 2
	tagMask = 1<<tagBits - 1
)

// Append appends one value of v. It may write to dst's spare capacity beyond it.
func Append(dst []byte, v *column.Vector, row int) []byte {
	if v.Type.Numeric() {
		return v.Num[row].AppendEncoded(dst)
	}
	s := v.Text[row]
	return append(binary.AppendUvarint(dst, uint64(len(s))<<tagBits|uint64(v.Tag(row))), s...)
}

// AppendMissing appends a missing number or an absent text, as t has it.
func AppendMissing(dst []byte, t column.Type) []byte {
	if t.Numeric() {
		return decimal.Num{}.AppendEncoded(dst)
	}
	return append(dst, byte(column.Absent))
}

// Skip returns what follows the value of type t at the front of row.
func Skip(row string, t column.Type) (rest string) {
	if t.Numeric() {
		_, rest = decimal.Decode(row)
	} else {
		_, _, rest = decodeText(row)
	}
	return rest
}

// Encoder encodes whole batches.
type Encoder struct {
	buffer []byte
	heads  []string
	pieces [][]string
	joiner column.Concatenator
}

// Rows returns the first n rows of cols, each as its values one after another.
// They are valid until the next call.
func (e *Encoder) Rows(cols []*column.Vector, n int) []string {
	e.pieces = e.Pieces(e.pieces[:0], cols, n)
	return e.joiner.Join(e.pieces, n)
}

// Pieces appends columns of text that, joined row by row, are what Rows gives.
// They are valid until the next call.
func (e *Encoder) Pieces(pieces [][]string, cols []*column.Vector, n int) [][]string {
	e.heads = column.Resize(e.heads, n*len(cols))
	buffer := e.buffer[:0]
	for i, v := range cols {
		heads := e.heads[i*n:][:n]
		if v.Type.Numeric() {
			buffer, pieces = decimal.EncodeAll(buffer, heads, v.Num), append(pieces, heads)
		} else {
			buffer, pieces = appendHeads(buffer, heads, v), append(pieces, heads, v.Text)
		}
	}
	e.buffer = buffer
	return pieces
}

// shortHeads is the heads that take one byte.
var shortHeads = func() (heads [0x80]byte) {
	for i := range heads {
		heads[i] = byte(i)
	}
	return heads
}()

// appendHeads fills heads with what stands before each text. The longer ones are appended to buffer.
func appendHeads(buffer []byte, heads []string, v *column.Vector) []byte {
	for row, text := range v.Text[:len(heads)] {
		head := uint64(len(text))<<tagBits | uint64(v.Tag(row))
		if head < uint64(len(shortHeads)) {
			heads[row] = unsafe.String(&shortHeads[head], 1)
			continue
		}
		start := len(buffer)
		buffer = binary.AppendUvarint(buffer, head)
		heads[row] = word.String(buffer[start:])
	}
	return buffer
}

// Decode reads a value of into.Type from the front of each row, and advances
// the rows past it. Texts are views of the rows.
func Decode(rows []string, into *column.Vector) {
	into.Text, into.Tags, into.Num = into.Text[:0], into.Tags[:0], into.Num[:0]
	if into.Type.Numeric() {
		into.Num = column.Resize(into.Num, len(rows))
		for i, row := range rows {
			into.Num[i], rows[i] = decimal.Decode(row)
		}
		return
	}
	texts, tags := column.Resize(into.Text, len(rows)), column.Resize(into.Tags, len(rows))
	seen := column.String
	for i, row := range rows {
		if head := int(row[0]); head < len(shortHeads) {
			end := 1 + head>>tagBits
			texts[i], tags[i], rows[i] = row[1:end], column.Tag(head&tagMask), row[end:]
		} else {
			texts[i], tags[i], rows[i] = decodeText(row)
		}
		seen |= tags[i]
	}
	if seen == column.String {
		tags = tags[:0]
	}
	into.Text, into.Tags = texts, tags
}

func decodeText(row string) (text string, tag column.Tag, rest string) {
	head, start := uint64(row[0]), 1
	if head >= 0x80 {
		head, start = binary.Uvarint(word.Bytes(row))
	}
	end := start + int(head>>tagBits)
	return row[start:end], column.Tag(head & tagMask), row[end:]
}
