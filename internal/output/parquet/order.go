package parquet

import (
	"strings"

	"mrx/internal/value/column"
)

// orderCheck finds how many of the job's sort keys a row group is ordered by in Parquet's
// sense, with nulls last. That need not be all: mrx puts 9 before 10 among strings too.
type orderCheck struct {
	keys  []SortKey // that are still to be checked
	holds int
	// apart says of each row that an earlier key puts it after the one before.
	apart []bool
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
	if len(o.keys) == 0 {
		return
	}
	desc, keys := o.keys[0].Desc, o.keys[1:]
	o.keys = nil
	compare := v.storage.compare
	if v.storage.Width == 0 {
		compare = strings.Compare
	}
	for row := 1; row < len(v.codes); row++ {
		before, code := v.codes[row-1], v.codes[row]
		switch {
		case o.apart[row] || before == code:
		case before == null:
			return
		case code == null:
			o.apart[row] = true
		default:
			order := compare(v.entries.at(int(before)), v.entries.at(int(code)))
			if order != 0 && desc != (order > 0) {
				return
			}
			o.apart[row] = order != 0
		}
	}
	o.keys, o.holds = keys, o.holds+1
}
