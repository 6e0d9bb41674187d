package expr

import (
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"mrx/internal/base/hint"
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
		return c.once("#time", []*term{x}, func() *term { return c.readTimes(x, timestamp.Parse) })
	}
	return c.readTimes(x, format.Parse)
}

func (c *compiler) readTimes(x *term, parse func(s string, cal timestamp.Calendar) (decimal.Num, error)) *term {
	cal := c.Calendar
	read := func(s string) (decimal.Num, error) {
		if decimal.IsMissing(s) {
			return decimal.Num{}, nil
		}
		return parse(s, cal)
	}
	if x.isString() {
		value, err := read(x.node.Value)
		if err != nil {
			reject(x.node, "%w", err)
		}
		return c.computed(x.node, column.Time, value)
	}
	x = c.spelled(x)
	t := c.derive(column.Time, &x)
	t.run = func(s *selection) {
		out, in := t.nums(), x.Text
		// Neighbouring lines of a log often have the same time.
		var last string
		var value decimal.Num
		var err error
		for _, row := range s.rows {
			if in[row] != last {
				last = in[row]
				value, err = read(last)
			}
			if out[row] = value; err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

func buildStrftime(c *compiler, k call) *term {
	x, format := c.shifted(c.time(k.args[0], nil)), k.quoted(1, "a time format")
	t := c.derive(column.Text, &x)
	t.mark = decimal.Point
	t.run = func(s *selection) {
		out, tags, f := t.texts(), t.tags(), t.frame
		var last decimal.Num
		var text string
		for _, row := range s.rows {
			if x.Num[row].Missing() {
				out[row], tags[row] = "", column.Absent
				continue
			}
			if x.Num[row] != last {
				last = x.Num[row]
				text = f.keep(timefmt.AppendFormat(f.arena.Tail(64), timestamp.Time(last), format))
			}
			out[row], tags[row] = text, column.String
		}
	}
	return t
}

const (
	day         = 24 * 60 * 60
	firstMonday = 4 * day
)

func buildBucket(c *compiler, k call) *term {
	x, width := k.args[0], k.args[1]
	if width.constant && width.Type == column.Number {
		if width.node.Number.Sign() <= 0 {
			reject(k.Args[1], "a bucket's width must be more than zero")
		}
		if x.Type == column.Time {
			return c.mapNumber(x, column.Time, floorTo(width.node.Number, 0))
		}
		return c.mapNumber(c.number(x), column.Number, floorTo(width.node.Number, 0))
	}
	text := k.quoted(1, "a bucket's width, unless it is a number,")
	floor := timeFloor(text)
	if floor == nil {
		reject(k.Args[1], `%s is not a width such as "15m" or "1h"; the units are ms, s, m, h, d, w, mo and y`, hint.Value(text))
	}
	return c.mapNumber(c.time(x, nil), column.Time, floor)
}

// timeFloor returns what rounds a time down to a width such as "15m", or nil.
func timeFloor(width string) func(decimal.Num) decimal.Num {
	digits := numberLen(width)
	count, status := decimal.Int(1), decimal.OK
	if digits > 0 {
		count, status = decimal.Parse(width[:digits], decimal.Point)
	}
	if status != decimal.OK || count.Sign() <= 0 {
		return nil
	}
	times := func(n int64) decimal.Num { return decimal.Mul(count, decimal.Int(n)) }
	switch strings.TrimSpace(width[digits:]) {
	case "ms":
		return floorTo(decimal.Mul(count, decimal.New(1, 3)), 0)
	case "s":
		return floorTo(count, 0)
	case "m", "min":
		return floorTo(times(60), 0)
	case "h":
		return floorTo(times(60*60), 0)
	case "d":
		return floorTo(times(day), 0)
	case "w":
		return floorTo(times(7*day), firstMonday)
	case "mo":
		return floorToMonths(count)
	case "y":
		return floorToMonths(times(12))
	}
	return nil
}

// floorTo rounds down to origin plus a multiple of width.
func floorTo(width decimal.Num, origin int64) func(decimal.Num) decimal.Num {
	const safe = 1 << 61
	step, whole := width.Int64()
	whole = whole && step < safe
	return func(n decimal.Num) decimal.Num {
		if whole {
			if x, ok := n.Floor().Int64(); ok && -safe < x && x < safe {
				past := (x - origin) % step
				return decimal.Int(x - past - step&(past>>63))
			}
		}
		start := decimal.Int(origin)
		return decimal.Add(start, decimal.Mul(decimal.Quo(decimal.Sub(n, start), width).Floor(), width))
	}
}

func floorToMonths(count decimal.Num) func(decimal.Num) decimal.Num {
	months, ok := count.Int64()
	if !ok {
		return nil
	}
	return func(n decimal.Num) decimal.Num {
		if !timestamp.InRange(n) {
			return n
		}
		year, month, _ := timestamp.Time(n).Date()
		first := int64(year*12+int(month)-1) / months * months
		return decimal.Int(time.Date(int(first/12), time.Month(first%12+1), 1, 0, 0, 0, 0, time.UTC).Unix())
	}
}
