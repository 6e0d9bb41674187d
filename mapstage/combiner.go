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
	table    *groupTable
	heapRoom int
	reducers []reducer          // those that keep states
	args     [][]*column.Vector // of each of the stage's reducers
	// The streams of reducers that see the input's order, and those that collect their values:
	ordered, collected []*stream
	sectioned          bool // see plan.Stage.Streams
	// statesDue says that the table's groups need a record each, besides those of their values.
	statesDue bool

	keys  *groupKeys
	order column.Concatenator

	pieces   [][]string
	section  []string
	orderKey column.Vector
}

type reducer struct {
	agg.Combiner
	args *[]*column.Vector
}

func newCombiner(m *mapper) (*combiner, error) {
	c := &combiner{mapper: m, keys: newGroupKeys(m.side, m.side.Key), sectioned: m.Stage.Streams(), args: make([][]*column.Vector, len(m.Stage.Reducers))}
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
	region, err := m.newRegion(capacity*perGroup + longRoom + collecting + overhead)
	if err != nil {
		return nil, err
	}
	c.table = newGroupTable(m, newTableKeys(m.side, m.side.Key, m.Stage.KeyTypes), region, capacity, longRoom, c.flush)
	for i, r := range m.Stage.Reducers {
		if states := r.NewCombiner(region, capacity); states != nil {
			c.reducers = append(c.reducers, reducer{states, &c.args[i]})
		}
		if !r.Sends(i) {
			continue
		}
		s := &stream{combiner: c, args: &c.args[i], streamer: r.NewStreamer(), section: oneByte(r.Section)}
		if r.Collects() {
			s.collector, s.packer = agg.NewCollector(region, capacity, collection), r.NewPacker(region, tally)
			c.collected = append(c.collected, s)
		} else {
			c.ordered = append(c.ordered, s)
		}
	}
	c.buffer, err = newBuffer(m.Task, m.Share.Buffer()-room)
	return c, err
}

func (c *combiner) add(rows *expr.Rows) error {
	c.bindArguments(rows)
	// Without states, all that a group has is that it exists, which any of its values shows.
	stateless := len(c.reducers) == 0
	listed, err := addToStreams(c.ordered, rows, nil)
	if err != nil || listed && stateless && c.collected == nil {
		return err
	}
	groups, err := c.table.find(rows, c.heap() > c.heapRoom)
	if err != nil {
		return err
	}
	collected, err := addToStreams(c.collected, rows, groups)
	if err != nil || stateless && (listed || collected) {
		return err
	}
	if groups == nil {
		return c.addStates(rows.Len, c.keys.encode(rows), func(r reducer) []string { return r.Singles(*r.args, rows.Len) })
	}
	c.statesDue = true
	for _, r := range c.reducers {
		r.Add(groups, *r.args)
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
		c.pieces = appendOrder(c.pieces[:0], rows, c.side)
		c.orderKey = column.Vector{Type: column.Bytes, Text: c.order.Join(c.pieces, rows.Len)}
	}
	for i, planned := range c.Stage.Reducers {
		c.args[i] = pick(c.args[i][:0], rows, planned.Args)
		if planned.Sorted {
			c.args[i] = append(c.args[i], &c.orderKey)
		}
	}
}

func (c *combiner) heap() (size int) {
	for _, r := range c.reducers {
		size += r.Heap()
	}
	return size
}

func (c *combiner) addStates(n int, key [][]string, states func(reducer) []string) error {
	c.pieces = append(c.pieces[:0], key...)
	if c.sectioned {
		c.section = repeat(c.section, "\x00", n)
		c.pieces = append(c.pieces, c.section)
	}
	inKey := len(c.pieces)
	for _, r := range c.reducers {
		c.pieces = append(c.pieces, states(r))
	}
	return c.buffer.add(n, c.pieces, inKey)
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
		return c.addStates(len(groups), key, func(r reducer) []string { return r.States(groups) })
	})
	for _, r := range c.reducers {
		r.Reset(c.table.end())
	}
	c.statesDue = false
	return err
}

func (c *combiner) finish(failed bool) ([]spill.Run, error) {
	return c.buffer.finish(failed, c.table.empty)
}
