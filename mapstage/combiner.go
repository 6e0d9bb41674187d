package mapstage

import (
	"cmp"

	"mrx/internal/base/memory"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/hashtable"
	"mrx/spill"
)

const largestTable = 256 * memory.MiB

// combiner makes the records of a Group stage. While keys repeat, it folds
// their rows into one state for each key in a table; when they do not, each row
// goes to the buffer as a state of its own. Either way the states of a key
// reach the buffer in input order.
type combiner struct {
	*mapper
	buffer   *buffer
	region   *memory.Region
	table    *hashtable.Table
	heapRoom int
	reducers []reducer
	streams  bool
	// stateless says that the only state of a group is that it exists.
	stateless bool

	keys  *groupKeys
	held  *tableKeys
	coded codedKeys
	order concatenator

	hitRate     hitRate
	valueCounts *valueCounts // for the reducers that cannot combine

	pieces          [][]string
	keyLens, ids    []uint32
	section, picked []string
	orderKey        column.Vector
}

type reducer struct {
	states   agg.Combiner
	streamer agg.Streamer
	args     []*column.Vector
}

func newCombiner(m *mapper) (_ *combiner, err error) {
	c := &combiner{mapper: m, keys: newGroupKeys(m.side, m.side.Key), streams: m.Stage.Streams(), stateless: true}
	c.held = newTableKeys(c.keys, m.Stage.KeyTypes)
	room := min(m.Share.Buffer()/2, m.Share.Buffer()-m.Share.Longest, largestTable)
	var countsRoom memory.Size
	if c.streams {
		countsRoom = min(room/2, largestValueCounts)
		room -= countsRoom
	}
	perGroup := hashtable.KeyCost
	for _, r := range m.Stage.Reducers {
		perGroup += r.StateSize()
	}
	// A quarter is for long keys, and a quarter for what states keep on the heap.
	capacity, longRoom := max(2, int(room)/2/perGroup), int(room)/4
	c.heapRoom = int(room) / 8
	const alignment = 512
	if c.region, err = memory.NewRegion(capacity*perGroup + longRoom + int(countsRoom) + hashtable.Overhead + alignment*(len(m.Stage.Reducers)+2)); err != nil {
		return nil, err
	}
	c.table = hashtable.New(c.region, capacity, longRoom)
	for _, r := range m.Stage.Reducers {
		states := r.NewCombiner(c.region, capacity)
		c.reducers = append(c.reducers, reducer{states: states, streamer: r.NewStreamer()})
		c.stateless = c.stateless && states == nil
	}
	if c.buffer, err = newBuffer(m.Task, m.Share.Buffer()-room-countsRoom); err != nil {
		c.region.Free()
		return nil, err
	}
	if c.streams {
		c.valueCounts = newValueCounts(c.region, int(countsRoom), c.buffer)
	}
	return c, nil
}

func (c *combiner) add(rows *expr.Rows) error {
	c.bindArguments(rows)
	if c.streams {
		covered, err := c.addStreams(rows)
		if err != nil || covered && c.stateless {
			return err
		}
	}
	if c.hitRate.backsOff(rows.Len) {
		return c.addSingles(rows)
	}
	coded := c.coded.use(rows, c.side.Key)
	keys := c.tableKeys(rows, coded)
	if !c.table.HasRoom(keys) || c.heap() > c.heapRoom {
		backingOff := c.hitRate.checkFull()
		if err := c.flushTable(); err != nil {
			return err
		}
		// The flush has used the keys' encoders, and forgotten their codes.
		if keys = c.tableKeys(rows, coded); backingOff || !c.table.HasRoom(keys) {
			c.coded.memo.Forget()
			return c.addSingles(rows)
		}
	}
	before := c.table.End()
	var groups []uint32
	if len(keys) > 0 {
		groups = c.table.Find(keys)
	}
	if coded {
		groups = c.coded.learn(groups)
	}
	if len(c.side.Key) == 0 {
		c.ids = column.Resize(c.ids, rows.Len)
		for i := range c.ids {
			c.ids[i] = groups[0]
		}
		groups = c.ids
	}
	for i := range c.reducers {
		if r := &c.reducers[i]; r.states != nil {
			r.states.Add(groups, r.args)
		}
	}
	if c.hitRate.add(rows.Len, before, c.table.End()) {
		return c.flushTable()
	}
	return nil
}

