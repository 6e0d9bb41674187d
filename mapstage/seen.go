package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/hashtable"
)

const (
	largestSeen = 32 * memory.MiB
	// seenTrial is the number of rows after which it is asked whether enough repeat.
	seenTrial = 16 << 10
)

// seenRecords drops the rows of a sort -u whose records a task has met before,
// for as long as that pays. The sort drops the rest.
type seenRecords struct {
	table *groupTable
	met   []uint8 // for each group of the table, 1 once it has had a row
	kept  []int32
	rows  expr.Rows
}

func newSeenRecords(m *mapper, room memory.Size) (*seenRecords, error) {
	const alignment = 512
	region, err := m.newRegion(int(room) + hashtable.Overhead + alignment)
	if err != nil {
		return nil, err
	}
	capacity := max(2, int(room)/2/(hashtable.KeyCost+1))
	s := &seenRecords{met: memory.Slice[uint8](region, capacity)}
	keys := newTableKeys(m.side, []int{m.Stage.Lines.Record}, []column.Type{column.Bytes})
	s.table = newGroupTable(m, keys, region, capacity, int(room)/2, func() error {
		clear(s.met[:s.table.end()])
		return nil
	})
	return s, nil
}

// filter returns the rows whose records may be new.
func (s *seenRecords) filter(rows *expr.Rows) *expr.Rows {
	groups, _ := s.table.find(rows, false) // its flush cannot fail
	if groups == nil {
		return rows
	}
	if s.table.hitRate.rows >= seenTrial {
		s.table.hitRate.check(leastHits)
	}
	s.kept = column.Resize(s.kept, len(groups))
	n, kept, met := 0, s.kept, s.met
	for row, group := range groups {
		kept[n] = int32(row)
		n += int(1 - met[group])
		met[group] = 1
	}
	return gatherRows(&s.rows, rows, kept[:n], nil)
}
