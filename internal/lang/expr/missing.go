package expr

import (
	"slices"
	"strings"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// markerNA is the one usual marker that is also a usual value: a country, a
// continent, an element. Among numbers it is missing, and among text it is not clear.
const markerNA = "NA"

// isTyped reports whether s is a value of a column in which NA can only be
// missing: a number or the like, a date, or a truth value.
func isTyped(s string) bool {
	if timestamp.IsPlainDate(s) || strings.EqualFold(s, "true") || strings.EqualFold(s, "false") {
		return true
	}
	_, status := decimal.Parse(s, decimal.Unknown)
	return status == decimal.OK || status == decimal.Doubtful ||
		timestamp.LooksLikeDate(s) || decimal.IsQuantity(s) || !decimal.ParseInfinity(s).Missing()
}

func buildCoalesce(c *compiler, k call) *term {
	typ, arms := c.unify(k.args)
	if typ == truth {
		return arms[0]
	}
	t := c.deriveAll(typ, arms)
	t.needs, t.mark = nil, c.markOf(arms...)
	t.infinite = slices.ContainsFunc(arms, func(arm *term) bool { return arm.infinite })
	open := make([]selection, len(arms))
	var missing []bool
	var passed []int32 // the rows whose NA has been passed over
	t.run = func(s *selection) {
		missing, passed = column.Resize(missing, t.frame.len()), passed[:0]
		t.take(arms[0], s)
		for i, arm := range arms[1:] {
			for _, row := range s.rows {
				if typ.Numeric() {
					missing[row] = t.Num[row].Missing()
					continue
				}
				missing[row] = t.missing(row)
				if t.Text[row] == markerNA && c.Missing == nil {
					passed = append(passed, row)
				}
			}
			s = t.frame.where(s, missing, true, &open[i])
			t.take(arm, s)
		}
		for _, row := range passed {
			if !isTyped(t.Text[row]) {
				t.Text[row], t.Tags[row] = markerNA, column.String
			}
		}
	}
	return t
}

func buildMissing(c *compiler, k call) *term {
	x := k.args[0]
	if x.Type == truth {
		reject(k.Args[0], "a condition is true or false, and never missing")
	}
	t := c.derive(truth, &x)
	var doubt *survey
	if x.isField() && c.Missing == nil {
		doubt = c.survey(Check{checkCount, k.Args[0]})
	}
	t.run = func(s *selection) {
		out := t.truths()
		if x.Type.Numeric() {
			for _, row := range s.rows {
				out[row] = x.Num[row].Missing()
			}
			return
		}
		for _, row := range s.rows {
			out[row] = x.missing(row)
		}
		if doubt != nil {
			doubt.lookAtCounted(x, s.rows)
		}
	}
	return t
}

// counted is x in the form that AsCounted describes.
func (c *compiler) counted(x *term) *term {
	switch {
	case x.Type == truth:
		reject(x.node, "count counts the values that are not missing, and false is one; to count where a condition holds, write sum(%s)", clip(x.node.Text))
	case x.Type.Numeric():
		return c.retyped(x, column.Number)
	}
	t := c.derive(column.Number, &x)
	t.run = func(s *selection) {
		out := t.nums()
		for _, row := range s.rows {
			if x.missing(row) {
				out[row] = decimal.Num{}
			} else {
				out[row] = decimal.Int(1)
			}
		}
	}
	return t
}
