package expr

import (
	"slices"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

func buildNot(c *compiler, k call) *term { return c.not(c.condition(k.args[0])) }

func (c *compiler) not(x *term) *term {
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.holds
		for _, row := range s.rows {
			out[row] = !in[row]
		}
	}
	return t
}

// junction builds `and` or `or`, which look at their right side only on rows
// where the left one is undecided.
func junction(undecided bool) builder {
	return func(c *compiler, k call) *term {
		return c.junction(c.condition(k.args[0]), c.condition(k.args[1]), undecided)
	}
}

func (c *compiler) junction(a, b *term, undecided bool) *term {
	t := c.derive(truth, &a, &b)
	t.needs = t.needs[:1]
	var open selection
	t.run = func(s *selection) {
		out := t.truths()
		for _, row := range s.rows {
			out[row] = !undecided
		}
		t.take(b, t.frame.where(s, a.holds, undecided, &open))
	}
	return t
}

// take evaluates x on the selected rows, and makes its values there t's own.
func (t *term) take(x *term, s *selection) {
	x.eval(s)
	switch {
	case t.Type == truth:
		copyRows(t.truths(), x.holds, s.rows)
	case t.Type.Numeric():
		copyRows(t.nums(), x.Num, s.rows)
	default:
		copyRows(t.texts(), x.Text, s.rows)
		tags := t.tags()
		for _, row := range s.rows {
			tags[row] = x.Tag(int(row))
		}
	}
}

func copyRows[T any](dst, src []T, rows []int32) {
	for _, row := range rows {
		dst[row] = src[row]
	}
}

func buildIf(c *compiler, k call) *term {
	test := c.condition(k.args[0])
	typ, arms := c.unify(k.args[1:])
	yes, no := arms[0], arms[1]
	t := c.derive(typ, &test, &yes, &no)
	t.needs, t.mark, t.infinite = t.needs[:1], c.markOf(arms...), yes.infinite || no.infinite
	var part selection
	t.run = func(s *selection) {
		t.take(yes, t.frame.where(s, test.holds, true, &part))
		t.take(no, t.frame.where(s, test.holds, false, &part))
	}
	return t
}

// unify brings the values that a term chooses among to one type.
func (c *compiler) unify(args []*term) (column.Type, []*term) {
	arms := slices.Clone(args)
	typ := c.commonType(arms)
	for i, arm := range arms {
		switch typ {
		case column.Time:
			arms[i] = c.time(arm, nil)
		case column.Mixed:
			arms[i] = c.spelled(arm)
		case column.Text, column.Bytes, column.Natural:
			arms[i] = c.text(arm)
		}
	}
	return typ, arms
}

func (c *compiler) commonType(arms []*term) column.Type {
	has := func(test func(*term) bool) bool { return slices.ContainsFunc(arms, test) }
	hasType := func(typ column.Type) bool { return has(func(t *term) bool { return t.Type == typ }) }
	notTime := func(t *term) bool {
		return t.Type != column.Time && (!t.isString() || t.node.Value != "" && !timestamp.LooksLikeDate(t.node.Value))
	}
	switch {
	case !has(func(t *term) bool { return t.Type != arms[0].Type }):
		return arms[0].Type
	case !has(notTime):
		return column.Time
	case hasType(column.Natural):
		return column.Natural
	case hasType(column.Bytes):
		return column.Bytes
	case has(c.hidesMark):
		return column.Text
	case hasType(column.Mixed), hasType(column.Number) && c.Mark == decimal.Comma:
		// Only as a literal does a computed 1.5 keep its meaning among decimal commas.
		return column.Mixed
	case has(func(t *term) bool { return t.Type == column.Text && !t.constant }):
		// A table's 0 and a computed 0 are one key.
		return column.Text
	}
	return column.Mixed
}
