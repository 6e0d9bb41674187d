// Package column holds the batches that move between formats, expressions and
// reducers. Its strings are views of mapped input or of an Arena: they are
// valid until their producer is called again, and must be cloned to be kept.
package column

import (
	"slices"
	"time"

	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// Type says how a Vector is stored, compared and printed.
type Type uint8

const (
	// Text is read as a field is: as a number where it spells one.
	Text Type = iota
	// Mixed is Text whose Tags are part of its identity: 42 is not "42".
	Mixed
	// Bytes is text that orders by its bytes alone.
	Bytes
	// Natural is text whose runs of digits order by value.
	Natural
	// Number is held in Num.
	Number
	// Time is held in Num, as seconds since 1970 in UTC.
	Time
	// Pointed is Text that was computed from numbers, and so has a decimal point
	// although the job's input has a decimal comma.
	Pointed
	// Decimal is a Number that prints with Vector.Scale digits after its point. Only
	// an input is bound as one: its Vector says Number, and expressions spell it.
	Decimal
)

// Numeric reports whether values of the type are held in Vector.Num.
func (t Type) Numeric() bool { return t == Number || t == Time }

// Tag says what one text value is in JSON's terms.
type Tag uint8

const (
	// String is text, unescaped.
	String Tag = iota
	// Literal is the JSON source of a number, true, false, null, array or object.
	Literal
	// Absent is no value at all. Its text is empty.
	Absent
)

// Vector is one column of a batch.
type Vector struct {
	Type  Type
	Scale uint8 // of a Decimal
	Text  []string
	Tags  []Tag // empty when every value is a String
	Num   []decimal.Num
	// Codes, if there is a Dict, has each row's entry in it. The values are there
	// all the same, so only those who gain by the codes need look at them.
	Dict  *Dictionary
	Codes []uint32
}

// Len is the number of rows.
func (v *Vector) Len() int {
	if v.Type.Numeric() {
		return len(v.Num)
	}
	return len(v.Text)
}

// Tag is the tag of one text value.
func (v *Vector) Tag(row int) Tag {
	if len(v.Tags) == 0 {
		return String
	}
	return v.Tags[row]
}

// IsEmpty reports whether a row is a missing number, empty text or JSON's null. Markers such as NA are text like any other.
func (v *Vector) IsEmpty(row int) bool {
	if v.Type.Numeric() {
		return v.Num[row].Missing()
	}
	s := v.Text[row]
	return s == "" || s == "null" && v.Tag(row) == Literal
}

// AppendPrinted appends a value as it is printed, a time in zone, and returns its tag as text.
func (v *Vector) AppendPrinted(dst []byte, row int, zone *time.Location) ([]byte, Tag) {
	switch {
	case !v.Type.Numeric():
		return append(dst, v.Text[row]...), v.Tag(row)
	case v.Num[row].Missing():
		return dst, Absent
	case v.Type == Time:
		return timestamp.Append(dst, v.Num[row], zone), String
	}
	return v.Num[row].Append(dst), TagOfNumber(v.Num[row])
}

// HasValue reports whether any row of a vector that has some is not Absent.
func (v *Vector) HasValue() bool {
	return len(v.Tags) == 0 || slices.ContainsFunc(v.Tags, func(t Tag) bool { return t != Absent })
}

// Resize returns s with length n, in the same storage if it has the room.
// The elements are not cleared.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, n+n/4)
}

// Slice returns a view of the rows from from up to to.
func (v *Vector) Slice(from, to int) Vector {
	part := *v
	part.Text, part.Tags, part.Num = sliceIfHeld(v.Text, from, to), sliceIfHeld(v.Tags, from, to), sliceIfHeld(v.Num, from, to)
	part.Codes = sliceIfHeld(v.Codes, from, to)
	return part
}

func sliceIfHeld[T any](s []T, from, to int) []T {
	if len(s) < to {
		return nil
	}
	return s[from:to]
}

// Fitting returns the end of some rows from from on, up to to, whose text takes
// at most room bytes, and the size of that text. It takes one row in any case.
// Rows may share their text, so copies of it can be far larger than their batch.
func Fitting(columns []*Vector, from, to, room int) (end, size int) {
	for end = to; ; end = (from + end) / 2 {
		size = 0
		for _, v := range columns {
			if !v.Type.Numeric() {
				for _, text := range v.Text[from:end] {
					size += len(text)
				}
			}
		}
		if size <= room || end-from <= 1 {
			return end, size
		}
	}
}

// TagOfNumber is the tag of a printed number. JSON has no literal for an infinity.
func TagOfNumber(n decimal.Num) Tag {
	if n.Infinite() {
		return String
	}
	return Literal
}

// Gather makes v the given rows of from, in its own storage.
func (v *Vector) Gather(from *Vector, rows []int32) {
	v.Type, v.Text, v.Tags, v.Num = from.Type, Gather(v.Text, from.Text, rows), Gather(v.Tags, from.Tags, rows), Gather(v.Num, from.Num, rows)
	v.Dict, v.Codes = from.Dict, Gather(v.Codes, from.Codes, rows)
}

// Gather returns the given rows of src, in dst's storage; or none, if src is empty.
func Gather[T any](dst, src []T, rows []int32) []T {
	if len(src) == 0 {
		return dst[:0]
	}
	dst = Resize(dst, len(rows))
	for i, row := range rows {
		dst[i] = src[row]
	}
	return dst
}
