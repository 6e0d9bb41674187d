package expr

import (
	"errors"
	"slices"
	"strings"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// extremeOf builds least, for the sign -1, or greatest. Values compare as they do for min and max.
func extremeOf(sign int) builder {
	return func(c *compiler, k call) *term {
		has := func(typ column.Type) bool {
			return slices.ContainsFunc(k.args, func(x *term) bool { return x.Type == typ })
		}
		if has(column.Natural) {
			panic(k.Errorf("natural(x) is for keys and orders, and cannot be compared by %s", k.Func))
		}
		if has(column.Bytes) {
			return c.extremeText(k.args, sign)
		}
		typ, args := column.Number, make([]*term, len(k.args))
		for i, arg := range k.args {
			switch {
			case has(column.Time):
				typ, args[i] = column.Time, c.time(arg, nil)
			case arg.textual():
				typ, args[i] = column.Mixed, c.extreme(arg)
			default:
				args[i] = c.comparable(arg)
			}
		}
		return c.extremeValue(typ, args, sign)
	}
}

// extremeValue gives a number, or if typ is Mixed, a number's text or a date as it was written.
func (c *compiler) extremeValue(typ column.Type, args []*term, sign int) *term {
	t := c.deriveAll(typ, args)
	t.mark, t.infinite = decimal.Point, typ == column.Number
	t.run = func(s *selection) {
		// The result has the frame's length even if no row is selected.
		if typ == column.Mixed {
			t.texts()
			t.tags()
		} else {
			t.nums()
		}
		for _, row := range s.rows {
			best := args[0]
			for _, x := range args[1:] {
				switch value := x.Num[row]; {
				case value.Missing():
				case best.Num[row].Missing():
					best = x
				case IsDate(&x.Vector, int(row)) != IsDate(&best.Vector, int(row)):
					t.frame.fault(row, errors.New("a number cannot be compared with a date; read both with time(x)"))
				case decimal.Cmp(value, best.Num[row]) == sign:
					best = x
				}
			}
			switch value := best.Num[row]; {
			case typ != column.Mixed:
				t.Num[row] = value
			case value.Missing():
				t.Text[row], t.Tags[row] = "", column.Absent
			case IsDate(&best.Vector, int(row)):
				t.Text[row], t.Tags[row] = best.Text[row], column.String
			default:
				t.Text[row], t.Tags[row] = t.frame.keep(value.Append(t.frame.arena.Tail(32))), column.TagOfNumber(value)
			}
		}
	}
	return t
}

// extremeText compares bytes, and passes over empty text.
func (c *compiler) extremeText(given []*term, sign int) *term {
	args := make([]*term, len(given))
	for i, arg := range given {
		args[i] = c.text(arg)
	}
	t := c.deriveAll(column.Bytes, args)
	t.run = func(s *selection) {
		out := t.texts()
		for _, row := range s.rows {
			out[row] = ""
			for _, x := range args {
				if text := x.Text[row]; text != "" && (out[row] == "" || strings.Compare(text, out[row]) == sign) {
					out[row] = text
				}
			}
		}
	}
	return t
}
