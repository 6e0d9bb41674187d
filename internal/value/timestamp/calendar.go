package timestamp

import (
	"fmt"
	"regexp"
	"time"
	_ "time/tzdata" // a static binary cannot count on the machine's table

	"mrx/internal/base/hint"
	"mrx/internal/value/decimal"
)

// Calendar supplies what a written time leaves out. The zero Calendar refuses
// times without a year, and takes those without a zone for UTC.
type Calendar struct {
	Year int
	// Start is the day of Year on which the log starts, if that is known. An
	// earlier day then belongs to the year after.
	Start Day
	Zone  *time.Location // nil for UTC
}

// LoadZone returns the zone of an IANA name, or nil for UTC and for no name.
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local { // which would differ from peer to peer
		return nil, fmt.Errorf("%s is not the name of a zone, such as Europe/Paris or America/New_York", hint.Value(name))
	}
	if zone == time.UTC {
		return nil, nil
	}
	return zone, nil
}

// Day is a day of a leap year, from 1. Zero stands for none.
type Day int

// disorder is the number of days by which a log's lines may be out of order.
const disorder = 7

const halfYear = 183

func (c *civil) dayOfYear() Day {
	const leapYear = 2000
	return Day(daysSince1970(leapYear, c.month, c.day) - daysSince1970(leapYear, 1, 0))
}

// Loosely is the Start for times that may be from another log as well: only
// those over half a year before it are sure to be in the next.
func (d Day) Loosely() Day { return max(0, d-halfYear+disorder) }

// yearOf returns the year of a day in the calendar's log.
func (cal Calendar) yearOf(day Day) int {
	switch {
	case cal.Year == 0 || cal.Start == 0:
		return cal.Year
	case day < cal.Start-disorder:
		return cal.Year + 1
	}
	return cal.Year
}

var yearlessStamp = regexp.MustCompile(`(?m)^[^\n]*?\b([A-Z][a-z]{2} +\d\d?) \d\d:\d\d`)

// LogStart returns the day of the first stamp like "Dec 31 23:59" in the head of
// an input. It returns 0 unless the stamps run forward in time, as a log's do.
func LogStart(head []byte) (start Day) {
	const enough = 100
	var last Day
	for _, match := range yearlessStamp.FindAllSubmatch(head, enough) {
		var c civil
		if !c.readSpelled(string(match[1])) {
			continue
		}
		day := c.dayOfYear()
		if start == 0 {
			start = day
		} else if day < start-disorder {
			day += 366
		}
		if last > 0 && (day < last-1 || day > 366 && last <= 366 && day-last > halfYear) {
			return 0
		}
		last = day
	}
	return start
}

// Offset returns the seconds by which a zone's clocks are ahead of UTC at t, which must be InRange.
func Offset(t decimal.Num, zone *time.Location) int64 {
	instant, _ := t.Floor().Int64()
	return offsetAt(instant, zone)
}

// FromWallClock returns the instant at which a zone's clocks show wall, both as
// seconds since 1970. As in RFC 5545, a reading that occurs twice is the earlier
// instant, and one that the clocks skip is read with the offset from before.
func FromWallClock(wall int64, zone *time.Location) int64 {
	offset, _ := offsetOfWall(wall, zone)
	return wall - offset
}

func offsetOfWall(wall int64, zone *time.Location) (offset int64, skipped bool) {
	before, after := offsetAt(wall-secondsPerDay, zone), offsetAt(wall+secondsPerDay, zone)
	switch {
	case before == after || offsetAt(wall-before, zone) == before:
		return before, false
	case offsetAt(wall-after, zone) == after:
		return after, false
	}
	return before, true
}

func offsetAt(instant int64, zone *time.Location) int64 {
	_, offset := time.Unix(instant, 0).In(zone).Zone()
	return int64(offset)
}
