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
		b.requireUnicodeOf(last, column)
	}
}

// requireUnicodeOf follows a column of a stage's result back to where it is computed or read.
func (b *builder) requireUnicodeOf(stage, column int) {
	side, at := b.Stages[stage].sourceOf(column)
	if side == nil {
		return
	}
	out := &side.Spec.Outputs[at]
	before, passed := side.columnOf(out.Expr)
	if passed && stage > 0 && side.Spec.Where == nil && !side.Piped {
		b.requireUnicodeOf(stage-1, before)
	} else {
		out.Unicode = out.Use == expr.AsIs
	}
}

// sourceOf returns the output of a map whose text is a column of the stage's result, if there is one.
func (s *Stage) sourceOf(column int) (*Side, int) {
	side := s.Sides[0]
	switch {
	case s.Piping != nil:
		return nil, 0
	case s.Shape == Join:
		if column = s.Pairing.Shown[column]; column >= len(side.Values) {
			side, column = s.Sides[1], column-len(side.Values)
		}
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
	case n.Op != expr.OpName && n.Op != expr.OpField:
		return 0, false
	case in.names != nil:
		column, err := in.findNamed(n.Field)
		return column, err == nil
	}
	column, passed = in.places[n.Field]
	return column, passed
}
