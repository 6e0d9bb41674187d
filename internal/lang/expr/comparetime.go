package expr

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// quotedTime is a string constant that spells a date, or a time of day.
type quotedTime struct {
	text    string
	seconds decimal.Num
	clock   bool // seconds count from midnight
}

// quotedTime reads a string that text is compared with. For == and !=, one that
// is not a whole date with one meaning, such as "2024-03" or "May 5", is just text.
func (c *compiler) quotedTime(n *Node, r relation) (quotedTime, bool) {
	text := n.Value
	if seconds, ok := timestamp.ParseClock(text); ok {
		return quotedTime{text, seconds, true}, true
	}
	if len(text) == len("2024-03-01T14") && timestamp.StartsWithYear(text) {
		text += ":00"
	}
	seconds, ok := timestamp.ParseDate(text, c.Calendar)
	switch {
	case !r.orders():
		ok = ok && len(text) > len("Mar 2024")
	case !ok && timestamp.Doubtful(text):
		_, err := timestamp.Parse(text, c.Calendar)
		reject(n, "%w", err)
	}
	return quotedTime{n.Value, seconds, false}, ok
}

// isPeriod reports whether a quoted string is a month or a year, such as "2024-03" or "2024".
func isPeriod(text string) bool {
	if !strings.HasPrefix(text, "19") && !strings.HasPrefix(text, "20") {
		return false
	}
	_, asMonth := time.Parse("2006-01", text)
	_, asYear := time.Parse("2006", text)
	return asMonth == nil || asYear == nil
}

// outsidePeriods is the text x where it is tested for equality with quoted strings. A date
// that lies in a month or year among them is a fault: it equals none, but was surely meant to match.
func (c *compiler) outsidePeriods(x *term, quoted ...string) *term {
	periods := slices.DeleteFunc(slices.Clone(quoted), func(text string) bool { return !isPeriod(text) })
	if len(periods) == 0 || x.Type == column.Bytes || x.Type == column.Natural {
		return x
	}
	t := c.derive(x.Type, &x)
	t.mark = x.mark
	t.run = func(s *selection) {
		t.share(&x.Vector)
		for _, row := range s.rows {
			if text := x.Text[row]; len(text) > len("2024-03") {
				if err := checkOutside(text, periods, c.calendar(t.frame)); err != nil {
					t.frame.fault(row, err)
				}
			}
		}
	}
	return t
}

func checkOutside(text string, periods []string, cal timestamp.Calendar) error {
	seconds, isDate := timestamp.ParseDate(text, cal)
	if !isDate {
		return nil
	}
	iso := string(timestamp.Append(nil, seconds, cal.Zone))
	for _, period := range periods {
		if !strings.HasPrefix(iso, period) {
			continue
		}
		format := "%Y-%m"
		if len(period) == len("2024") {
			format = "%Y"
		}
		return fmt.Errorf("%s lies in %q, but is not equal to it; compare strftime(x, %q), or text(x) for the bytes", hint.Value(text), period, format)
	}
	return nil
}

// timesLike is the text x as times of the kind that limit is. Other text is
// missing, and a fault unless it plainly differs from every time and that is all
// that the relation asks.
func (c *compiler) timesLike(x *term, limit quotedTime, r relation) *term {
	t := c.derive(column.Number, &x)
	t.run = func(s *selection) {
		out, reader := t.nums(), timeReader{limit: limit, relation: r, calendar: c.calendar(t.frame)}
		for _, row := range s.rows {
			out[row] = reader.read(x, row)
		}
	}
	return t
}

// timeReader reads the times that are compared with a quoted one.
type timeReader struct {
	limit    quotedTime
	relation relation
	calendar timestamp.Calendar

	// Neighbouring lines of a log often have the same time.
	last  string
	value decimal.Num
	err   error
}

func (r *timeReader) read(x *term, row int32) decimal.Num {
	if text := x.Text[row]; text != r.last {
		r.last, r.value, r.err = text, decimal.Num{}, nil
		if !x.missing(row) {
			r.value, r.err = r.parse(text)
		}
	}
	if r.err != nil {
		x.frame.fault(row, r.err)
	}
	return r.value
}

func (r *timeReader) parse(text string) (value decimal.Num, err error) {
	var ok bool
	if r.limit.clock {
		value, ok = timestamp.ParseClock(text)
	} else if value, ok = timestamp.ParseDate(text, r.calendar); !ok && strings.HasPrefix(text, "0000-00-00") {
		return decimal.Infinity(true), nil // MySQL's date before all others
	}
	if ok {
		return value, nil
	}
	_, status := decimal.Parse(text, decimal.Point)
	switch mayBeDate := status == decimal.OK || timestamp.LooksLikeDate(text); {
	case !r.relation.orders() && (r.limit.clock || !mayBeDate):
		return value, nil
	case r.limit.clock || !mayBeDate:
		return value, fmt.Errorf("%s is not a time like %s; read it with time(x, FORMAT), or compare its bytes with text(x)", hint.Value(text), hint.Value(r.limit.text))
	}
	if value, err = timestamp.Parse(text, r.calendar); err != nil && !r.relation.orders() && !timestamp.Doubtful(text) {
		return value, nil
	}
	return value, err
}

// compareWithTime compares text with a quoted time. What is no time is not equal to it.
func (c *compiler) compareWithTime(r relation, a *term, limit quotedTime) *term {
	t := c.derive(truth, &a)
	byRank := timestamp.IsPlainDate(limit.text) && c.Missing == nil
	t.run = func(s *selection) {
		out, reader := t.truths(), timeReader{limit: limit, relation: r, calendar: c.calendar(t.frame)}
		for rows := s.rows; ; rows = rows[1:] {
			if byRank {
				rows = rows[comparePlainDates(out, a.Text, rows, r, timestamp.PlainDateRank(limit.text)):]
			}
			if len(rows) == 0 {
				return
			}
			if value := reader.read(a, rows[0]); value.Missing() {
				out[rows[0]] = r == less|greater
			} else {
				out[rows[0]] = r.admits(decimal.Cmp(value, limit.seconds))
			}
		}
	}
	return t
}

// comparePlainDates judges rows until one is no plain date, and returns how many.
func comparePlainDates(out []bool, in []string, rows []int32, r relation, limit uint64) int {
	for i, row := range rows {
		if !timestamp.IsPlainDate(in[row]) {
			return i
		}
		rank := timestamp.PlainDateRank(in[row])
		out[row] = r.admits(oneIf(rank > limit) - oneIf(rank < limit))
	}
	return len(rows)
}

// compareTimes compares two texts that are both dates, or both times of day.
func compareTimes(a, b string, cal timestamp.Calendar) (order int, ok bool) {
	if x, ok := timestamp.ParseDate(a, cal); ok {
		y, ok := timestamp.ParseDate(b, cal)
		return decimal.Cmp(x, y), ok
	}
	x, xOK := timestamp.ParseClock(a)
	y, yOK := timestamp.ParseClock(b)
	return decimal.Cmp(x, y), xOK && yOK
}
