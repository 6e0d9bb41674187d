package mapstage

import (
	"encoding/binary"

	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// tableKeys gives the keys that a combiner's table holds. They need only tell
// groups apart, which is cheaper than to order them, so only distinct keys are
// ever encoded for the sort. A lone column of text is its own key. Otherwise:
//
//	| for each column: if Mixed its tag, its length as a uvarint, its bytes |
//
// where a number's bytes are its sort key. The last column's length is left out.
type tableKeys struct {
	*groupKeys
	types []column.Type

	parts   []keyPart
	packed  []string
	buffer  []byte
	columns [][]string
	vectors []column.Vector
}

// keyPart is one column of a batch's keys.
type keyPart struct {
	texts  []string
	tagged *column.Vector // nil unless it is Mixed
	sized  bool
}

func newTableKeys(keys *groupKeys, types []column.Type) *tableKeys {
	return &tableKeys{groupKeys: keys, types: types, vectors: make([]column.Vector, len(types))}
}

// pack returns the table's key of each row.
func (k *tableKeys) pack(rows *expr.Rows) []string {
	k.parts = k.parts[:0]
	for i, at := range k.groupKeys.columns {
		v := rows.Columns[at]
		part := keyPart{texts: v.Text, sized: i+1 < len(k.types)}
		if v.Type.Numeric() {
			part.texts = k.encoders[i].Group(v)
		} else if k.types[i] == column.Mixed {
			part.tagged = v
		}
		k.parts = append(k.parts, part)
	}
	if len(k.parts) == 1 && k.parts[0].tagged == nil {
		return k.parts[0].texts
	}
	size := 16
	for _, part := range k.parts {
		for _, text := range part.texts[:rows.Len] {
			size += len(text)
		}
		size += rows.Len * (1 + binary.MaxVarintLen32)
	}
	k.packed, k.buffer = column.Resize(k.packed, rows.Len), column.Resize(k.buffer, size)
	packRows(k.packed, k.buffer, k.parts)
	return k.packed
}

func packRows(keys []string, buffer []byte, parts []keyPart) {
	at := 0
	for row := range keys {
		start := at
		for i := range parts {
			part := &parts[i]
			if part.tagged != nil {
				buffer[at] = byte(part.tagged.Tag(row))
				at++
			}
			text := part.texts[row]
			if len(text) > 16 {
				if part.sized {
					at += binary.PutUvarint(buffer[at:], uint64(len(text)))
				}
				at += copy(buffer[at:], text)
				continue
			}
			if part.sized {
				buffer[at] = byte(len(text))
				at++
			}
			word.Copy16((*[16]byte)(buffer[at:at+16]), text)
			at += len(text)
		}
		keys[row] = word.String(buffer[start:at])
	}
}

// sortKeys returns the sort keys of the table's keys, as a piece for each column.
func (k *tableKeys) sortKeys(keys []string) [][]string {
	rests := append(k.packed[:0], keys...)
	k.packed, k.columns = rests, k.columns[:0]
	for i, t := range k.types {
		v := &k.vectors[i]
		v.Type, v.Text, v.Tags = t, column.Resize(v.Text, len(keys)), v.Tags[:0]
		for row, key := range rests {
			if t == column.Mixed {
				v.Tags, key = append(v.Tags, column.Tag(key[0])), key[1:]
			}
			length := uint64(len(key))
			if i+1 < len(k.types) {
				var n int
				length, n = binary.Uvarint(word.Bytes(key))
				key = key[n:]
			}
			v.Text[row], rests[row] = key[:length], key[length:]
		}
		if t.Numeric() {
			k.columns = append(k.columns, v.Text)
		} else {
			k.columns = append(k.columns, k.encoders[i].Group(v))
		}
	}
	return k.columns
}
