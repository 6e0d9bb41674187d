package expr

import (
	"fmt"
	"strconv"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// retyped is x's values under another type that is stored in the same way.
func (c *compiler) retyped(x *term, typ column.Type) *term {
	if x.Type == typ {
		return x
	}
	t := c.derive(typ, &x)
	t.mark = x.mark
	t.run = func(*selection) { t.share(&x.Vector) }
	return t
}

// parse reads one text value as a number. JSON's own numbers always have a
// point, and its null is always missing.
func (t *term) parse(row int32) (decimal.Num, decimal.Status) {
	text, markers := t.Text[row], t.frame.state.markers
	switch {
	case t.Tag(int(row)) != column.Literal:
		return markers.Parse(text, t.readingMark())
	case text == "null":
		return decimal.Num{}, decimal.Missing
	}
	return markers.Parse(text, decimal.Point)
}

// missing reports whether one text value stands for none.
func (t *term) missing(row int32) bool {
	text := t.Text[row]
	return t.frame.state.markers.Has(text) || text == "null" && t.Tag(int(row)) == column.Literal
}

// parsed is the numbers that the text x spells, and missing where it spells
// none. That is no fault, so it may read more rows than it is asked for.
func (c *compiler) parsed(x *term) *term {
	return c.once("#parsed", []*term{x}, func() *term {
		x := c.oneReading(x)
		t := c.derive(column.Number, &x)
		t.run = func(s *selection) {
			out := t.nums()
			oneMark := x.mark != decimal.Comma || len(x.Tags) == 0
			if oneMark && c.Missing == nil && (s == &t.frame.all || x.complete() && 5*len(s.rows) > len(out)) {
				t.unread = decimal.ParseAll(out, x.Text[:len(out)], x.mark)
				t.setComplete()
				return
			}
			t.unread = t.unread && t.repeats > 0
			for _, row := range s.rows {
				var status decimal.Status
				out[row], status = x.parse(row)
				t.unread = t.unread || status != decimal.OK && status != decimal.Missing
			}
		}
		return t
	})
}

// number is x where a number is wanted. A time counts seconds, and truth is 1 or 0.
func (c *compiler) number(x *term) *term {
	switch x = c.unspelled(x); {
	case x.infinite:
		return c.finite(x)
	case x.Type == column.Number:
		return x
	case x.isString():
		n, status := decimal.Parse(x.node.Value, x.mark)
		if decimal.IsQuantity(x.node.Value) {
			reject(x.node, "a number is wanted here; quantity(%s) is one", hint.Value(x.node.Value))
		}
		if status != decimal.OK && status != decimal.Missing {
			reject(x.node, "a number is wanted here, not the text %[1]s; a column of that name is field(%[1]s)", hint.Value(x.node.Value))
		}
		return c.computed(x.node, column.Number, n)
	case x.constant && x.Type == column.Time:
		return c.computed(x.node, column.Number, x.node.Number)
	}
	return c.once("#number", []*term{x}, func() *term {
		switch x.Type {
		case column.Time:
			return c.retyped(x, column.Number)
		case truth:
			return c.bit(x)
		}
		return c.checked(x, decimal.Missing)
	})
}

// checked is the numbers in the text x. Text that is none is a fault, unless it
// is missing or has the allowed status.
func (c *compiler) checked(x *term, allowed decimal.Status) *term {
	return c.beyondNumbers(x, false, func(text string, _ decimal.Mark, status decimal.Status) (decimal.Num, error) {
		if status == allowed {
			return decimal.Num{}, nil
		}
		return decimal.Num{}, notANumber(text, status)
	})
}

func notANumber(text string, status decimal.Status) error {
	if status == decimal.NotNumber && timestamp.LooksLikeDate(text) {
		return fmt.Errorf("%s is a date, not a number; time(x) reads it", hint.Value(text))
	}
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return fmt.Errorf("%s is not a number; sum(x == true) counts the true ones", hint.Value(text))
	}
	return decimal.Explain(text, status)
}

// bit is 1 where x is true, 0 where it is false, and missing where it is missing.
func (c *compiler) bit(x *term) *term {
	if x.Type.Numeric() {
		reject(x.node, "a condition is wanted here, not a number or a time; compare it, as in x != 0")
	}
	t := c.derive(column.Number, &x)
	t.run = func(s *selection) {
		out := t.nums()
		for _, row := range s.rows {
			if x.Type == truth {
				out[row] = decimal.Int(int64(word.OneIf(x.holds[row])))
				continue
			}
			switch text := strings.TrimSpace(x.Text[row]); {
			case strings.EqualFold(text, "true"):
				out[row] = decimal.Int(1)
			case strings.EqualFold(text, "false"):
				out[row] = decimal.Int(0)
			default:
				out[row] = decimal.Num{}
				if !x.missing(row) {
					t.frame.fault(row, fmt.Errorf(`%s is neither true nor false; compare it, as in x == "yes" or x != ""`, hint.Value(text)))
				}
			}
		}
	}
	return t
}

// condition is x where a truth value is wanted.
func (c *compiler) condition(x *term) *term {
	if x.Type == truth {
		return x
	}
	if x.isString() {
		reject(x.node, `a condition is wanted here, not a string; to search, write contains(line(), %s)`, hint.Value(x.node.Value))
	}
	return c.compareNumbers(greater, c.bit(x), c.computed(x.node, column.Number, decimal.Int(0)), false)
}

// spelled is x as it is printed. Numbers and truth values become literals.
func (c *compiler) spelled(x *term) *term {
	if x.textual() {
		return x
	}
	return c.once("#spelled", []*term{x}, func() *term {
		t := c.derive(column.Mixed, &x)
		t.mark = decimal.Point
		t.run = func(s *selection) {
			out, tags, f := t.texts(), t.tags(), t.frame
			for _, row := range s.rows {
				if x.Type == truth {
					out[row], tags[row] = strconv.FormatBool(x.holds[row]), column.Literal
				} else {
					out[row], tags[row] = f.printed(x, row, c.Calendar.Zone)
				}
			}
		}
		return t
	})
}

// text is x where text is wanted: it has no literals, and JSON's null is absent.
func (c *compiler) text(x *term) *term {
	if x = c.spelled(x); x.Type != column.Mixed {
		return x
	}
	return c.once("#text", []*term{x}, func() *term {
		t := c.derive(column.Text, &x)
		t.mark = x.mark
		if x.mark == decimal.Comma {
			t.mark = twoMarks // the literals lose their tags
		}
		t.run = func(s *selection) {
			out, tags := t.texts(), t.tags()
			for _, row := range s.rows {
				out[row], tags[row] = x.Text[row], column.String
				if tag := x.Tag(int(row)); tag == column.Absent || tag == column.Literal && out[row] == "null" {
					out[row], tags[row] = "", column.Absent
				}
			}
		}
		return t
	})
}
