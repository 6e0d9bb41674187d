// Package plan turns a job into stages for the engine. Every process that is
// given the same job and first layouts arrives at the same plan.
package plan

import (
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/output"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/sortkey"
	"mrx/internal/value/timestamp"
)

// Plan is a job as a chain of stages, each reading the result of the one before.
type Plan struct {
	Job    job.Job
	Firsts []job.Layout // of each side of the input
	Stages []*Stage
	Style  output.Style
	// Preamble is what every part of the output starts with.
	Preamble string
	// Extension is that of a part's name, without compression.
	Extension string

	calendar timestamp.Calendar
	markers  *decimal.Markers
	patterns struct{ once, eachTask memory.Size } // what regular expressions take
	time     *expr.Node                           // an index's --time
}

// Shape is what a stage does between its map and its result.
type Shape uint8

const (
	// Map passes rows on in input order.
	Map Shape = iota
	// Sort orders rows by part, key and order, and keeps input order among equals.
	Sort
	// Group reduces the rows of each key to one.
	Group
	// Join pairs the rows of two sides that have the same key.
	Join
)

// Raw says how a last stage finds the whole records that it writes as they came.
type Raw uint8

const (
	// NotRaw is a stage whose result is typed columns.
	NotRaw Raw = iota
	// RawValue has the record as the value.
	RawValue
	// RawWhole has a key that is the front of the record, and the rest as the value.
	RawWhole
	// RawTail is RawWhole behind a prefix, whose length ends the value as a u32.
	RawTail
)

// Stage is one pass of map, and unless its shape is Map, shuffle and reduce.
type Stage struct {
	Shape Shape
	Sides []*Side
	// Label names the stage's input in messages, if that is not the job's.
	Label string
	Last  bool
	Raw   Raw

	KeyTypes []column.Type
	Limit    int64 // of the result's rows, or job.NoLimit

	// For Sort:
	PerKey int64 // rows of each key to keep, or job.NoLimit
	Unique bool  // keep the first of the rows that order alike
	Lines  *Lines
	// Lead is the place of a value that each row takes from the first row of
	// its key, or None.
	Lead int

	// For Group:
	Reducers []Reducer
	Finish   *Side // computes the result from the key and the reducers' results

	Pairing Pairing // for Join
	Piping  *Piping // for a Map or Sort with commands

	width    int // the vectors that it computes
	listed   int // see expr.Program.Width
	explodes bool
}

// None stands for an index that does not apply.
const None = -1

// Side is the map of one input of a stage. Its index lists point into Spec.Outputs.
type Side struct {
	Input *Input
	// Piped says that the Input is a command's lines.
	Piped bool
	Spec  expr.Spec
	Types []column.Type // of Spec.Outputs
	// CounterNames go with Spec.Counters.
	CounterNames []string
	// Checks are made of whole columns, when the stage has mapped all its input.
	Checks []expr.Check

	Part   []int // hashed to choose a part
	Key    []int
	Order  []int // sort keys; in a Group, those of --sort-values
	Values []int
	// Ordinal is an output that the mapper fills with numbers that grow in
	// input order, or None.
	Ordinal int
}

// Lines is a sort by the text of whole records.
type Lines struct {
	Options gnusort.Options
	Format  job.Format
	Record  int // the output that holds the record
}

// Reducer is one reducer and the outputs that are its arguments.
type Reducer struct {
	agg.Call
	Args []int
}

// Pairing is how a join makes its rows from the values of its two sides.
type Pairing struct {
	How job.JoinKind
	// Keys has the places, among the left and the right values, of each key
	// that is a column on both sides.
	Keys [][2]int
	// Shown lists the result's columns, counting the left values and then the right.
	Shown []int
}

// PartBytes is the length of the part number that starts a key of a hashed sort.
const PartBytes = 4

// A join's key ends with one of these, so that the right rows of a key come first.
const (
	RightRow byte = iota
	LeftRow
	// An empty key matches nothing.
	LoneLeftRow
	LoneRightRow
)

// Streams reports whether some reducer of a Group must see its values sorted.
// A key is then followed by a section byte: 0 for the reducers' states, or 1
// plus a reducer's index, and that reducer's own key.
func (s *Stage) Streams() bool {
	return slices.ContainsFunc(s.Reducers, func(r Reducer) bool { return r.NewStreamer() != nil })
}

// Hashed reports whether the stage's keys start with the number of a part.
func (s *Stage) Hashed() bool {
	return len(s.Sides[0].Part) > 0 || s.Piping != nil && s.Piping.Layout.PartBytes > 0
}

// WholeParts reports whether all the rows of a part must meet in one task.
func (s *Stage) WholeParts() bool {
	return s.Shape == Group && len(s.KeyTypes) == 0 || s.TaskPerPart() && s.Hashed()
}

// Grouped reports whether the rows of one key must meet in one task.
func (s *Stage) Grouped() bool {
	return s.Shape != Sort || s.PerKey != job.NoLimit || s.Lead != None || s.Piping != nil
}

// GroupLen is the length of the group's key at the front of a sort key, or -1
// if that stops inside it.
func (s *Stage) GroupLen(key string) int {
	if s.Piping != nil {
		return s.Piping.Layout.GroupLen(key)
	}
	total := 0
	for _, t := range s.KeyTypes {
		n := sortkey.GroupLen(key[total:], t)
		if n < 0 {
			return -1
		}
		total += n
	}
	return total
}

// Best is the number of leading rows that alone can reach the result, or job.NoLimit.
func (s *Stage) Best() int64 {
	if s.Grouped() || s.Unique {
		return job.NoLimit
	}
	return s.Limit
}

// Compile returns the side's expressions as a program for one goroutine.
func (s *Side) Compile() (*expr.Program, error) { return expr.Compile(s.Spec, s.Input) }

// ValueVectors returns empty vectors of the types of the side's values.
func (s *Side) ValueVectors() []*column.Vector {
	vectors := make([]*column.Vector, len(s.Values))
	for i, at := range s.Values {
		vectors[i] = &column.Vector{Type: s.Types[at]}
	}
	return vectors
}

// add makes outputs of outs, and returns the index of the first.
func (s *Side) add(outs ...expr.Output) (int, error) {
	for _, out := range outs {
		if err := s.Input.checkSlips(out.Expr); err != nil {
			return 0, err
		}
	}
	spec := s.Spec
	spec.Where, spec.Counters, spec.Outputs = nil, nil, outs
	program, err := expr.Compile(spec, s.Input)
	if err != nil {
		return 0, err
	}
	s.Spec.Outputs = append(s.Spec.Outputs, outs...)
	s.Types = append(s.Types, program.Types()...)
	return len(s.Types) - len(outs), nil
}

// addAll makes each item an output, and returns their indexes.
func (s *Side) addAll(items []expr.Item, use expr.Use) ([]int, error) {
	// What items share is compiled once for so many. All at once could take too much memory.
	const atOnce = 256
	indexes := make([]int, 0, len(items))
	for some := range slices.Chunk(items, atOnce) {
		outs := make([]expr.Output, len(some))
		for i, item := range some {
			outs[i] = expr.Output{Expr: item.Expr, Use: use, Desc: item.Desc}
		}
		first, err := s.add(outs...)
		if err != nil {
			return nil, err
		}
		for i := range some {
			indexes = append(indexes, first+i)
		}
	}
	return indexes, nil
}

func (s *Side) typesOf(indexes []int) []column.Type {
	types := make([]column.Type, len(indexes))
	for i, at := range indexes {
		types[i] = s.Types[at]
	}
	return types
}
