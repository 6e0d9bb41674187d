package mapstage

import (
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// mostCombinations bounds the entries of several dictionaries, taken together, that are remembered.
const mostCombinations = 1 << 16

// codedKeys remembers the group of each dictionary entry, for keys that come with
// codes. Only the first row that has an entry need be looked up in the table.
type codedKeys struct {
	dictionaries []*column.Dictionary
	combined     *column.Dictionary
	memo         column.Memo[uint32]

	known  []uint32 // by code; 0 for an entry not yet met
	codes  []uint32 // by row
	groups []uint32 // likewise

	sums   []uint32
	firsts []int32 // the rows that have to be looked up
	fresh  expr.Rows
}

// pending marks an entry whose first row is among the firsts.
const pending = ^uint32(0)

// use reports whether the key columns of rows have codes.
func (k *codedKeys) use(rows *expr.Rows, key []int) bool {
	combinations, changed := 1, k.combined == nil
	k.dictionaries = column.Resize(k.dictionaries, len(key))
	for i, at := range key {
		d := rows.Columns[at].Dict
		if d == nil || i > 0 && combinations*d.Len > mostCombinations {
			k.combined = nil
			return false
		}
		changed, combinations, k.dictionaries[i] = changed || k.dictionaries[i] != d, combinations*d.Len, d
	}
	if len(key) == 0 {
		return false
	}
	if changed {
		k.combined = &column.Dictionary{Len: combinations}
	}
	k.codes = rows.Columns[key[0]].Codes[:rows.Len]
	for _, at := range key[1:] {
		v := rows.Columns[at]
		k.sums = column.Resize(k.sums, rows.Len)
		for row, code := range k.codes {
			k.sums[row] = code*uint32(v.Dict.Len) + v.Codes[row]
		}
		k.codes = k.sums
	}
	return true
}

// unknown returns the key columns of the rows whose groups learn has to be given.
func (k *codedKeys) unknown(rows *expr.Rows, key []int) *expr.Rows {
	k.known, k.groups, k.firsts = k.memo.For(k.combined), column.Resize(k.groups, rows.Len), k.firsts[:0]
	for row := k.recall(0); row < len(k.codes); row = k.recall(row + 1) {
		k.known[k.codes[row]], k.firsts = pending, append(k.firsts, int32(row))
	}
	return gatherRows(&k.fresh, rows, k.firsts, key)
}

// recall gives the rows from the given one on their groups, and returns the first whose entry is not yet met.
//
//go:noinline
func (k *codedKeys) recall(from int) int {
	known, codes := k.known, k.codes[from:]
	groups := k.groups[from:][:len(codes)]
	for i, code := range codes {
		group := known[code]
		if group == 0 {
			return from + i
		}
		groups[i] = group
	}
	return len(k.codes)
}

// learn takes the groups of the unknown rows, and returns those of all.
func (k *codedKeys) learn(found []uint32) []uint32 {
	if len(found) > 0 {
		for i, row := range k.firsts {
			k.known[k.codes[row]] = found[i]
		}
		known, groups := k.known, k.groups[:len(k.codes)]
		for row, code := range k.codes {
			groups[row] = known[code]
		}
	}
	return k.groups
}
