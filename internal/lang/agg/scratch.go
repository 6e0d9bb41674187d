package agg

import (
	"encoding/binary"

	"mrx/internal/value/column"
)

// scratch backs what a Combiner returns.
type scratch struct {
	buffer  []byte
	states  []string
	results column.Vector
	faults  []column.Fault
}

// usualState is room for most states, so that a batch of them seldom outgrows its buffer.
const usualState = 12

// startStates returns n states to set, and a buffer to append their bytes to, for
// the caller to store back. States stay valid if the buffer is outgrown.
func (s *scratch) startStates(n int) (states []string, buffer []byte) {
	s.states = column.Resize(s.states, n)
	return s.states, column.Resize(s.buffer, usualState*(n+1))[:0]
}

// startResults returns n results of type t to set. Text has tags.
func (s *scratch) startResults(t column.Type, n int) *column.Vector {
	v := &s.results
	v.Type, s.faults = t, s.faults[:0]
	if t.Numeric() {
		v.Num = column.Resize(v.Num, n)
	} else {
		v.Text, v.Tags = column.Resize(v.Text, n), column.Resize(v.Tags, n)
	}
	return v
}

// uvarint is binary.Uvarint for trusted bytes, small enough to be inlined.
func uvarint(s string) (value uint64, rest string) {
	for shift := 0; ; shift += 7 {
		b := s[0]
		value, s = value|uint64(b&0x7f)<<(shift&63), s[1:]
		if b < 0x80 {
			return value, s
		}
	}
}

// appendSized appends s after its length.
func appendSized(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// cutSized reads what appendSized wrote.
func cutSized(s string) (value, rest string) {
	size, s := uvarint(s)
	return s[:size], s[size:]
}

// hasValue reports whether a reducer that takes any text has a value in this row.
// Markers such as NA are text like any other, but JSON's null is no value.
func hasValue(v *column.Vector, row int) bool {
	if v.Type.Numeric() {
		return !v.Num[row].Missing()
	}
	s := v.Text[row]
	return s != "" && (len(v.Tags) == 0 || v.Tags[row] != column.Literal || s != "null")
}
