package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/hashtable"
	"mrx/internal/value/rowcode"
)

// joinValues holds what the rows of a JoinTable have besides their keys. While few
// rows differ in that, each is a code in a dictionary. Otherwise each is a span of text.
type joinValues struct {
	dictionary *hashtable.Table // nil once there are spans
	mostCodes  int
	codes      []uint16
	// decoded has the dictionary's entries as columns.
	decoded []column.Vector

	spans []span
	text  []byte
}

// span is a row's rank, if it has one, and its values.
type span struct{ from, to uint32 }

const (
	// These bound the values in a dictionary, and the bytes of its long entries.
	mostDecoded     = 1 << 14
	mostDecodedText = 1 << 20
)

func dictionaryRoom(rows, bytes int) (capacity, longRoom int) {
	return min(rows+2, mostDecoded+column.BatchRows), min(bytes, mostDecodedText)
}

// dictionarySize is what joinValues takes from its region besides the rows.
func dictionarySize(rows, bytes int) int {
	capacity, longRoom := dictionaryRoom(rows, bytes)
	return capacity*hashtable.KeyCost + longRoom + hashtable.Overhead
}

// newJoinValues has room for one more row than it is told of. Rows that must keep spans of their own are not coded.
func newJoinValues(r *memory.Region, rows, bytes, columns int, coded bool) joinValues {
	v := joinValues{spans: memory.Slice[span](r, rows+1)[:0], text: memory.Slice[byte](r, bytes)[:0]}
	if coded {
		capacity, longRoom := dictionaryRoom(rows, bytes)
		v.dictionary, v.mostCodes, v.codes = hashtable.New(r, capacity, longRoom), mostDecoded/max(columns, 1), memory.Slice[uint16](r, rows+1)[:0]
	}
	return v
}

// add takes the encoded values of some rows.
func (v *joinValues) add(rows []string) {
	if v.dictionary != nil && (v.dictionary.End() > v.mostCodes || !v.dictionary.HasRoom(rows)) {
		v.dropDictionary()
	}
	if v.dictionary == nil {
		for _, row := range rows {
			v.spans = append(v.spans, v.keep(row))
		}
		return
	}
	for _, entry := range v.dictionary.Find(rows) {
		v.codes = append(v.codes, uint16(entry-1))
	}
}

func (v *joinValues) keep(row string) span {
	v.text = append(v.text, row...)
	return span{uint32(len(v.text) - len(row)), uint32(len(v.text))}
}

func (v *joinValues) dropDictionary() {
	entries := make([]span, v.dictionary.End()-1)
	for code := range entries {
		entries[code] = v.keep(v.dictionary.Key(uint32(code + 1)))
	}
	for _, code := range v.codes {
		v.spans = append(v.spans, entries[code])
	}
	v.dictionary, v.codes = nil, nil
}

// decode makes the dictionary's columns, if there is one, which have the types of values.
func (v *joinValues) decode(values []*column.Vector) {
	if v.dictionary == nil {
		return
	}
	n := v.dictionary.End() - 1
	encoded, codes, dictionary := make([]string, n), make([]uint32, n), &column.Dictionary{Len: n}
	for code := range n {
		encoded[code], codes[code] = v.dictionary.Key(uint32(code+1)), uint32(code)
	}
	for _, value := range values {
		rowcode.Decode(encoded, value)
		value.Dict, value.Codes = dictionary, codes
		v.decoded = append(v.decoded, *value)
	}
}

func (v *joinValues) row(s span) string { return word.String(v.text[s.from:s.to]) }
