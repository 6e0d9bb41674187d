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
	region  *memory.Region
	table   *hashtable.Table
	hitRate hitRate
	kept    []int32
	met     []bool // for each key that is new in a batch
	rows    expr.Rows
}

func newSeenRecords(room memory.Size) (*seenRecords, error) {
	const alignment = 512
	region, err := memory.NewRegion(int(room) + hashtable.Overhead + alignment)
	if err != nil {
		return nil, err
	}
	return &seenRecords{region: region, table: hashtable.New(region, max(2, int(room)/2/hashtable.KeyCost), int(room)/2)}, nil
}

// filter returns the rows whose records, in the given column, may be new.
func (s *seenRecords) filter(rows *expr.Rows, record int) *expr.Rows {
	records := rows.Columns[record].Text[:rows.Len]
	if s.hitRate.backsOff(rows.Len) {
		return rows
	}
	if !s.table.HasRoom(records) {
		s.table.Reset()
		if s.hitRate.checkFull() || !s.table.HasRoom(records) {
			return rows
		}
	}
	before := s.table.End()
	groups := s.table.Find(records)
	s.hitRate.add(rows.Len, before, s.table.End())
	if s.hitRate.rows >= seenTrial {
		s.hitRate.check(leastHits)
	}

	// The table need not number the keys of one batch in their order.
	s.kept, s.met = s.kept[:0], column.Resize(s.met, s.table.End()-before)
	clear(s.met)
	for row, group := range groups {
		if fresh := int(group) - before; fresh >= 0 && !s.met[fresh] {
			s.kept, s.met[fresh] = append(s.kept, int32(row)), true
		}
	}
	return s.gather(rows)
}

func (s *seenRecords) gather(rows *expr.Rows) *expr.Rows {
	s.rows.Len, s.rows.Records = len(s.kept), column.Gather(s.rows.Records, rows.Records, s.kept)
	for i, v := range rows.Columns {
		if i == len(s.rows.Columns) {
			s.rows.Columns = append(s.rows.Columns, new(column.Vector))
		}
		s.rows.Columns[i].Gather(v, s.kept)
	}
	return &s.rows
}
