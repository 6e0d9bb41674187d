package mapstage

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/hashtable"
	"mrx/internal/value/rowcode"
	"mrx/spill"
)

// JoinTable is the right side of a join, held in memory for map tasks to look
// rows up in. It does not change once it is loaded, so they all share one.
type JoinTable struct {
	region *memory.Region
	keys   *hashtable.Table
	// The rows of the key numbered g lie from starts[g] up to starts[g+1]: by rank, and
	// else in input order. After them comes one more: see absentRow.
	rows   int
	starts []uint32
	joinValues

	// Whether some key is UTF-8 beyond ASCII, and the first that is not UTF-8.
	unicode bool
	foreign string
}

// MostTableBytes keeps the offsets of a JoinTable within 32 bits, whatever its rows' encoding adds.
const MostTableBytes = 1 << 30

// tableRowCost is a row's place in the hash table, its span twice, its code, its group and its start.
const tableRowCost = hashtable.KeyCost + 2*8 + 2 + 4 + 4

// JoinTableMemory is the most that a JoinTable takes for an input of this size.
// A key may be held as text and again as a column, and each cell gains a length.
func JoinTableMemory(bytes, lines int64) memory.Size {
	return memory.Size(3*bytes + tableRowCost*lines + hashtable.Overhead + int64(dictionarySize(int(lines), int(bytes))))
}

// LoadJoinTable reads the result of a Lookup's table stage. The caller frees it.
func LoadJoinTable(l *plan.Lookup, store *spill.Store, runs []spill.Run) (*JoinTable, error) {
	var rows, bytes int
	for _, run := range runs {
		rows, bytes = rows+int(run.Records), bytes+int(run.Bytes)
	}
	if bytes >= 1<<32 {
		return nil, &memory.ShortError{What: "the right side of a join, with its computed keys,", Need: memory.Size(bytes)}
	}
	const alignment = 4096
	packer := newJoinKeys(l, l.Right)
	values := l.Right.ValueVectors()[len(packer.columns):]
	var absent []byte
	for _, v := range values {
		absent = rowcode.AppendMissing(absent, v.Type)
	}
	bytes += len(absent)
	// Pages that stay untouched cost nothing.
	region, err := memory.NewRegion(3*bytes + (rows+2)*(tableRowCost+numberKeyRoom*len(l.Right.Key)) + hashtable.Overhead + dictionarySize(rows, bytes) + alignment)
	if err != nil {
		return nil, err
	}
	t := &JoinTable{
		region: region, keys: hashtable.New(region, rows+1, 2*bytes+rows*numberKeyRoom*len(l.Right.Key)),
		joinValues: newJoinValues(region, rows, bytes, len(values), !l.AsOf),
	}
	loader := tableLoader{JoinTable: t, packer: packer, ranks: l.AsOf, groups: memory.Slice[uint32](region, rows)[:0]}
	// One task loads the table while the others wait, so their cores get its pages ready.
	var prefaults sync.WaitGroup
	prefaults.Go(t.keys.Prefaulter())
	t.keys.Reserve(rows)
	loader.keyRows.Columns = make([]*column.Vector, len(l.Right.Types))
	for _, at := range l.Right.Key {
		loader.keyRows.Columns[at] = &column.Vector{Type: l.Right.Types[at]}
	}
	err = eachRowBatch(store, runs, column.BatchRows, func(encoded []string, _ int) error {
		loader.add(encoded)
		return nil
	})
	prefaults.Wait()
	if err != nil {
		t.Free()
		return nil, err
	}
	t.arrange(loader.groups, l.AsOf)
	if l.How != job.Inner {
		t.add([]string{string(absent)})
	}
	t.decode(values)
	return t, nil
}

// absentRow is the number of a row that has no values. An inner join's table lacks it.
func (t *JoinTable) absentRow() int32 { return int32(t.rows) }

// numberKeyRoom is what a number's key may take beyond its encoding in a row.
const numberKeyRoom = 8

// Free ends the table's life.
func (t *JoinTable) Free() { t.region.Free() }

// newJoinKeys makes the hash table's keys of a side's rows: of all its Key but a rank.
func newJoinKeys(l *plan.Lookup, side *plan.Side) *tableKeys {
	equal := side.Key
	if l.AsOf {
		equal = equal[:len(equal)-1]
	}
	types := make([]column.Type, len(equal))
	for i, at := range equal {
		types[i] = side.Types[at]
	}
	return newTableKeys(side, equal, types)
}

