package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/hashtable"
	"mrx/spill"
)

// combiner makes the records of a Group stage. While keys repeat, it folds
// their rows into one state for each key in a table; when they do not, each row
// goes to the buffer as a state of its own. Either way the states of a key
// reach the buffer in input order.
type combiner struct {
	*mapper
	buffer   *buffer
	region   *memory.Region
	table    *groupTable
	heapRoom int
	reducers []reducer
	// The streams of reducers that see the input's order, and those that collect their values:
	ordered, collected []*stream
	sectioned          bool // see plan.Stage.Streams
	// stateless says that the only state of a group is that it exists, which any of its values shows.
	stateless bool
	// statesDue says that the table's groups need a record each, besides those of their values.
	statesDue bool

	keys  *groupKeys
	order concatenator

	pieces   [][]string
	keyLens  []uint32
	section  []string
	orderKey column.Vector
}

type reducer struct {
	states agg.Combiner
	args   []*column.Vector
}

func newCombiner(m *mapper) (_ *combiner, err error) {
	c := &combiner{mapper: m, keys: newGroupKeys(m.side, m.side.Key), sectioned: m.Stage.Streams(), stateless: true}
	perGroup, collectors := hashtable.KeyCost, 0
	for i, r := range m.Stage.Reducers {
		perGroup += r.StateSize()
		if r.Collects() && r.Sends(i) {
			perGroup, collectors = perGroup+agg.CollectorSize, collectors+1
		}
	}
	room := tableRoom(m.Share)
	var collection, tally int // for each collector
	if collectors > 0 {
		collection, tally = int(min(room*3/8/memory.Size(collectors), largestCollection)), int(min(room/8/memory.Size(collectors), largestTally))
	}
	collecting := collectors * (collection + tally)
	// Of the rest, a quarter is for long keys, and a quarter for what states keep on the heap.
	left := int(room) - collecting
	capacity, longRoom := max(2, left/2/perGroup), left/4
	c.heapRoom = left / 8
	const alignment = 512
	overhead := hashtable.Overhead + collectors*(agg.CollectorOverhead+agg.PackerOverhead) + alignment*(len(m.Stage.Reducers)+2)
	if c.region, err = memory.NewRegion(capacity*perGroup + longRoom + collecting + overhead); err != nil {
		return nil, err
	}
	c.table = newGroupTable(m, c.region, capacity, longRoom, c.flush)
	c.reducers = make([]reducer, len(m.Stage.Reducers))
	for i, r := range m.Stage.Reducers {
		c.reducers[i].states = r.NewCombiner(c.region, capacity)
		c.stateless = c.stateless && c.reducers[i].states == nil
		if !r.Sends(i) {
			continue
		}
		s := &stream{combiner: c, args: &c.reducers[i].args, streamer: r.NewStreamer(), section: oneByte(r.Section)}
		if r.Collects() {
			s.collector, s.packer = agg.NewCollector(c.region, capacity, collection), r.NewPacker(c.region, tally)
			c.collected = append(c.collected, s)
		} else {
			c.ordered = append(c.ordered, s)
		}
	}
	if c.buffer, err = newBuffer(m.Task, m.Share.Buffer()-room); err != nil {
		c.region.Free()
		return nil, err
	}
	return c, nil
}

func (c *combiner) add(rows *expr.Rows) error {
	c.bindArguments(rows)
	listed, err := addToStreams(c.ordered, rows, nil)
	if err != nil || listed && c.stateless && c.collected == nil {
		return err
	}
	groups, err := c.table.find(rows, c.heap() > c.heapRoom)
	if err != nil {
		return err
	}
	collected, err := addToStreams(c.collected, rows, groups)
	if err != nil || c.stateless && (listed || collected) {
		return err
	}
	if groups == nil {
		return c.addStates(rows.Len, c.keys.encode(rows), func(r *reducer) []string { return r.states.Singles(r.args, rows.Len) })
	}
	c.statesDue = true
	for i := range c.reducers {
		if r := &c.reducers[i]; r.states != nil {
			r.states.Add(groups, r.args)
		}
	}
	return nil
}

// addToStreams reports whether some stream had a value in every row.
func addToStreams(streams []*stream, rows *expr.Rows, groups []uint32) (covered bool, _ error) {
	for _, s := range streams {
		all, err := s.add(rows, groups)
		if err != nil {
			return false, err
		}
		covered = covered || all
	}
	return covered, nil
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

func (c *combiner) heap() (size int) {
	for _, r := range c.reducers {
		if r.states != nil {
			size += r.states.Heap()
		}
	}
	return size
}

func (c *combiner) addStates(n int, key [][]string, states func(*reducer) []string) error {
	c.pieces = append(c.pieces[:0], key...)
	if c.sectioned {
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

// flush moves what the table's groups hold to the buffer.
func (c *combiner) flush() error {
	for _, s := range c.collected {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if !c.statesDue {
		return nil
	}
	err := c.table.visitAll(func(groups []uint32, key [][]string) error {
		return c.addStates(len(groups), key, func(r *reducer) []string { return r.states.States(groups) })
	})
	for _, r := range c.reducers {
		if r.states != nil {
			r.states.Reset(c.table.end())
		}
	}
	c.statesDue = false
	return err
}

func (c *combiner) finish(failed bool) ([]spill.Run, error) {
	defer c.region.Free()
	return c.table.finish(c.buffer, failed)
}
