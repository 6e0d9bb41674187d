package plan

import (
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// Sampling makes a Sort stage keep a random few rows of each key. The mapper
// fills the side's one Order with a hash of the seed and the row's place, which
// does not depend on how the input was cut.
type Sampling struct {
	Seed uint64
	// Place is the output that holds the record's offset in its file, or the row's number.
	Place int
}

// sample plans a step's --sample, and returns what is left of the step.
func (b *builder) sample(s step) step {
	if n := findNode((*expr.Node).Explodes, nodesOf(s.key)...); n != nil {
		reject(n, "--sample keeps records, and %s gives one many keys; name it in --map, and put `then` before --key", n.Func)
	}
	place := expr.FieldNode(column.Field{Kind: column.Offset})
	if b.side.From.Input == None {
		numbering := b.pass(Sort)
		place = b.side.Input.store(column.Number)
		numbering.Windows = []Window{{Kind: RowNumber, Text: "row_number()", Column: place.Index, Type: column.Number}}
	}
	side := b.side
	side.Key = side.addAll(s.key, expr.AsIs)
	sampling := &Sampling{Seed: s.Seed, Place: side.addExpr(place)}
	side.Order = []int{side.addExpr(&expr.Node{Op: expr.OpString, Text: "a random number"})}
	ordinal := side.ordinal()
	stage := b.pass(Sort)
	stage.Sampling, stage.PerKey = sampling, s.Sample
	if !s.usesGroups() {
		s.key = nil // it only said what to sample, so the rows stay in input order
	}
	b.sortBy(b.carry(ordinal))
	b.label = "the sample"
	return s
}
