package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/value/hashtable"
	"mrx/spill"
)

const largestTable = 256 * memory.MiB

// tableRoom is the part of a share that is for a groupTable and what its groups hold.
func tableRoom(s memory.Share) memory.Size {
	return min(s.Buffer()/2, s.Buffer()-s.Longest, largestTable)
}

// groupTable numbers the groups of a task's rows, for as long as their keys repeat.
type groupTable struct {
	table   *hashtable.Table
	keys    *tableKeys
	coded   codedKeys
	hitRate hitRate
	atOnce  int

	// The region has slices with a value for each of capacity groups, of which so many are resident.
	region            *memory.Region
	capacity, touched int
	// flush is the owner's, and moves all that it holds for the groups to its buffer.
	flush func() error

	ids  []uint32
	held []string
}

// newGroupTable takes what hashtable.New does.
func newGroupTable(m *mapper, keys *tableKeys, r *memory.Region, capacity, longRoom int, flush func() error) *groupTable {
	return &groupTable{table: hashtable.New(r, capacity, longRoom), keys: keys, region: r, capacity: capacity, atOnce: m.Stage.BatchRows(), flush: flush}
}

// find returns the group of each row, or nil if the rows have to go past the table,
// which is then empty. full says that the owner has no room for more.
func (t *groupTable) find(rows *expr.Rows, full bool) ([]uint32, error) {
	if t.hitRate.backsOff(rows.Len) {
		return nil, t.empty()
	}
	coded := t.coded.use(rows, t.keys.columns)
	keys := t.tableKeys(rows, coded)
	if full || !t.table.HasRoom(keys) {
		backingOff := t.hitRate.checkFull()
		if err := t.empty(); err != nil {
			return nil, err
		}
		// That has used the keys' encoders, and forgotten their codes.
		if keys = t.tableKeys(rows, coded); backingOff || !t.table.HasRoom(keys) {
			t.coded.memo.Forget()
			return nil, nil
		}
	}
	before := t.table.End()
	var groups []uint32
	if len(keys) > 0 {
		groups = t.table.Find(keys)
	}
	t.hitRate.add(rows.Len, before, t.end())
	if t.end() > t.touched {
		t.region.Touch(t.capacity, t.touched, t.end())
		t.touched = t.end()
	}
	switch {
	case coded:
		return t.coded.learn(groups), nil
	case len(t.keys.columns) == 0:
		t.ids = repeat(t.ids, groups[0], rows.Len)
		return t.ids, nil
	}
	return groups, nil
}

// tableKeys returns the keys to look up: those of all rows, unless they are coded.
func (t *groupTable) tableKeys(rows *expr.Rows, coded bool) []string {
	if len(t.keys.columns) == 0 {
		t.held = repeat(t.held, "", 1)
		return t.held
	}
	if coded {
		if rows = t.coded.unknown(rows, t.keys.columns); rows.Len == 0 {
			return nil
		}
	}
	return t.keys.pack(rows)
}

// empty flushes the groups and forgets them.
func (t *groupTable) empty() error {
	t.coded.memo.Forget()
	if t.table.End() == 1 {
		return nil
	}
	err := t.flush()
	t.table.Reset()
	return err
}

// end is one more than the greatest group.
func (t *groupTable) end() int { return t.table.End() }

// groupVisitor takes some groups, and their sort keys as a piece for each column.
type groupVisitor func(groups []uint32, key [][]string) error

// visitAll hands on all groups, a batch at a time.
func (t *groupTable) visitAll(visit groupVisitor) error {
	for next, end := uint32(1), uint32(t.table.End()); next < end; {
		for t.ids = t.ids[:0]; next < end && len(t.ids) < t.atOnce; next++ {
			t.ids = append(t.ids, next)
		}
		if err := t.visit(t.ids, visit); err != nil {
			return err
		}
	}
	return nil
}

// visit hands on the given groups, a batch at a time.
func (t *groupTable) visit(groups []uint32, visit groupVisitor) error {
	for len(groups) > 0 {
		t.held = t.held[:0]
		for size := 0; len(t.held) < min(len(groups), t.atOnce) && size < spill.OutputBlock; {
			key := t.table.Key(groups[len(t.held)])
			t.held, size = append(t.held, key), size+len(key)
		}
		key := [][]string{t.held}
		if len(t.keys.columns) > 0 {
			key = t.keys.sortKeys(t.held)
		}
		if err := visit(groups[:len(t.held)], key); err != nil {
			return err
		}
		groups = groups[len(t.held):]
	}
	return nil
}
