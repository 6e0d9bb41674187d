package timestamp

import (
	"time"

	"mrx/internal/base/word"
)

// pair is the value of two digits, or so far below zero that any sum of pairs is.
func pair(s string, at int) int {
	tens, ones := s[at]-'0', s[at+1]-'0'
	if tens > 9 || ones > 9 {
		return -1 << 20
	}
	return int(tens)*10 + int(ones)
}

// readISO reads 2024-03, 2024-03-01 and 2024-03-01T12:00:00.5+01:00.
func (c *civil) readISO(s string) bool {
	if len(s) < len("2024-03") || s[4] != '-' {
		return false
	}
	*c = civil{year: pair(s, 0)*100 + pair(s, 2), month: pair(s, 5), day: 1, sortable: true}
	if len(s) == len("2024-03") {
		return c.year >= 0 && 1 <= c.month && c.month <= 12
	}
	if len(s) < len("2024-03-01") || s[7] != '-' {
		return false
	}
	c.day = pair(s, 8)
	if c.year|c.month|c.day < 0 {
		return false
	}
	s = s[len("2024-03-01"):]
	if n := len("T12:00:00"); (len(s) == n || len(s) == n+1 && s[n] == 'Z') && (s[0] == 'T' || s[0] == ' ') && s[3] == ':' && s[6] == ':' {
		c.hour, c.minute, c.second, c.zoned = pair(s, 1), pair(s, 4), pair(s, 7), len(s) > n
		return c.hour|c.minute|c.second >= 0
	}
	in := scanner{rest: s}
	in.timeOfDay(c)
	return in.done()
}

// readWebLog reads exactly 01/Mar/2024:12:00:00 +0100.
func (c *civil) readWebLog(s string) bool {
	if len(s) != len("01/Mar/2024:12:00:00 +0100") || s[2] != '/' || s[6] != '/' ||
		s[11] != ':' || s[14] != ':' || s[17] != ':' || s[20] != ' ' || s[21] != '+' && s[21] != '-' {
		return false
	}
	month, _ := NameStarting(s[3:])
	hours, minutes := pair(s, 22), pair(s, 24)
	*c = civil{
		year: pair(s, 7)*100 + pair(s, 9), month: month, day: pair(s, 0),
		hour: pair(s, 12), minute: pair(s, 15), second: pair(s, 18), offset: hours*3600 + minutes*60, zoned: true,
	}
	if s[21] == '-' {
		c.offset = -c.offset
	}
	return month > 0 && c.year|c.day|c.hour|c.minute|c.second|hours|minutes >= 0 && hours < 24 && minutes < 60
}

// readISORare reads 20240301T120000Z, 2024-W09-5 and 2024-061.
func (c *civil) readISORare(s string) bool {
	in := scanner{rest: s}
	*c = civil{year: in.number(4, 4)}
	switch {
	case in.failed:
		return false
	case !in.accept('-'):
		c.month, c.day = in.number(2, 2), in.number(2, 2)
		in.require(in.accept('T'))
		c.hour, c.minute = in.number(2, 2), in.number(2, 2)
		if word.IsDigit(in.peek()) {
			c.second = in.number(2, 2)
			if in.acceptOneOf(".,") != 0 {
				in.fraction(c)
			}
		}
		in.zone(c)
		return in.done()
	case in.accept('W'):
		week, weekday := in.number(2, 2), 1
		if in.accept('-') {
			weekday = in.number(1, 1)
		}
		inFirstWeek := time.Date(c.year, time.January, 4, 0, 0, 0, 0, time.UTC)
		date := inFirstWeek.AddDate(0, 0, (week-1)*7+weekday-1-int(inFirstWeek.Weekday()+6)%7)
		isoYear, isoWeek := date.ISOWeek()
		in.require(isoYear == c.year && isoWeek == week)
		c.year, c.month, c.day = date.Year(), int(date.Month()), date.Day()
	default:
		c.setDayOfYear(in.number(3, 3))
	}
	in.timeOfDay(c)
	return in.done()
}

