package merge

import (
	"io"
	"sort"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/word"
	"mrx/spill"
)

// cursor walks one run's share of the range.
type cursor struct {
	source Source
	run    int
	// pending is the records that are decoded and not yet merged. Its capacity is the lookahead.
	pending []bytesort.Entry
	taken   int    // of pending, by the latest round
	block   []byte // which keeps pending's records alive
	rest    []byte // of block, not yet decoded
	// carried has room for the last records of a block, so that a round need not stop at its end.
	carried  []byte
	mayCarry int
	// If mappedInput is set, the run is places in that, and its records need no block.
	mappedInput *spill.MappedInput
	places      spill.Words
	began       bool // it has reached the range
	ended       bool // there is no more than pending
}

// position is a place in the merged order.
type position struct {
	key string
	run int
}

func (p position) before(q position) bool {
	if p.run < q.run {
		return p.key <= q.key
	}
	return p.key < q.key
}

func (c *cursor) first() position { return position{c.pending[0].Key(), c.run} }
func (c *cursor) last() position  { return position{c.pending[len(c.pending)-1].Key(), c.run} }

// countUpTo is the number of pending records that are not after the bound.
func (c *cursor) countUpTo(bound position) int {
	return sort.Search(len(c.pending), func(i int) bool { return bound.before(position{c.pending[i].Key(), c.run}) })
}

func (c *cursor) countBelow(key string) int {
	return sort.Search(len(c.pending), func(i int) bool { return c.pending[i].Key() >= key })
}

// advance drops the records that were taken and decodes more. None are pending only at the end.
func (c *cursor) advance() error {
	c.drop(c.taken)
	c.taken = 0
	if c.mappedInput != nil {
		c.point()
		return nil
	}
	for !c.ended && len(c.pending) < cap(c.pending) {
		if len(c.rest) > 0 {
			c.decode()
			continue
		}
		if !c.carry() {
			break
		}
		block, err := c.source.Reader.Next(c.source.Buffer)
		if err != nil && err != io.EOF {
			return err
		}
		c.block, c.rest, c.ended = block, block, err == io.EOF
	}
	return nil
}

func (c *cursor) findMappedInput() {
	if places, ok := spill.WordsOf(c.source.Reader); ok {
		c.mappedInput, _ = places.Coder.(*spill.MappedInput)
		c.places = places
	}
}

// point fills pending with records where they lie in the mapped input.
func (c *cursor) point() {
	for c.places.Len() > 0 && len(c.pending) < cap(c.pending) {
		c.pending = c.mappedInput.AppendEntries(c.pending, c.places.Take(cap(c.pending)-len(c.pending)))
	}
	c.ended = c.places.Len() == 0
}

func (c *cursor) drop(n int) { c.pending = c.pending[:copy(c.pending, c.pending[n:])] }

// decode adds records of the block to pending, and leaves out those beyond the range.
func (c *cursor) decode() {
	var n int
	n, c.rest = spill.Decode(c.pending[len(c.pending):cap(c.pending)], c.rest)
	c.pending = c.pending[:len(c.pending)+n]
	if to := c.source.Range.To; to != "" && c.last().key >= to {
		c.pending, c.ended = c.pending[:c.countBelow(to)], true
	}
	if !c.began {
		c.drop(c.countBelow(c.source.Range.From))
		c.began = len(c.pending) > 0
	}
}

// carry moves the pending records, which end the block, out of it. It declines if that
// is not worth while: if they are many or long, or some are carried already.
func (c *cursor) carry() bool {
	if len(c.pending) == 0 {
		return true
	}
	start := c.pending[0].Offset(c.block)
	if start < 0 || start >= len(c.block) || len(c.block)-start > c.mayCarry || 2*len(c.pending) > cap(c.pending) {
		return false
	}
	if c.carried == nil {
		c.carried = make([]byte, c.mayCarry)
	}
	copy(c.carried, c.block[start:])
	for i := range c.pending {
		e := &c.pending[i]
		*e = bytesort.NewEntry(word.String(c.carried[e.Offset(c.block)-start:][:e.Size]), int(e.KeyLen))
	}
	return true
}
