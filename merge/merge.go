// Package merge reads a range of keys from many sorted runs as one sorted
// sequence. Equal keys come in the order of their runs, so a merge is stable.
//
// It works in rounds. Each takes from every run the records up to a bound, a few
// thousand in all, and sorts them in the processor's cache. That takes less time
// than a tournament among the runs, whose steps must wait for each other.
package merge

import (
	"slices"
	"sort"

	"mrx/internal/base/bytesort"
	"mrx/spill"
)

const (
	// BatchRecords is the most records that Next returns.
	BatchRecords = 512
	// MostRuns is the most runs that one merge should take.
	MostRuns = 2048
	// SourceOverhead is the memory that a Source takes besides its buffer.
	SourceOverhead = 4 << 10
	// Overhead is what a merge takes for its rounds, with the garbage that the one before has left.
	Overhead = 3 << 20

	// The cursors share these numbers of records and of carried bytes, within bounds for each.
	roundRecords, leastLookahead, mostLookahead = 4096, 16, 1024
	roundCarried, leastCarried, mostCarried     = 256 << 10, 1 << 10, 8 << 10
)

// Source is one run's part in a merge.
type Source struct {
	Reader spill.Reader
	Buffer []byte // for Reader
	// Range may differ between runs only in whether it takes in the key at a
	// cut: so much of a hot key goes to each side as lies in whole runs.
	Range spill.Range
}

// Record is a view of a key and its value.
type Record struct {
	Data   string // the key, and then the value
	KeyLen uint32
	// Repeats says that the key equals that of the record before.
	Repeats bool
}

// Key returns the record's key.
func (r *Record) Key() string { return r.Data[:r.KeyLen] }

// Value returns the record's value.
func (r *Record) Value() string { return r.Data[r.KeyLen:] }

// Merger is a merge in progress.
type Merger struct {
	// active has the cursors that gave records to the latest round, in the order of
	// their runs. The others are idle, in the order of their first records, so that
	// a round costs nothing for runs whose keys come later.
	active, idle []*cursor

	sorter       bytesort.Sorter
	entries      []bytesort.Entry // of the round
	words, spare []bytesort.Word
	sorted       []bytesort.Word // what is left of the round

	started bool
	lastKey []byte // of the round before
	batch   [BatchRecords]Record
}

// New starts a merge. Its records may lie in a spill.MappedInput, so its user must expect faults.
func New(sources []Source) (*Merger, error) {
	m, n := new(Merger), max(len(sources), 1)
	lookahead := min(max(roundRecords/n, leastLookahead), mostLookahead)
	cursors, pending := make([]cursor, len(sources)), make([]bytesort.Entry, len(sources)*lookahead)
	for i, source := range sources {
		c := &cursors[i]
		c.source, c.run, c.mayCarry = source, i, min(max(roundCarried/n, leastCarried), mostCarried)
		c.pending = pending[i*lookahead:][:0:lookahead]
		c.findMappedInput()
		if err := c.advance(); err != nil {
			return nil, err
		}
		if len(c.pending) > 0 {
			m.park(c)
		}
	}
	most := len(m.idle) * lookahead
	m.entries, m.words, m.spare = make([]bytesort.Entry, 0, most), make([]bytesort.Word, most), make([]bytesort.Word, most)
	return m, nil
}

// Next returns the next records, which are valid until the next call, or none
// at the end. They are about a block at most, since reducers take memory in proportion.
func (m *Merger) Next() ([]Record, error) {
	repeats := false
	if len(m.sorted) == 0 {
		if err := m.nextRound(); err != nil || len(m.sorted) == 0 {
			return nil, err
		}
		repeats = m.started && m.sorter.Entry(m.sorted[0]).Key() == string(m.lastKey)
		m.started, m.lastKey = true, append(m.lastKey[:0], m.sorter.Entry(m.sorted[len(m.sorted)-1]).Key()...)
	}
	batch := m.batch[:min(len(m.sorted), BatchRecords)]
	size := 0
	for i, w := range m.sorted[:len(batch)] {
		e := m.sorter.Entry(w)
		batch[i], size = Record{e.Record(), e.KeyLen, bytesort.Repeats(w)}, size+int(e.Size)
		if size >= spill.RecordBlock {
			batch = batch[:i+1]
			break
		}
	}
	batch[0].Repeats = batch[0].Repeats || repeats
	m.sorted = m.sorted[len(batch):]
	return batch, nil
}

// nextRound sorts the next records, if there are any.
func (m *Merger) nextRound() error {
	for _, c := range m.active {
		if err := c.advance(); err != nil {
			return err
		}
	}
	m.active = slices.DeleteFunc(m.active, func(c *cursor) bool { return len(c.pending) == 0 })
	bound, bounded := m.findBound()
	m.entries = m.entries[:0]
	giving := m.active[:0]
	for _, c := range m.active {
		c.taken = len(c.pending)
		if bounded {
			c.taken = c.countUpTo(bound)
		}
		if c.taken == 0 {
			m.park(c)
			continue
		}
		giving, m.entries = append(giving, c), append(m.entries, c.pending[:c.taken]...)
	}
	m.active, m.sorted = giving, m.words[:len(m.entries)]
	if len(giving) == 1 {
		m.sorter.Keep(m.entries, m.sorted)
	} else {
		m.sorter.Sort(m.entries, m.sorted, m.spare)
	}
	return nil
}

// findBound returns the position up to which all records are pending, unless there
// are no others. It wakes the idle cursors that have any up to there.
func (m *Merger) findBound() (bound position, bounded bool) {
	lower := func(c *cursor) {
		if !c.ended && (!bounded || c.last().before(bound)) {
			bound, bounded = c.last(), true
		}
	}
	for _, c := range m.active {
		lower(c)
	}
	for len(m.idle) > 0 && (!bounded || m.idle[len(m.idle)-1].first().before(bound)) {
		c := m.idle[len(m.idle)-1]
		at := sort.Search(len(m.active), func(i int) bool { return m.active[i].run > c.run })
		m.idle, m.active = m.idle[:len(m.idle)-1], slices.Insert(m.active, at, c)
		lower(c)
	}
	return bound, bounded
}

// park makes a cursor idle. The one to wake first stands last.
func (m *Merger) park(c *cursor) {
	at := sort.Search(len(m.idle), func(i int) bool { return m.idle[i].first().before(c.first()) })
	m.idle = slices.Insert(m.idle, at, c)
}
