package timestamp

import (
	"fmt"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/value/decimal"
)

const secondsPerDay = 86400

// doubt is why a well-formed spelling does not name one time.
type doubt uint8

const (
	noDoubt doubt = iota
	dayOrMonth
	shortYear
	unknownZone
)

// civil is a time as it was written, not yet checked against the calendar.
type civil struct {
	year, month, day     int
	hour, minute, second int
	fraction, scale      int  // of a second: fraction / 10^scale
	offset               int  // seconds east of UTC
	zoned                bool // the offset was written
	yearless             bool
	sortable             bool // the year comes first, and the month and day are padded
	doubt                doubt
	separator            byte // between the parts of a dayOrMonth date
	yearDigits           int  // of a dayOrMonth date
}

// resolve gives the time that s spelled, or says why it is none.
func (c *civil) resolve(s string, cal Calendar) (decimal.Num, error) {
	if c.yearless {
		c.year = cal.yearOf(c.dayOfYear())
	}
	var problem string
	switch {
	case c.doubt == dayOrMonth:
		y := 'Y'
		if c.yearDigits == 2 {
			y = 'y'
		}
		problem = fmt.Sprintf(`may have its month or its day first; say which with time(x, "%%m%[1]c%%d%[1]c%%%[2]c") or time(x, "%%d%[1]c%%m%[1]c%%%[2]c")`, c.separator, y)
	case c.doubt == shortYear:
		problem = `has a year of two digits; give its format, as in time(x, "%d-%b-%y")`
	case c.doubt == unknownZone:
		problem = `names a zone that has no single meaning; put its offset in its place, as in time(replace(x, "CST", "-0600"))`
	case c.yearless && cal.Year == 0:
		problem = "has no year; give one with --year"
	case !c.exists():
		problem = "is a date or time that does not exist"
	default:
		return c.seconds(cal.Zone), nil
	}
	return decimal.Num{}, fmt.Errorf("%s %s", hint.Value(s), problem)
}

func (c *civil) exists() bool {
	endOfDay := c.hour == 24 && c.minute == 0 && c.second == 0 && c.fraction == 0
	return 1 <= c.month && c.month <= 12 && 1 <= c.day && c.day <= daysIn(c.year, c.month) &&
		(c.hour < 24 || endOfDay) && c.minute < 60 && c.second <= 60
}

func daysIn(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// setDayOfYear leaves a date that does not exist if the year has no such day.
func (c *civil) setDayOfYear(day int) {
	for c.month = 1; c.month < 12 && day > daysIn(c.year, c.month); c.month++ {
		day -= daysIn(c.year, c.month)
	}
	c.day = day
}

// daysSince1970 counts in years that start in March, so that a leap day comes
// last, and 400 years on, so that nothing is negative.
func daysSince1970(year, month, day int) int {
	const daysTo1970 = 719468 + 146097
	months := uint32((year+400)*12 + month - 3)
	y := months / 12
	m, centuries := months-12*y, y/100
	return int(y*365+y/4-centuries+centuries/4+(979*m+15)/32) + day - 1 - daysTo1970
}

// seconds places a time without an offset of its own in zone, which is nil for UTC.
func (c *civil) seconds(zone *time.Location) decimal.Num {
	whole := daysSince1970(c.year, c.month, c.day)*secondsPerDay + c.hour*3600 + c.minute*60 + c.second - c.offset
	if zone != nil && !c.zoned {
		whole = int(FromWallClock(int64(whole), zone))
	}
	if c.fraction == 0 {
		return decimal.Int(int64(whole))
	}
	return decimal.Add(decimal.Int(int64(whole)), decimal.New(int64(c.fraction), c.scale))
}
