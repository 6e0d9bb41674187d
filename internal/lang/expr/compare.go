package expr

import (
	"cmp"
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// relation is the outcomes of a three-way comparison that make it true.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
)

func (r relation) admits(order int) bool { return r>>(uint(order+1)&3)&1 != 0 }

func (r relation) orders() bool { return r != equal && r != less|greater }

func (r relation) mirrored() relation { return r&equal | r&less<<2 | r&greater>>2 }

func comparison(r relation) builder {
	return func(c *compiler, k call) *term {
		a, b, r := k.args[0], k.args[1], r
		if a.constant {
			a, b, r = b, a, r.mirrored()
		}
		either := func(typ column.Type) bool { return a.Type == typ || b.Type == typ }
		switch {
		case either(column.Natural) && r.orders():
			panic(k.Errorf("natural(x) is for keys and orders, and cannot be compared with %s", k.Func))
		case b.isString() && b.node.Value == "":
			return c.compareBytes(r, c.text(a), b)
		case either(column.Number):
			return c.compareNumbers(r, c.number(a), c.number(b))
		case either(truth):
			return c.compareNumbers(r, c.bit(a), c.bit(b))
		case either(column.Time):
			return c.compareNumbers(r, c.time(a, nil), c.time(b, nil))
		case either(column.Bytes) || either(column.Natural):
			return c.compareBytes(r, a, b)
		case b.constant && r.orders() && timestamp.LooksLikeDate(b.node.Value):
			return c.compareWithDate(r, a, b)
		case b.constant:
			return c.compareBytes(r, a, b)
		}
		return c.compareFields(r, a, b)
	}
}

func (c *compiler) compareNumbers(r relation, a, b *term) *term {
	if b.constant && !b.node.Number.Missing() {
		return c.compareWithNumber(r, a, b.node.Number)
	}
	t := c.derive(truth, &a, &b)
	t.run = func(s *selection) {
		out, left, right := t.truths(), a.Num, b.Num
		for _, row := range s.rows {
			x, y := left[row], right[row]
			out[row] = !x.Missing() && !y.Missing() && r.admits(decimal.Cmp(x, y))
		}
	}
	return t
}

func (c *compiler) compareWithNumber(r relation, a *term, limit decimal.Num) *term {
	// The limit is brought to each usual scale once, not on every row.
	var scaled [8]struct {
		coef  int64
		exact bool
	}
	for scale := range scaled {
		scaled[scale].coef, scaled[scale].exact = decimal.Mul(limit, decimal.New(1, -scale)).Int64()
	}
	t := c.derive(truth, &a)
	t.run = func(s *selection) {
		out, in := t.truths(), a.Num
		for _, row := range s.rows {
			if x, scale, ok := in[row].Small(); ok && uint(scale) < uint(len(scaled)) && scaled[scale].exact {
				y := scaled[scale].coef
				out[row] = r.admits(oneIf(x > y) - oneIf(x < y))
			} else {
				out[row] = !in[row].Missing() && r.admits(decimal.Cmp(in[row], limit))
			}
		}
	}
	return t
}

func (c *compiler) compareBytes(r relation, a, b *term) *term {
	if b.constant && !r.orders() {
		return c.equalsString(a, b.node.Value, r == equal)
	}
	t := c.derive(truth, &a, &b)
	t.run = func(s *selection) {
		out, left, right := t.truths(), a.Text, b.Text
		for _, row := range s.rows {
			out[row] = r.admits(strings.Compare(left[row], right[row]))
		}
	}
	return t
}

// compareWithDate compares by bytes, and stops at a date for which that misleads.
func (c *compiler) compareWithDate(r relation, a, date *term) *term {
	if timestamp.Doubtful(date.node.Value) {
		reject(date.node, "%w", unorderedDate(date.node.Value))
	}
	t := c.derive(truth, &a)
	t.run = func(s *selection) {
		out, limit := t.truths(), date.node.Value
		for _, row := range s.rows {
			text := a.Text[row]
			if out[row] = r.admits(strings.Compare(text, limit)); timestamp.Doubtful(text) {
				t.frame.fault(row, unorderedDate(text))
			}
		}
	}
	return t
}

func unorderedDate(text string) error {
	return fmt.Errorf("%s is a date that does not order by its bytes; compare time(x), or text(x) for the bytes", hint.Value(text))
}

// compareFields compares by value where both sides are numbers, else by bytes.
func (c *compiler) compareFields(r relation, a, b *term) *term {
	left, right := c.parsed(a), c.parsed(b)
	t := c.derive(truth, &a, &b, &left, &right)
	t.run = func(s *selection) {
		out := t.truths()
		for _, row := range s.rows {
			if x, y := left.Num[row], right.Num[row]; !x.Missing() && !y.Missing() {
				out[row] = r.admits(decimal.Cmp(x, y))
				continue
			}
			var err error
			if out[row], err = compareText(r, a, b, row); err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

// compareText compares two fields that are not both numbers.
func compareText(r relation, a, b *term, row int32) (bool, error) {
	numbers, missing := 0, 0
	var doubt error
	for _, side := range [...]*term{a, b} {
		switch _, status := side.parse(row); {
		case status == decimal.OK:
			numbers++
		case status == decimal.Missing:
			missing++
		case status != decimal.NotNumber:
			doubt = cmp.Or(doubt, decimal.Explain(side.Text[row], status))
		case r.orders() && timestamp.Doubtful(side.Text[row]):
			return false, unorderedDate(side.Text[row])
		}
	}
	// Two texts such as 1,5 can be equal as they stand; beside a number, the value matters.
	if doubt != nil && (r.orders() || numbers == 1) {
		return false, doubt
	}
	if missing == 1 && numbers == 1 || missing == 2 && r.orders() {
		return false, nil
	}
	return r.admits(strings.Compare(a.Text[row], b.Text[row])), nil
}

func (c *compiler) equalsString(x *term, value string, want bool) *term {
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.Text
		for _, row := range s.rows {
			out[row] = (in[row] == value) == want
		}
	}
	return t
}
