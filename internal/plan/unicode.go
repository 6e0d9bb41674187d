package plan

import (
	"mrx/internal/lang/expr"
)

// requireUnicode makes text that is written as JSON a bad record unless it is
// UTF-8. It is checked as early as it can be, where its record has a line number.
func (b *builder) requireUnicode() {
	last := len(b.Stages) - 1
	if !b.Style.IsJSON() || b.Stages[last].Raw != NotRaw {
		return
	}
	for column := range b.Style.Names {
		b.requireUnicodeOf(b.Stages[last].sourceOf(column))
	}
}

// requireUnicodeOf follows an output back to where it is computed or read.
func (b *builder) requireUnicodeOf(side *Side, at int) {
	if side == nil {
		return
	}
	out := &side.Spec.Outputs[at]
	switch column, passed := side.columnOf(out.Expr); {
	// Text that a filter or a join drops is not written.
	case !passed || side.Spec.Where != nil || side.Piped || side.From.Stage == None || b.Stages[side.From.Stage].Shape == Join:
		out.Unicode = out.Use == expr.AsIs
	default:
		b.requireUnicodeOf(b.Stages[side.From.Stage].sourceOf(column))
	}
}

// sourceOf returns the output of a map whose text is a column of the stage's result, if there is one.
func (s *Stage) sourceOf(column int) (*Side, int) {
	side := s.Sides[0]
	switch {
	case s.Piping != nil:
		return nil, 0
	case s.Windows != nil:
		column = s.valueAt(column)
		if column == None {
			return nil, 0
		}
	case s.Shape == Join:
		place := s.Pairing.Columns[column]
		side, column = s.Sides[place.Side], place.Value
	case s.Shape == Group:
		out := &s.Finish.Spec.Outputs[s.Finish.Values[column]]
		from, passed := s.Finish.columnOf(out.Expr)
		switch {
		case !passed:
			return s.Finish, s.Finish.Values[column]
		case from < len(side.Key):
			return side, side.Key[from]
		case s.Finish.Types[s.Finish.Values[column]].Numeric():
			return nil, 0
		}
		return side, s.Reducers[from-len(side.Key)].Args[0]
	}
	return side, side.Values[column]
}

// columnOf returns the column of the stage before that n just passes on.
func (s *Side) columnOf(n *expr.Node) (column int, passed bool) {
	in := s.Input
	switch {
	case n.Op == expr.OpInput:
		return n.Index, true
	case !isField(n):
		return 0, false
	case in.names != nil:
		column, err := in.findNamed(n.Field)
		return column, err == nil
	}
	column, passed = in.places[n.Field]
	return column, passed
}
