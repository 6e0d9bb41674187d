package expr

import (
	"fmt"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func buildQuantity(c *compiler, k call) *term {
	x := k.args[0]
	if !x.textual() {
		return c.comparable(x)
	}
	read := func(text string, mark decimal.Mark, status decimal.Status) (n decimal.Num, _ error) {
		if status == decimal.NotNumber {
			n, status = decimal.ParseQuantity(text, mark)
		}
		if status == decimal.OK {
			return n, nil
		}
		if unit := decimal.Unit(text); status == decimal.NotNumber && unit != "" {
			return n, fmt.Errorf(`quantity knows percentages, durations and sizes, but not the unit of %s; replace(x, %s, "") takes it off`,
				hint.Value(text), hint.Value(unit))
		}
		return n, decimal.Explain(text, status)
	}
	if !x.isString() {
		return c.beyondNumbers(x, true, read)
	}
	n, status := decimal.Parse(x.node.Value, x.mark)
	if status != decimal.OK {
		var err error
		if n, err = read(x.node.Value, x.mark, status); err != nil {
			reject(x.node, "%w", err)
		}
	}
	t := c.computed(k.Node, column.Number, n)
	t.infinite = n.Infinite()
	return t
}

// comparable is x where a number is wanted only to compare it, so that Inf will do.
func (c *compiler) comparable(x *term) *term {
	switch x = c.unspelled(x); {
	case x.Type == column.Number:
		return x
	case x.isString() && !decimal.ParseInfinity(x.node.Value).Missing():
		return c.computed(x.node, column.Number, decimal.ParseInfinity(x.node.Value))
	case !x.textual() || x.constant:
		return c.number(x)
	}
	return c.once("#comparable", []*term{x}, func() *term {
		return c.beyondNumbers(x, true, func(text string, _ decimal.Mark, status decimal.Status) (decimal.Num, error) {
			if n := decimal.ParseInfinity(text); !n.Missing() {
				return n, nil
			}
			return decimal.Num{}, notANumber(text, status)
		})
	})
}

// beyondNumbers is the numbers in the text x, and what read makes of text that
// is neither a number nor missing. infinite says that it may make an infinity.
func (c *compiler) beyondNumbers(x *term, infinite bool, read func(string, decimal.Mark, decimal.Status) (decimal.Num, error)) *term {
	numbers := c.parsed(x)
	t := c.derive(column.Number, &numbers, &x)
	t.infinite = infinite
	var own []decimal.Num
	t.run = func(s *selection) {
		if !numbers.unread {
			t.Num = numbers.Num
			return
		}
		// Rows of an earlier selection may have been read from numbers alone.
		if t.repeats == 0 || len(own) == 0 || &t.Num[0] != &own[0] {
			own = append(own[:0], numbers.Num...)
		}
		t.Num = own
		for _, row := range s.rows {
			own[row] = numbers.Num[row]
			if !own[row].Missing() {
				continue
			}
			if _, status := x.parse(row); status != decimal.Missing {
				var err error
				if own[row], err = read(x.Text[row], x.readingMark(), status); err != nil {
					t.frame.fault(row, err)
				}
			}
		}
	}
	return t
}

// finite is the number x, which is a fault where it is infinite.
func (c *compiler) finite(x *term) *term {
	return c.once("#finite", []*term{x}, func() *term { return c.withoutInfinities(x, true) })
}

// withoutInfinities makes each infinity missing, and with faults set, a bad record too.
func (c *compiler) withoutInfinities(x *term, faults bool) *term {
	t := c.derive(column.Number, &x)
	var own []decimal.Num
	t.run = func(s *selection) {
		if n := t.frame.len(); len(s.rows) == n && !decimal.AnyInfinite(x.Num[:n]) {
			t.Num = x.Num[:n]
			t.setComplete()
			return
		}
		t.Num = own
		out := t.nums()
		own = out
		for _, row := range s.rows {
			out[row] = x.Num[row]
			if !out[row].Infinite() {
				continue
			}
			if faults {
				t.frame.fault(row, decimal.Explain(out[row].String(), decimal.NotNumber))
			}
			out[row] = decimal.Num{}
		}
	}
	return t
}