type tableLoader struct {
	*JoinTable
	packer  *tableKeys
	keyRows expr.Rows
	groups  []uint32 // of each row, once some key has two
	ranks   bool     // a rank follows the keys
}

// add takes encoded rows, which start with their keys.
func (l *tableLoader) add(encoded []string) {
	l.keyRows.Len = len(encoded)
	plain := !l.ranks
	for _, at := range l.packer.columns {
		v := l.keyRows.Columns[at]
		rowcode.Decode(encoded, v)
		plain = plain && !v.Type.Numeric() && len(v.Tags) == 0 && !slices.Contains(v.Text, "") && word.SurelyASCII(v.Text)
	}
	keys, n := l.packer.pack(&l.keyRows), 0
	for row, rest := range encoded {
		if !plain && l.isLone(row, rest) {
			continue
		}
		keys[n], encoded[n], n = keys[row], rest, n+1
	}
	l.joinValues.add(encoded[:n])
	groups := l.keys.Find(keys[:n])
	l.rows += n
	if l.keys.End()-1 == l.rows {
		return
	}
	for len(l.groups) < l.rows-n {
		l.groups = append(l.groups, uint32(len(l.groups)+1))
	}
	l.groups = append(l.groups, groups...)
}

// isLone reports whether a row can match nothing, and notes the encoding of its keys.
func (l *tableLoader) isLone(row int, rest string) bool {
	for _, at := range l.packer.columns {
		v := l.keyRows.Columns[at]
		switch {
		case v.IsEmpty(row):
			return true
		case v.Type.Numeric() || word.IsASCII(v.Text[row]):
		case utf8.ValidString(v.Text[row]):
			l.unicode = true
		case l.foreign == "":
			l.foreign = strings.Clone(v.Text[row])
		}
	}
	if l.ranks {
		rank, _ := decimal.Decode(rest)
		return rank.Missing()
	}
	return false
}

// arrange brings the rows of each key together, by a counting sort.
func (t *JoinTable) arrange(groups []uint32, byRank bool) {
	if t.keys.End()-1 == t.rows {
		return // each key has one row, and both are in order of appearance
	}
	t.starts = memory.Slice[uint32](t.region, t.keys.End()+1)
	for _, group := range groups {
		t.starts[group]++
	}
	for group := 1; group < len(t.starts); group++ {
		t.starts[group] += t.starts[group-1]
	}
	if t.dictionary != nil {
		t.codes = arranged(t.region, t.codes, groups, t.starts)
	} else {
		t.spans = arranged(t.region, t.spans, groups, t.starts)
	}
	for group := uint32(1); byRank && int(group) < t.keys.End(); group++ {
		from, to := t.rowsOf(group)
		slices.SortFunc(t.spans[from:to], func(a, b span) int {
			return cmp.Or(decimal.Cmp(t.rank(a), t.rank(b)), cmp.Compare(a.from, b.from))
		})
	}
}

// arranged moves each row to the place before its group's end, and so turns ends into starts.
func arranged[T any](r *memory.Region, rows []T, groups, ends []uint32) []T {
	moved := memory.Slice[T](r, len(rows)+1)[:len(rows)]
	for row, group := range slices.Backward(groups) {
		ends[group]--
		moved[ends[group]] = rows[row]
	}
	return moved
}

// rowsOf bounds the rows of a key that the table has.
func (t *JoinTable) rowsOf(group uint32) (from, to uint32) {
	if t.starts == nil {
		return group - 1, group
	}
	return t.starts[group], t.starts[group+1]
}

func (t *JoinTable) rank(s span) decimal.Num {
	rank, _ := decimal.Decode(t.row(s))
	return rank
}

// hasOneEncoding reports whether there are keys beyond ASCII, and either all or none of them are UTF-8.
func (t *JoinTable) hasOneEncoding() bool { return t.unicode != (t.foreign != "") }

// checkEncoding fails if a key that the table lacks may be there in another encoding.
func (t *JoinTable) checkEncoding(key string) error {
	switch {
	case word.IsASCII(key) || !t.hasOneEncoding() || utf8.ValidString(key) == t.unicode:
		return nil
	case t.unicode:
		return expr.UnlikeKeys(key)
	}
	return expr.UnlikeKeys(t.foreign)
}
