package expr

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// period is a quoted month or year. Beside a date it may mean all that time, or its first instant, or its bytes.
type period struct {
	text       string
	start, end decimal.Num
	byBytes    bool   // which is how text compares with it
	instead    string // a comparison that has one meaning
}

// periods lists those of some quoted strings whose readings may differ in a relation.
func (c *compiler) periods(r relation, quoted ...string) (found []period) {
	for _, text := range quoted {
		start, ok := c.parseDay(text, "2006", "2006-01", "2006/01", "Jan 2006", "January 2006")
		if !ok {
			continue
		}
		_, isTime := c.quotedTime(&Node{Value: text}, r)
		if isTime && (r == less || r == greater|equal) {
			continue
		}
		end, instead := start.AddDate(0, 1, 0), `strftime(x, "%Y-%m") with `+start.Format(`"2006-01"`)
		if len(text) == len("2024") {
			end, instead = start.AddDate(1, 0, 0), `strftime(x, "%Y") with `+start.Format(`"2006"`)
		}
		found = append(found, period{text, decimal.Int(start.Unix()), decimal.Int(end.Unix()), !isTime, instead})
	}
	return found
}

// parseDay reads a day of this century or the last, in any of some layouts.
func (c *compiler) parseDay(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if day, err := time.ParseInLocation(layout, text, cmp.Or(c.Calendar.Zone, time.UTC)); err == nil {
			return day, 1900 <= day.Year() && day.Year() < 2100
		}
	}
	return time.Time{}, false
}

// besidePeriods is x where it is compared with quoted strings. A date is a fault if one of those
// is a period, and the comparison would not give what the whole period does.
func (c *compiler) besidePeriods(x *term, r relation, quoted ...string) *term {
	periods := c.periods(r, quoted...)
	if periods == nil || x.Type != column.Text && x.Type != column.Mixed && x.Type != column.Time {
		return x
	}
	t := c.derive(x.Type, &x)
	t.mark = x.mark
	t.run = func(s *selection) {
		t.share(&x.Vector)
		cal := c.calendar(t.frame)
		for _, row := range s.rows {
			if x.Type != column.Time && len(x.Text[row]) <= len("2024-03") {
				continue
			}
			for i := range periods {
				if p := &periods[i]; p.misleads(x, row, r, cal) {
					text, _ := x.AppendPrinted(nil, int(row), cal.Zone)
					t.frame.fault(row, fmt.Errorf("%s is one date, but %q is a whole period; compare %s, or text(x) for the bytes", hint.Value(string(text)), p.text, p.instead))
				}
			}
		}
	}
	return t
}

func (p *period) misleads(x *term, row int32, r relation, cal timestamp.Calendar) bool {
	if x.Type == column.Time {
		date := x.Num[row]
		return !date.Missing() && r.admits(decimal.Cmp(date, p.start)) != r.admits(p.place(date))
	}
	text := x.Text[row]
	date, isDate := timestamp.ParseDate(text, cal)
	switch {
	case text == p.text:
		return false
	case !isDate:
		return p.byBytes && timestamp.Doubtful(text)
	case p.byBytes:
		return r.admits(strings.Compare(text, p.text)) != r.admits(p.place(date))
	}
	return r.admits(decimal.Cmp(date, p.start)) != r.admits(p.place(date))
}

// place is -1, 0 or 1 for a date before, in or after the period.
func (p *period) place(date decimal.Num) int {
	return word.OneIf(decimal.Cmp(date, p.end) >= 0) - word.OneIf(decimal.Cmp(date, p.start) < 0)
}

// checkSeconds rejects a number beside a time that cannot be meant as seconds since 1970.
func (c *compiler) checkSeconds(n *Node) {
	const year10000 = 253402300800
	if whole, ok := n.Number.Int64(); ok && whole > year10000 {
		reject(n, "beside a time, a number is seconds since 1970; time(%d) reads a finer unit", whole)
	}
	if day, ok := c.parseDay(n.Number.String(), "2006", "200601", "20060102"); ok {
		reject(n, "beside a time, a number is seconds since 1970; a date goes in quotes, as in %q", day.Format(time.DateOnly))
	}
}
