package expr

import (
	"errors"
	"fmt"
	"math"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

var (
	errTooLarge = errors.New("a computed number has too many digits; round it on the way, with round(x, digits)")
	errFarTime  = errors.New("a computed time lies outside the years 0 to 9999")
)

// bounded returns n, unless it is past the limits, which is a fault.
func (f *frame) bounded(row int32, n decimal.Num) decimal.Num {
	if n.TooLarge() {
		f.fault(row, errTooLarge)
		return decimal.Num{}
	}
	return n
}

func buildSum(c *compiler, k call) *term {
	subtract := k.Func == "-"
	if len(k.args) == 1 {
		if subtract {
			return unary(decimal.Num.Neg)(c, k)
		}
		return c.number(k.args[0])
	}
	a, b := k.args[0], k.args[1]
	// Text that is taken from a time is a time too, if it is quoted.
	if subtract && a.Type == column.Time && b.isString() && timestamp.LooksLikeDate(b.node.Value) {
		b = c.time(b, nil)
	}
	sum := c.sum(c.number(a), c.number(b), subtract)
	if aTime, bTime := a.Type == column.Time, b.Type == column.Time; aTime != bTime && (aTime || !subtract) {
		return c.shifted(sum)
	}
	return sum
}

func (c *compiler) sum(a, b *term, subtract bool) *term {
	t := c.derive(column.Number, &a, &b)
	sign, exact := int64(1), decimal.Add
	if subtract {
		sign, exact = -1, decimal.Sub
	}
	t.run = func(s *selection) {
		t.compute(s.rows, a, b, exact, func(out, left, right []decimal.Num, rows []int32) int {
			return decimal.AddRows(out, left, right, rows, sign)
		})
	}
	return t
}

// compute applies exact to the rows of a and b, except to the runs of them that fast takes.
func (t *term) compute(rows []int32, a, b *term, exact func(a, b decimal.Num) decimal.Num, fast func(out, left, right []decimal.Num, rows []int32) int) {
	for out := t.nums(); ; rows = rows[1:] {
		if rows = rows[fast(out, a.Num, b.Num, rows):]; len(rows) == 0 {
			return
		}
		out[rows[0]] = t.frame.bounded(rows[0], exact(a.Num[rows[0]], b.Num[rows[0]]))
	}
}

// shifted is the time at so many seconds since 1970.
func (c *compiler) shifted(seconds *term) *term {
	t := c.derive(column.Time, &seconds)
	t.run = func(s *selection) {
		out := t.nums()
		for _, row := range s.rows {
			out[row] = seconds.Num[row]
			if !out[row].Missing() && !timestamp.InRange(out[row]) {
				out[row] = decimal.Num{}
				t.frame.fault(row, errFarTime)
			}
		}
	}
	return t
}

func buildProduct(c *compiler, k call) *term {
	a, b := c.number(k.args[0]), c.number(k.args[1])
	t := c.derive(column.Number, &a, &b)
	t.run = func(s *selection) { t.compute(s.rows, a, b, decimal.Mul, decimal.MulRows) }
	return t
}

func buildQuotient(c *compiler, k call) *term {
	if c.Exact {
		return binary(decimal.Quo)(c, k)
	}
	a, b := c.number(k.args[0]), c.number(k.args[1])
	t := c.derive(column.Number, &a, &b)
	settled := func(a, b decimal.Num) decimal.Num { return decimal.Quo(a, b).Settle() }
	t.run = func(s *selection) { t.compute(s.rows, a, b, settled, decimal.QuoRows) }
	return t
}

func binary(op func(a, b decimal.Num) decimal.Num) builder {
	return func(c *compiler, k call) *term {
		a, b := c.number(k.args[0]), c.number(k.args[1])
		t := c.derive(column.Number, &a, &b)
		t.run = func(s *selection) {
			out, left, right := t.nums(), a.Num, b.Num
			for _, row := range s.rows {
				out[row] = t.frame.bounded(row, op(left[row], right[row]))
			}
		}
		return t
	}
}

func unary(op func(decimal.Num) decimal.Num) builder {
	return func(c *compiler, k call) *term { return c.mapNumber(c.number(k.args[0]), column.Number, op) }
}

func (c *compiler) mapNumber(x *term, typ column.Type, op func(decimal.Num) decimal.Num) *term {
	t := c.derive(typ, &x)
	t.run = func(s *selection) {
		out, in := t.nums(), x.Num
		// Neighbouring lines of a log often have the same time.
		var last decimal.Num
		value := op(last)
		for _, row := range s.rows {
			if in[row] != last {
				last, value = in[row], op(in[row])
			}
			out[row] = value
		}
	}
	return t
}

func buildNum(c *compiler, k call) *term {
	if x := k.args[0]; x.textual() {
		return c.checked(x, decimal.NotNumber)
	}
	x := c.comparable(k.args[0])
	if !x.infinite {
		return x
	}
	return c.withoutInfinities(x, false)
}

// whole is an argument that has to be a whole number of at most the given
// magnitude, or missing. One that is left out is otherwise.
func (c *compiler) whole(k call, i int, otherwise, most int64) *term {
	if i >= len(k.args) {
		return c.computed(k.Node, column.Number, decimal.Int(otherwise))
	}
	name := k.Func
	check := func(n decimal.Num) error {
		if value, ok := n.Int64(); n.Missing() || ok && -most <= value && value <= most {
			return nil
		}
		return fmt.Errorf("%s wants a whole number up to %d, not %s", name, most, hint.Value(n.String()))
	}
	x := c.number(k.args[i])
	if x.constant {
		if err := check(x.node.Number); err != nil {
			reject(k.Args[i], "%w", err)
		}
		return x
	}
	t := c.derive(column.Number, &x)
	t.run = func(s *selection) {
		out := t.nums()
		for _, row := range s.rows {
			out[row] = x.Num[row]
			if err := check(out[row]); err != nil {
				out[row] = decimal.Num{}
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

// mostCharacters is beyond the length of any record.
const mostCharacters = math.MaxInt64 / 4

func buildRound(c *compiler, k call) *term {
	k.args = []*term{k.args[0], c.whole(k, 1, 0, decimal.MaxDigits)}
	return binary(func(x, digits decimal.Num) decimal.Num {
		if places, ok := digits.Int64(); ok {
			return x.Round(int(places))
		}
		return decimal.Num{}
	})(c, k)
}

func buildFixed(c *compiler, k call) *term {
	x, digits := c.number(k.args[0]), c.whole(k, 1, 0, decimal.MaxDigits)
	t := c.derive(column.Text, &x, &digits)
	t.mark = decimal.Point
	return t.byRow(func(row int32) (string, column.Tag, error) {
		places, ok := digits.Num[row].Int64()
		if !ok || x.Num[row].Missing() {
			return "", column.Absent, nil
		}
		return t.frame.keep(x.Num[row].AppendFixed(t.frame.arena.Tail(32), int(places))), column.String, nil
	})
}

func buildPow(c *compiler, k call) *term {
	if c.Exact {
		return binary(decimal.Pow)(c, k)
	}
	return binary(func(x, y decimal.Num) decimal.Num { return decimal.Pow(x, y).Settle() })(c, k)
}
