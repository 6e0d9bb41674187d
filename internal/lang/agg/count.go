package agg

import (
	"encoding/binary"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const countSize = 8

// counter counts records, or numbers that are not missing. Its state is a uvarint.
type counter struct {
	scratch
	counts []uint64
	bare   bool
}

const stateOfNone, stateOfOne = "\x00", "\x01"

func (c *counter) Add(groups []uint32, args []*column.Vector) {
	counts := c.counts
	if c.bare {
		for _, group := range groups {
			counts[group]++
		}
		return
	}
	for row, value := range args[0].Num[:len(groups)] {
		if !value.Missing() {
			counts[groups[row]]++
		}
	}
}

func (c *counter) States(groups []uint32) []string {
	return c.encode(len(groups), func(dst []byte, i int) []byte { return binary.AppendUvarint(dst, c.counts[groups[i]]) })
}

func (c *counter) Singles(args []*column.Vector, n int) []string {
	c.states = column.Resize(c.states, n)
	states := c.states
	for row := range states {
		if c.bare || !args[0].Num[row].Missing() {
			states[row] = stateOfOne
		} else {
			states[row] = stateOfNone
		}
	}
	return states
}

func (c *counter) Merge(groups []uint32, states []string) {
	counts, states := c.counts, states[:len(groups)]
	for i, group := range groups {
		count, rest := uvarint(states[i])
		counts[group] += count
		states[i] = rest
	}
}

func (c *counter) Results(n int) (*column.Vector, []column.Fault) {
	v := c.startResults(column.Number, n)
	for group, count := range c.counts[:n] {
		v.Num[group] = decimal.Int(int64(count))
	}
	return v, nil
}

func (c *counter) Reset(n int) { clear(c.counts[:n]) }

func (c *counter) Heap() int { return 0 }