func (c *combiner) bindArguments(rows *expr.Rows) {
	if len(c.side.Order) > 0 {
		c.pieces = c.pieces[:0]
		for _, at := range c.side.Order {
			c.pieces = append(c.pieces, rows.Columns[at].Text)
		}
		c.orderKey = column.Vector{Type: column.Bytes, Text: c.order.join(c.pieces, rows.Len)}
	}
	for i, planned := range c.Stage.Reducers {
		r := &c.reducers[i]
		if r.args = pick(r.args[:0], rows, planned.Args); planned.Sorted {
			r.args = append(r.args, &c.orderKey)
		}
	}
}

// tableKeys returns the keys to look up: those of all rows, unless they are coded.
func (c *combiner) tableKeys(rows *expr.Rows, coded bool) []string {
	if len(c.side.Key) == 0 {
		c.picked = repeat(c.picked, "", 1)
		return c.picked
	}
	if coded {
		if rows = c.coded.unknown(rows, c.side.Key); rows.Len == 0 {
			return nil
		}
	}
	return c.held.pack(rows)
}

func (c *combiner) heap() (size int) {
	for _, r := range c.reducers {
		if r.states != nil {
			size += r.states.Heap()
		}
	}
	return size
}

// addStreams gives each reducer that cannot combine its values, under a section
// of their key. covered says that every row made a record.
func (c *combiner) addStreams(rows *expr.Rows) (covered bool, err error) {
	groupKeys := c.keys.joined(rows)
	for i, r := range c.reducers {
		if r.streamer == nil {
			continue
		}
		keys, values, from := r.streamer.Map(r.args)
		covered = covered || len(from) == rows.Len
		c.picked = column.Resize(c.picked, len(from))
		for j, row := range from {
			c.picked[j] = groupKeys[row]
		}
		c.section = repeat(c.section, oneByte(byte(i+1)), len(from))
		c.pieces = append(c.pieces[:0], c.picked, c.section, keys)
		if values == nil {
			err = c.valueCounts.add(c.pieces, len(from))
		} else {
			c.keyLens = sumLengths(c.keyLens, len(from), c.pieces)
			err = c.buffer.add(c.keyLens, append(c.pieces, values))
		}
		if err != nil {
			return false, err
		}
	}
	return covered, nil
}

func (c *combiner) addSingles(rows *expr.Rows) error {
	return c.addStates(rows.Len, c.keys.encode(rows), func(r *reducer) []string { return r.states.Singles(r.args, rows.Len) })
}

func (c *combiner) addStates(n int, key [][]string, states func(*reducer) []string) error {
	if c.pieces = append(c.pieces[:0], key...); c.streams {
		c.section = repeat(c.section, "\x00", n)
		c.pieces = append(c.pieces, c.section)
	}
	c.keyLens = sumLengths(c.keyLens, n, c.pieces)
	for i := range c.reducers {
		if r := &c.reducers[i]; r.states != nil {
			c.pieces = append(c.pieces, states(r))
		}
	}
	return c.buffer.add(c.keyLens, c.pieces)
}

// flushTable moves the table's groups to the buffer.
func (c *combiner) flushTable() error {
	var keys []string
	atOnce := c.Stage.BatchRows()
	for next, end := uint32(1), uint32(c.table.End()); next < end; {
		c.ids, keys = c.ids[:0], keys[:0]
		for size := 0; next < end && len(c.ids) < atOnce && size < spill.OutputBlock; next++ {
			key := c.table.Key(next)
			c.ids, keys, size = append(c.ids, next), append(keys, key), size+len(key)
		}
		pieces := [][]string{keys}
		if len(c.side.Key) > 0 {
			pieces = c.held.sortKeys(keys)
		}
		if err := c.addStates(len(c.ids), pieces, func(r *reducer) []string { return r.states.States(c.ids) }); err != nil {
			return err
		}
	}
	for _, r := range c.reducers {
		if r.states != nil {
			r.states.Reset(c.table.End())
		}
	}
	c.table.Reset()
	c.coded.memo.Forget()
	return nil
}

func (c *combiner) finish(failed bool) ([]spill.Run, error) {
	defer c.region.Free()
	var err error
	if !failed {
		if err = c.flushTable(); err == nil && c.valueCounts != nil {
			err = c.valueCounts.flush()
		}
	}
	runs, lastErr := c.buffer.finish(failed || err != nil)
	return runs, cmp.Or(err, lastErr)
}
