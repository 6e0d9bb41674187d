package expr

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// extreme is x in the form that AsExtreme describes.
func (c *compiler) extreme(x *term) *term {
	switch x.Type {
	case truth:
		return c.number(x)
	case column.Bytes, column.Natural, column.Number, column.Time:
		return x
	}
	return c.once("#extreme", []*term{x}, func() *term { return c.numbersOrDates(x, notAnExtreme) })
}

// IsDate reports whether a value in the form of AsExtreme is a date.
func IsDate(v *column.Vector, row int) bool {
	return v.Type == column.Mixed && len(v.Tags) > 0 && v.Tags[row] == column.String
}

// rank is x in the form that AsRank describes.
func (c *compiler) rank(x *term) *term {
	switch x.Type {
	case column.Bytes, column.Natural:
		reject(x.node, "a number or a time is wanted here, not text; time(x, FORMAT) reads a date in any spelling")
	case truth:
		x = c.number(x)
	}
	if x.textual() {
		x = c.numbersOrDates(x, timeOfDay)
	}
	t := c.derive(column.Number, &x)
	t.forgets = x.forgets
	t.run = func(*selection) { t.Num = x.Num }
	return t
}

// numbersOrDates is the text x in the form of AsExtreme. other reads, or
// refuses, a value that is no number, infinity or ISO date.
func (c *compiler) numbersOrDates(x *term, other func(text string) (decimal.Num, error)) *term {
	numbers := c.parsed(x)
	t := c.derive(column.Mixed, &numbers, &x)
	t.needs, t.forgets = []*term{x}, true
	var withDates []decimal.Num
	t.run = func(s *selection) {
		withDates = column.Resize(withDates, t.frame.len())
		if c.readPlainDates(withDates, x, s.rows) {
			t.Text, t.Num = x.Text, withDates
			clear(t.tags())
			return
		}
		numbers.eval(s)
		t.Text, t.Num, t.Tags = x.Text, numbers.Num, t.Tags[:0]
		if numbers.unread {
			withDates = append(withDates[:0], numbers.Num...)
			t.Num = withDates
			t.readDates(x, s, c.Calendar.Zone, other)
		}
	}
	return t
}

// timeOfDay reads the last kind of value that has a rank.
func timeOfDay(text string) (decimal.Num, error) {
	if clock, ok := timestamp.ParseClock(text); ok {
		return clock, nil
	}
	if !strings.ContainsAny(text, "0123456789") {
		return decimal.Num{}, fmt.Errorf("%s is neither a number nor a time; if it stands for no value, name it in --missing", hint.Value(text))
	}
	return decimal.Num{}, fmt.Errorf(`%s is neither a number nor an ISO date; read other dates with time(x), `+
		`with a format such as time(x, "%%m/%%d/%%Y") if need be`, hint.Value(text))
}

// readDates gives numbersOrDates the values of x that are no numbers, and tags if there is a date among them.
func (t *term) readDates(x *term, s *selection, zone *time.Location, other func(text string) (decimal.Num, error)) {
	tags, found := t.tags(), false
	for _, row := range s.rows {
		tags[row] = column.Literal
		if !t.Num[row].Missing() || x.missing(row) {
			continue
		}
		var err error
		if date, ok := timestamp.ParseYearFirst(x.Text[row], zone); ok {
			t.Num[row], tags[row], found = date, column.String, true
		} else if infinity := decimal.ParseInfinity(x.Text[row]); !infinity.Missing() {
			t.Num[row] = infinity
		} else if t.Num[row], err = other(x.Text[row]); err != nil {
			t.frame.fault(row, cmp.Or(x.almostNumber(row), err))
		}
	}
	if !found {
		t.Tags = t.Tags[:0]
	}
}

// almostNumber explains a value that would be a number but for its unit, size or decimal mark. It is nil for any other.
func (t *term) almostNumber(row int32) error {
	text := t.Text[row]
	if _, status := t.parse(row); status != decimal.NotNumber || decimal.Unit(text) != "" || decimal.IsQuantity(text) {
		return decimal.Explain(text, status)
	}
	return nil
}

func notAnExtreme(text string) (decimal.Num, error) {
	if !strings.ContainsAny(text, "0123456789") {
		return decimal.Num{}, fmt.Errorf("%s is neither a number nor an ISO date; if it stands for no value, name it in --missing; "+
			"in a column of words, use text(x) to compare bytes", hint.Value(text))
	}
	return decimal.Num{}, fmt.Errorf("%s is neither a number nor an ISO date; use text(x) to compare bytes, or time(x) for other dates", hint.Value(text))
}
