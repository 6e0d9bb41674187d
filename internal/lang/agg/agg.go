// Package agg holds the reducers. Most keep a small state for each group, which
// can be encoded and merged, so that they combine on the map side. The others
// get all of a group's values: list and set in the order that the engine has
// sorted them into, and the rest in packs, from which they select or count. What
// does not fit goes to scratch space, so that no key needs memory in proportion
// to its records.
//
// A result depends on the values and their order, never on how they were cut
// into batches and states.
package agg

import (
	"fmt"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// Combiner holds one reducer's states for groups 0..capacity-1, all empty at
// first. Rows and states must arrive in input order; it copies what it keeps.
// What a method returns is valid until the Combiner's next call.
type Combiner interface {
	// Add folds row i of args into groups[i].
	Add(groups []uint32, args []*column.Vector)
	// States encodes the states of groups, each so that it shows where it ends.
	States(groups []uint32) []string
	// Singles encodes, for each of n rows, the state of a group of that row alone.
	Singles(args []*column.Vector, n int) []string
	// Merge folds the state at the front of states[i] into groups[i], and
	// advances states[i] past it.
	Merge(groups []uint32, states []string)
	// Results returns the results of groups 0..n-1. A fault's Row is its group.
	Results(n int) (*column.Vector, []column.Fault)
	// Reset empties groups 0..n-1, which must include every group in use.
	Reset(n int)
	// Heap is the number of bytes that the states hold outside their region.
	Heap() int
}

// Streamer is a reducer that cannot combine. Streams does its reducing.
type Streamer interface {
	// Map returns a value for each row that has one to give, and those rows. Unless
	// the reducer Collects, it also returns keys, by which the engine sorts them stably.
	Map(args []*column.Vector) (keys, values []string, rows []int32)
	results() *column.Vector
	heap() int
}

// Call is one use of a reducer in a job.
type Call struct {
	Def *Def
	// Types are those of the value arguments, as expr gives them for Def.Args.
	Types []column.Type
	// Param is the trailing constant, if Def has one.
	Param decimal.Num
	// Sorted says that, if Def is Ordered, one more argument follows the others:
	// each row's order key, as Bytes.
	Sorted bool
	Mark   decimal.Mark
	Zone   *time.Location // of times; nil for UTC
	// Section is the byte that follows the group's key in the records of a Streamer's
	// values: 1 plus the index of the call that sends them. See CanShare.
	Section byte
}

// Collects reports whether the reducer needs all of a group's values, but not their order.
func (c Call) Collects() bool { return c.family() == stateless && c.Def.kind != kindList }

// Sends reports whether the call, which has the given index in its stage, sends its own values to the reduce.
func (c Call) Sends(index int) bool { return c.family() == stateless && int(c.Section) == index+1 }

// CanShare reports whether two calls with the same argument need its values sent only once.
func (c Call) CanShare(other Call) bool { return c.selects() && other.selects() }

func (c Call) selects() bool { return c.Def.kind == kindMedian || c.Def.kind == kindQuantile }

// Check reports what is wrong with the call's arguments.
func (c Call) Check() error {
	given, wanted := len(c.Types), len(c.Def.Args)
	if c.Sorted && c.Def.Ordered() && given == wanted+1 {
		given--
	}
	if given != wanted && (given > 0 || !c.Def.Optional) {
		return fmt.Errorf("%s is written %s", c.Def.Name, c.Def.Usage)
	}
	if c.Def.Param && (c.Param.Missing() || c.Param.Sign() < 0 || decimal.Cmp(c.Param, decimal.Int(1)) > 0) {
		return fmt.Errorf("p in %s must be a number from 0 to 1, such as 0.95", c.Def.Usage)
	}
	return nil
}

// Type is the type of the results.
func (c Call) Type() column.Type {
	switch c.Def.kind {
	case kindMin, kindMax:
		if c.Types[0] == column.Text {
			return column.Mixed
		}
		return c.Types[0]
	case kindMean, kindMedian, kindQuantile, kindMode, kindFirst, kindLast, kindArgmin, kindArgmax:
		return c.Types[0]
	case kindList, kindSet:
		return c.joinedType()
	}
	return column.Number
}

// joinedType is text, and tells the decimal mark of the values that it joins.
func (c Call) joinedType() column.Type {
	switch {
	case c.Mark != decimal.Comma || c.Types[0] == column.Text:
		return column.Text
	case c.Types[0].Numeric() || c.Types[0] == column.Pointed:
		return column.Pointed
	}
	return expr.TwoMarked
}

// family is the kind of state that a call keeps.
type family uint8

const (
	stateless family = iota
	counting
	summing
	spreading
	correlating
	bounding
	picking
)

func (c Call) family() family {
	if c.Def.family == bounding && (c.Types[0] == column.Bytes || c.Types[0] == column.Natural) {
		return picking
	}
	return c.Def.family
}

// StateSize is the number of region bytes that a group takes.
func (c Call) StateSize() int {
	return [...]int{counting: countSize, summing: sumSize, spreading: 2 * sumSize, correlating: 5 * sumSize, bounding: boundSize, picking: slotSize}[c.family()]
}

// NewCombiner returns nil if the reducer keeps no combinable state. It takes at
// most capacity*StateSize()+256 bytes from r, and touches only those it uses.
func (c Call) NewCombiner(r *memory.Region, capacity int) Combiner {
	switch c.family() {
	case counting:
		return &counter{counts: memory.Slice[uint64](r, capacity), bare: len(c.Types) == 0}
	case summing:
		return &summer{totals: newTotals(r, capacity), mean: c.Def.kind == kindMean, resultType: c.Type()}
	case spreading:
		return new(newSpread(r, capacity, c.Def.kind == kindStddev))
	case correlating:
		return &correlation{x: newSpread(r, capacity, false), y: newSpread(r, capacity, false), products: summer{totals: newTotals(r, capacity)}}
	case bounding:
		return newExtreme(c, memory.Slice[bound](r, capacity))
	case picking:
		return newPicker(c, memory.Slice[slot](r, capacity))
	}
	return nil
}

// NewStreamer returns nil unless the reducer must see all its values.
func (c Call) NewStreamer() Streamer {
	results := numbers{resultType: c.Type()}
	switch c.Def.kind {
	case kindMedian:
		return &quantile{p: decimal.New(5, 1), numbers: results}
	case kindQuantile:
		return &quantile{p: c.Param, numbers: results}
	case kindDistinct:
		return &distinct{keyMapper: newKeyMapper(c), numbers: results}
	case kindMode:
		return &mode{keyMapper: newKeyMapper(c), valueType: c.Types[0]}
	case kindList:
		return &list{commaList: commaList{zone: c.Zone}, sorted: c.Sorted}
	case kindSet:
		return &set{keyMapper: newKeyMapper(c), commaList: commaList{zone: c.Zone}, valueType: c.Types[0]}
	}
	return nil
}