// readSpelled reads the dates that people and logs write.
func (c *civil) readSpelled(s string) bool {
	*c = civil{}
	if len(s) > 2 && s[0] == '[' && s[len(s)-1] == ']' {
		s = s[1 : len(s)-1]
	}
	in := scanner{rest: s}
	if in.weekday() {
		in.acceptOneOf(",.")
		in.blanks()
	}
	switch in.digitsAhead() {
	case 0:
		in.monthFirst(c)
	case 1, 2:
		in.dayFirst(c)
	case 4:
		in.yearFirst(c)
		c.sortable = c.sortable && word.IsDigit(s[0])
	default:
		return false
	}
	if in.failed {
		return false
	}
	in.timeOfDay(c)
	if c.yearless && in.rest != "" {
		in.blanks()
		c.year, c.yearless = in.number(4, 4), false
	}
	return in.done()
}

// timeOfDay reads the clock and the zone that may follow a date.
func (in *scanner) timeOfDay(c *civil) {
	if in.rest == "" {
		return
	}
	in.require(in.acceptOneOf("T t:,_") != 0)
	in.blanks()
	in.clock(c)
	in.zone(c)
}

// yearFirst reads 2024/03/01, 2024.3.1 and 2024-Mar-01.
func (in *scanner) yearFirst(c *civil) {
	c.year = in.number(4, 4)
	before := len(in.rest)
	separator := in.acceptOneOf("-/. ")
	named := word.IsLetter(in.peek())
	if named {
		c.month = in.month()
	} else {
		c.month = in.number(1, 2)
	}
	in.require(separator != 0 && (named || separator != ' ') && in.accept(separator))
	c.day = in.number(1, 2)
	in.require(1 <= c.month && c.month <= 12 && 1 <= c.day && c.day <= 31)
	c.sortable = !named && before-len(in.rest) == len("/03/01")
}

// dayFirst reads 1 Mar 2024, 01/Mar/2024, 01.03.2024 and, in doubt, 1/7/2011.
func (in *scanner) dayFirst(c *civil) {
	c.day = in.number(1, 2)
	in.acceptWord("st", "nd", "rd", "th")
	separator := in.acceptOneOf("-/. ")
	if in.blanks(); word.IsLetter(in.peek()) {
		c.month = in.month()
		in.require(1 <= c.day && c.day <= 31)
		in.yearAfterName(c)
		return
	}
	c.month = in.number(1, 2)
	in.require(separator != 0 && separator != ' ' && in.accept(separator))
	in.blanks()
	c.separator, c.yearDigits = separator, in.digitsAhead()
	c.year = in.number(2, 4)
	in.require(c.yearDigits == 4 && c.year >= 1000 || c.yearDigits == 2 && separator == '/')
	in.require(min(c.day, c.month) >= 1 && min(c.day, c.month) <= 12 && max(c.day, c.month) <= 31)
	if separator != '.' {
		c.doubt = dayOrMonth
	}
}

// monthFirst reads Mar 1, March 1st, 2024 and Mar 2024.
func (in *scanner) monthFirst(c *civil) {
	c.month = in.month()
	in.accept('.')
	in.require(in.acceptOneOf(" -/") != 0)
	if in.blanks(); in.digitsAhead() == 4 {
		c.year, c.day = in.number(4, 4), 1
		return
	}
	c.day = in.number(1, 2)
	in.require(1 <= c.day && c.day <= 31)
	in.acceptWord("st", "nd", "rd", "th")
	in.yearAfterName(c)
}

// yearAfterName reads the year, if any, after a day and a month's name.
func (in *scanner) yearAfterName(c *civil) {
	ahead := *in
	ahead.acceptOneOf("-/.,")
	ahead.blanks()
	digits := ahead.digitsAhead()
	c.year = ahead.number(0, 4)
	switch {
	case digits == 4:
		*in = ahead
	case digits == 2 && ahead.peek() != ':':
		*in, c.doubt = ahead, shortYear
	default:
		c.yearless = true
	}
}
