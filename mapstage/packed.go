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
//	| for each column: its length, uvarint, and if Mixed its tag | each column's bytes |
//
// where a number's bytes are its sort key. The last column's length is left out.
type tableKeys struct {
	*groupKeys
	types []column.Type

	shapes  []string
	shape   []byte
	columns [][]string
	vectors []column.Vector
	packed  concatenator
}

func newTableKeys(keys *groupKeys, types []column.Type) *tableKeys {
	return &tableKeys{groupKeys: keys, types: types, vectors: make([]column.Vector, len(types))}
}

func (k *tableKeys) shaped() bool { return len(k.types) > 1 || k.types[0] == column.Mixed }

// pack returns the table's key of each row.
func (k *tableKeys) pack(rows *expr.Rows) []string {
	k.columns = append(k.columns[:0], nil)
	for i, at := range k.groupKeys.columns {
		if v := rows.Columns[at]; v.Type.Numeric() {
			k.columns = append(k.columns, k.encoders[i].Group(v))
		} else {
			k.columns = append(k.columns, v.Text)
		}
	}
	if !k.shaped() {
		return k.columns[1]
	}
	k.shapes = column.Resize(k.shapes, rows.Len)
	shape, texts := k.shape[:0], k.columns[1:]
	for row := range k.shapes {
		start := len(shape)
		for i, t := range k.types {
			if length := len(texts[i][row]); i+1 < len(texts) && length < 0x80 {
				shape = append(shape, byte(length))
			} else if i+1 < len(texts) {
				shape = binary.AppendUvarint(shape, uint64(length))
			}
			if t == column.Mixed {
				shape = append(shape, byte(rows.Columns[k.groupKeys.columns[i]].Tag(row)))
			}
		}
		k.shapes[row] = word.String(shape[start:])
	}
	k.shape, k.columns[0] = shape, k.shapes
	return k.packed.join(k.columns, rows.Len)
}

// sortKeys returns the sort keys of the table's keys, as a piece for each column.
func (k *tableKeys) sortKeys(keys []string) [][]string {
	lengths := make([]int, len(k.types))
	for i, t := range k.types {
		v := &k.vectors[i]
		if v.Type, v.Text = t, column.Resize(v.Text, len(keys)); t == column.Mixed {
			v.Tags = column.Resize(v.Tags, len(keys))
		}
	}
	last := len(k.types) - 1
	for row, key := range keys {
		for i, t := range k.types {
			if i < last {
				length, n := binary.Uvarint(word.Bytes(key))
				lengths[i], key = int(length), key[n:]
			}
			if t == column.Mixed {
				k.vectors[i].Tags[row], key = column.Tag(key[0]), key[1:]
			}
		}
		for i, length := range lengths[:last] {
			k.vectors[i].Text[row], key = key[:length], key[length:]
		}
		k.vectors[last].Text[row] = key
	}
	k.columns = k.columns[:0]
	for i, t := range k.types {
		if v := &k.vectors[i]; t.Numeric() {
			k.columns = append(k.columns, v.Text)
		} else {
			k.columns = append(k.columns, k.encoders[i].Group(v))
		}
	}
	return k.columns
}
