package agg

import (
	"encoding/binary"

	"mrx/internal/base/word"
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

// encode returns n states, whose bytes appendState gives. They stay valid if the buffer is outgrown.
func (s *scratch) encode(n int, appendState func(dst []byte, i int) []byte) []string {
	states, buffer := column.Resize(s.states, n), column.Resize(s.buffer, usualState*(n+1))[:0]
	for i := range states {
		start := len(buffer)
		buffer = appendState(buffer, i)
		states[i] = word.String(buffer[start:])
	}
	s.states, s.buffer = states, buffer
	return states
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
