package plan

import (
	"slices"

	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// Side is the map of one input of a stage. Its index lists point into Spec.Outputs.
type Side struct {
	// From is what it reads, unless it has a Lookup.
	From From
	// Label names that in messages, if it is a stage's result.
	Label string
	// Lookup, if set, gives it the rows of another side, joined to those of a table.
	Lookup *Lookup
	Input  *Input
	// Piped says that the Input is a command's lines.
	Piped bool
	Spec  expr.Spec
	Types []column.Type // of Spec.Outputs
	// CounterNames go with Spec.Counters.
	CounterNames []string
	// Checks are those of its whole Chain. They are made of whole columns, when the stage has mapped all its input.
	Checks []expr.Check

	Part   []int // hashed to choose a part
	Key    []int
	Order  []int // sort keys; in a Group, those of --sort-values
	Values []int
	// Ordinal is an output that the mapper fills with numbers that grow in
	// input order, or None.
	Ordinal int
	// Padding, in a Group stage's Finish, has the keys of the empty groups that a task with no records gives.
	Padding []string

	plan *Plan
}

// From is an edge of the graph: one of the job's inputs, or a stage. The other is None.
type From struct{ Input, Stage int }

// Chain lists the sides through which a record passes, from the Source to s.
func (s *Side) Chain() []*Side {
	if s.Lookup == nil {
		return []*Side{s}
	}
	return append(s.Lookup.Left.Chain(), s)
}

// Source is the side that reads the stage's input: s, unless its rows come through lookups.
func (s *Side) Source() *Side { return s.Chain()[0] }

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

// check binds the fields that outs read, and returns their types.
func (s *Side) check(outs ...expr.Output) []column.Type {
	for _, out := range outs {
		s.Input.checkSlips(out.Expr)
	}
	spec := s.Spec
	spec.Where, spec.Counters, spec.Outputs = nil, nil, outs
	return must(expr.Compile(spec, s.Input)).Types()
}

// add makes outputs of outs, and returns the index of the first.
func (s *Side) add(outs ...expr.Output) int {
	types := s.check(outs...)
	s.plan.admitColumns(len(outs))
	s.plan.columns += len(outs)
	s.Spec.Outputs = append(s.Spec.Outputs, outs...)
	s.Types = append(s.Types, types...)
	return len(s.Types) - len(outs)
}

// addExpr makes n an output as it is, and returns its index.
func (s *Side) addExpr(n *expr.Node) int { return s.add(expr.Output{Expr: n}) }

// addValue makes n the next of the side's Values, and returns its type.
func (s *Side) addValue(n *expr.Node) column.Type {
	at := s.addExpr(n)
	s.Values = append(s.Values, at)
	return s.Types[at]
}

// addAll makes each item an output, and returns their indexes.
func (s *Side) addAll(items []expr.Item, use expr.Use) []int {
	// What items share is compiled once for so many. All at once could take too much memory.
	const atOnce = 256
	s.plan.admitColumns(len(items))
	indexes := make([]int, 0, len(items))
	for some := range slices.Chunk(items, atOnce) {
		outs := make([]expr.Output, len(some))
		for i, item := range some {
			outs[i] = expr.Output{Expr: item.Expr, Use: use, Desc: item.Desc}
		}
		first := s.add(outs...)
		for i := range some {
			indexes = append(indexes, first+i)
		}
	}
	return indexes
}

func (s *Side) typesOf(indexes []int) []column.Type {
	types := make([]column.Type, len(indexes))
	for i, at := range indexes {
		types[i] = s.Types[at]
	}
	return types
}
