package linetime

import (
	"time"

	"mrx/internal/value/timestamp"
)

// Calendar supplies what the stamps of one log leave out.
type Calendar struct {
	Zone *time.Location // nil for UTC
	// Written is when the log was last written to.
	Written Time
	// Year is that in which the log starts. If it is 0, a stamp has the latest year that Written allows.
	Year int
}

// ceiling allows for a writer whose zone is not the one that is assumed.
func (c Calendar) ceiling() Time { return min(c.Written, Latest-Day) + Day }

// Date is a day of a log whose stamps have no year. The zero Date is none.
type Date struct {
	Year int
	Day  int // of a leap year, from 1
}

// leapYear has every day.
const leapYear = 2000

// DateOf returns the Date of a time.
func DateOf(t time.Time) Date {
	return Date{t.Year(), time.Date(leapYear, t.Month(), t.Day(), 0, 0, 0, 0, time.UTC).YearDay()}
}

// Next returns the date of a stamp on day that follows one of d, in a log that starts in firstYear.
func (d Date) Next(day, firstYear int) Date {
	// Lines may be out of order by disorder days, and by overlap across New Year.
	const disorder, overlap = 45, 2
	switch {
	case d.Year == 0:
		return Date{firstYear, day}
	case day < d.Day-disorder:
		return Date{d.Year + 1, day}
	case day-d.Day >= 366-overlap && d.Year > firstYear:
		return Date{d.Year - 1, day}
	}
	return Date{d.Year, day}
}

// latest returns the latest time on a day of the year that is not past the
// ceiling. in gives that time in a year, if the year has it.
func (c Calendar) latest(day int, in func(year int) Time) Time {
	const leapGap = 8
	ceiling := c.ceiling()
	last := DateOf((ceiling + min(Day, Latest-ceiling)).UTC()) // in the zone that is furthest ahead
	if day > last.Day {
		last.Year--
	}
	for year := last.Year; year >= last.Year-leapGap; year-- {
		if t := in(year); t.Known() && t <= ceiling {
			return t
		}
	}
	return Unreadable
}

// NoYear is a leap year of no log. Reading a time in it shows whether the time has a year of its own.
const NoYear = 1680

// GiveYear moves a time that was read in NoYear to the latest year that the
// calendar allows. It returns any other as it is.
func (c Calendar) GiveYear(t Time) (_ Time, moved bool) {
	const afterNoYear = (NoYear + 2 - 1970) * 365 * Day
	if !t.Known() || t > afterNoYear || c.Year != 0 {
		return t, false
	}
	wall := t.UTC()
	if c.Zone != nil {
		wall = wall.In(c.Zone)
	}
	return c.latest(DateOf(wall).Day, func(year int) Time {
		same := time.Date(year, wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, time.UTC)
		seconds := same.Unix()
		if same.Day() != wall.Day() {
			return Unreadable
		} else if c.Zone != nil {
			seconds = timestamp.FromWallClock(seconds, c.Zone)
		}
		return Time(seconds*1e9) + Time(wall.Nanosecond())
	}), true
}
