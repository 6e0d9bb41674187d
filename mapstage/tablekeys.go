package mapstage

import (
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
)

// tableKeys gives the keys that a hash table holds. They need only tell groups
// apart, which is cheaper than to order them, so only distinct keys are ever encoded
// for the sort. A key is a row of texts as package rowcode writes it, in which a number
// is its sort key and only a Mixed column has tags. The last text needs no length, so
// unless it is Mixed it stands as it is.
type tableKeys struct {
	*groupKeys
	types []column.Type
	coded int // the number of columns that rowcode writes

	codes   rowcode.Encoder
	texts   []*column.Vector
	rests   []string
	decoded []column.Vector
}

func newTableKeys(side *plan.Side, columns []int, types []column.Type) *tableKeys {
	k := &tableKeys{groupKeys: newGroupKeys(side, columns), types: types, coded: len(types), decoded: make([]column.Vector, len(types))}
	if k.coded > 0 && types[k.coded-1] != column.Mixed {
		k.coded--
	}
	for range types {
		k.texts = append(k.texts, new(column.Vector))
	}
	return k
}

// pack returns the table's key of each row.
func (k *tableKeys) pack(rows *expr.Rows) []string {
	for i, at := range k.columns {
		v, text := rows.Columns[at], k.texts[i]
		text.Text = v.Text
		if v.Type.Numeric() {
			text.Text = k.encoders[i].Group(v)
		} else if k.types[i] == column.Mixed {
			text.Tags = v.Tags
		}
	}
	k.pieces = k.codes.Pieces(k.pieces[:0], k.texts[:k.coded], rows.Len)
	if k.coded < len(k.texts) {
		k.pieces = append(k.pieces, k.texts[k.coded].Text)
	}
	return k.joiner.Join(k.pieces, rows.Len)
}

// sortKeys returns the sort keys of the table's keys, as a piece for each column.
func (k *tableKeys) sortKeys(keys []string) [][]string {
	k.rests, k.pieces = append(k.rests[:0], keys...), k.pieces[:0]
	for i, t := range k.types {
		v := &column.Vector{Text: k.rests}
		if i < k.coded {
			v = &k.decoded[i]
			v.Type = column.Text
			rowcode.Decode(k.rests, v)
		}
		if t.Numeric() {
			k.pieces = append(k.pieces, v.Text)
		} else {
			v.Type = t
			k.pieces = append(k.pieces, k.encoders[i].Group(v))
		}
	}
	return k.pieces
}
