package expr

import (
	"cmp"
	"time"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

func buildTime(c *compiler, k call) *term {
	if len(k.args) == 1 {
		return c.time(k.args[0], nil)
	}
	format, err := timestamp.NewFormat(k.quoted(1, "a time format"))
	if err != nil {
		reject(k.Args[1], "%w", err)
	}
	return c.time(k.args[0], format)
}

// time is x where a time is wanted. The format may be nil.
func (c *compiler) time(x *term, format *timestamp.Format) *term {
	if x.Type == column.Time {
		return x
	}
	if format == nil {
		return c.once("#time", []*term{x}, func() *term { return c.readTimes(x, timestamp.Parse, c.readsPlain()) })
	}
	return c.readTimes(x, format.Parse, false)
}

// calendar is that of the batch's own file.
func (c *compiler) calendar(f *frame) timestamp.Calendar {
	cal := c.Calendar
	cal.Start = cmp.Or(f.state.batch.LogStart, cal.Start)
	return cal
}

// timeParser reads a text that is not missing.
type timeParser func(s string, cal timestamp.Calendar) (decimal.Num, error)

// readsPlain reports whether timestamp.ParsePlain gives the job's times.
func (c *compiler) readsPlain() bool { return c.Calendar.Zone == nil && c.Missing == nil }

// readTimes is parsedTimes for any x. A constant is read at once.
func (c *compiler) readTimes(x *term, parse timeParser, plain bool) *term {
	if x.isString() {
		if decimal.IsMissing(x.node.Value) {
			return c.computed(x.node, column.Time, decimal.Num{})
		}
		value, err := parse(x.node.Value, c.Calendar)
		if err != nil {
			reject(x.node, "%w", err)
		}
		return c.computed(x.node, column.Time, value)
	}
	return c.parsedTimes(c.spelled(x), parse, plain)
}

// parsedTimes is the times in the text x. It tries timestamp.ParsePlain first if plain is set.
func (c *compiler) parsedTimes(x *term, parse timeParser, plain bool) *term {
	t := c.derive(column.Time, &x)
	t.run = func(s *selection) {
		out, in, cal := t.nums(), x.Text, c.calendar(t.frame)
		// Neighbouring lines of a log often have the same time.
		var last string
		var value decimal.Num
		var err error
		for i := 0; i < len(s.rows); i++ {
			if plain && timestamp.MayBePlain(in[s.rows[i]]) {
				if i += timestamp.ParsePlain(out, in, s.rows[i:]); i == len(s.rows) {
					return
				}
			}
			row := s.rows[i]
			if in[row] != last {
				last, value, err = in[row], decimal.Num{}, nil
				if !x.missing(row) {
					value, err = parse(last, cal)
				}
			}
			out[row] = value
			if err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

// readPlainDates reports whether the rows of x are all empty or plain ISO dates in UTC, and
// puts their times in out. A column of those need not be tried as numbers.
func (c *compiler) readPlainDates(out []decimal.Num, x *term, rows []int32) (ok bool) {
	if !c.readsPlain() {
		return false
	}
	for ; ; rows = rows[1:] {
		n := timestamp.ParsePlain(out, x.Text, rows)
		if rows, ok = rows[n:], ok || n > 0; len(rows) == 0 {
			return ok
		}
		row, text := rows[0], x.Text[rows[0]]
		if out[row] = (decimal.Num{}); text == "" {
			continue
		}
		if !timestamp.MayBePlain(text) || !timestamp.IsPlainDate(text[:len(time.DateOnly)]) {
			return false
		}
		if out[row], ok = timestamp.ParseYearFirst(text, nil); !ok {
			return false
		}
	}
}
