package parquet

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// orderCheck finds how many of the job's sort keys a row group is ordered by in Parquet's
// sense, with nulls last. That need not be all: mrx puts 9 before 10 among strings too.
type orderCheck struct {
	keys  []SortKey // that are still to be checked
	holds int
	// apart says of each row that an earlier key puts it after the one before.
	apart []bool
	tied  []int32
}

func (o *orderCheck) start(keys []SortKey, rows int) {
	o.keys, o.holds = keys, 0
	if len(keys) > 0 {
		o.apart = column.Resize(o.apart, rows)
		clear(o.apart)
	}
}

// check takes the leaves in the Table's sequence.
func (o *orderCheck) check(v values) {
	if len(o.keys) > 0 && o.ordered(&v, o.keys[0].Desc) {
		o.keys, o.holds = o.keys[1:], o.holds+1
	} else {
		o.keys = nil
	}
}

// ordered reports whether the rows that are not apart are in order, and sets apart those that differ.
func (o *orderCheck) ordered(v *values, desc bool) bool {
	wrong := 1
	if desc {
		wrong = -1
	}
	apart, tied := o.apart[:len(v.codes)], column.Resize(o.tied, len(v.codes))
	// Which rows tie cannot be foreseen, so they are listed without a branch.
	n := 0
	for row := 1; row < len(apart); row++ {
		tied[n] = int32(row)
		if !apart[row] {
			n++
		}
	}
	o.tied = tied
	for _, row := range tied[:n] {
		before, code := v.codes[row-1], v.codes[row]
		switch {
		case before == code:
		case before == null:
			return false
		case code == null:
			apart[row] = true
		default:
			order := v.compare(int(before), int(code))
			if order*wrong > 0 {
				return false
			}
			apart[row] = order != 0
		}
	}
	return true
}

// compare is Parquet's order of two entries. The commonest types are compared where they lie.
func (v *values) compare(i, j int) int {
	switch s, data := &v.storage, v.entries.data; {
	case s.Width == 0:
		return compareTexts(v.entries.at(i), v.entries.at(j))
	case s.Physical == format.Int64 && !s.Unsigned:
		return cmp.Compare(int64(binary.LittleEndian.Uint64(data[8*i:])), int64(binary.LittleEndian.Uint64(data[8*j:])))
	case s.Physical == format.Int32 && !s.Unsigned:
		return cmp.Compare(int32(binary.LittleEndian.Uint32(data[4*i:])), int32(binary.LittleEndian.Uint32(data[4*j:])))
	}
	return v.storage.compare(v.entries.at(i), v.entries.at(j))
}

// compareTexts is strings.Compare, but for short texts does not branch on whether they are equal.
func compareTexts(a, b string) int {
	if len(a) != len(b) || len(a) < 8 || len(a) > 16 {
		return strings.Compare(a, b)
	}
	x, y, back := word.Bytes(a), word.Bytes(b), len(a)-8
	low, borrow := bits.Sub64(binary.BigEndian.Uint64(x[back:]), binary.BigEndian.Uint64(y[back:]), 0)
	high, less := bits.Sub64(binary.BigEndian.Uint64(x), binary.BigEndian.Uint64(y), borrow)
	_, differ := bits.Sub64(0, low|high, 0)
	return int(differ) - 2*int(less)
}
