package timestamp

import "strings"

// scanner reads the parts of a time. Once it has failed, what it returns means
// nothing, so that a reader need only ask at the end.
type scanner struct {
	rest   string
	failed bool
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func (in *scanner) done() bool { return !in.failed && in.rest == "" }

func (in *scanner) require(ok bool) { in.failed = in.failed || !ok }

func (in *scanner) peek() byte {
	if in.rest == "" {
		return 0
	}
	return in.rest[0]
}

func (in *scanner) accept(c byte) bool {
	if in.rest == "" || in.rest[0] != c {
		return false
	}
	in.rest = in.rest[1:]
	return true
}

// acceptOneOf returns the byte that it took, or 0.
func (in *scanner) acceptOneOf(set string) byte {
	for i := range len(set) {
		if in.accept(set[i]) {
			return set[i]
		}
	}
	return 0
}

// acceptWord takes the next run of letters if it is one of the words, in any case.
func (in *scanner) acceptWord(words ...string) bool {
	next := in.letters()
	for _, w := range words {
		if len(next) == len(w) && strings.EqualFold(next, w) {
			in.rest = in.rest[len(w):]
			return true
		}
	}
	return false
}

func (in *scanner) blanks() {
	for in.accept(' ') || in.accept('\t') {
	}
}

// letters returns the run of letters ahead, without taking it.
func (in *scanner) letters() string {
	n := 0
	for n < len(in.rest) && isLetter(in.rest[n]) {
		n++
	}
	return in.rest[:n]
}

// digitsAhead is the length of the run of digits ahead.
func (in *scanner) digitsAhead() int {
	n := 0
	for n < len(in.rest) && isDigit(in.rest[n]) {
		n++
	}
	return n
}

func (in *scanner) number(fewest, most int) int {
	value, n := 0, 0
	for ; n < most && n < len(in.rest) && isDigit(in.rest[n]); n++ {
		value = value*10 + int(in.rest[n]-'0')
	}
	in.require(n >= fewest)
	in.rest = in.rest[n:]
	return value
}

var (
	monthNames   = [...]string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdayNames = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// nameStarting finds the month or weekday, from 1, that starts as s does.
func nameStarting(s string) (month, weekday int) {
	if len(s) < 3 {
		return 0, 0
	}
	switch lower := [3]byte{s[0] | 0x20, s[1] | 0x20, s[2] | 0x20}; string(lower[:]) {
	case "jan":
		return 1, 0
	case "feb":
		return 2, 0
	case "mar":
		return 3, 0
	case "apr":
		return 4, 0
	case "may":
		return 5, 0
	case "jun":
		return 6, 0
	case "jul":
		return 7, 0
	case "aug":
		return 8, 0
	case "sep":
		return 9, 0
	case "oct":
		return 10, 0
	case "nov":
		return 11, 0
	case "dec":
		return 12, 0
	case "mon":
		return 0, 1
	case "tue":
		return 0, 2
	case "wed":
		return 0, 3
	case "thu":
		return 0, 4
	case "fri":
		return 0, 5
	case "sat":
		return 0, 6
	case "sun":
		return 0, 7
	}
	return 0, 0
}

// name takes a name in full or cut to three or four letters.
func (in *scanner) name(full string) bool {
	return in.acceptWord(full[:3], full[:min(4, len(full))], full)
}

func (in *scanner) month() int {
	month, _ := nameStarting(in.rest)
	in.require(month > 0 && in.name(monthNames[month-1]))
	return month
}

func (in *scanner) weekday() bool {
	_, weekday := nameStarting(in.rest)
	return weekday > 0 && in.name(weekdayNames[weekday-1])
}

// clock reads 9:05, 09:05:07.25 or 9:05 pm.
func (in *scanner) clock(c *civil) {
	c.hour = in.number(1, 2)
	in.require(in.accept(':'))
	c.minute = in.number(2, 2)
	if in.accept(':') {
		c.second = in.number(2, 2)
		if len(in.rest) > 1 && isDigit(in.rest[1]) && in.acceptOneOf(".,") != 0 {
			in.fraction(c)
		}
	}
	if len(in.rest) >= len("pm") {
		ahead := *in
		ahead.blanks()
		if found, pm := ahead.halfOfDay(); found {
			*in = ahead
			in.require(c.setHalfOfDay(pm))
		}
	}
}

func (in *scanner) fraction(c *civil) {
	c.scale = in.digitsAhead()
	c.fraction = in.number(1, 18)
}

func (in *scanner) halfOfDay() (found, pm bool) {
	pm = in.acceptWord("pm")
	return pm || in.acceptWord("am"), pm
}

func (c *civil) setHalfOfDay(pm bool) (ok bool) {
	ok = c.hour <= 12
	if c.hour %= 12; pm {
		c.hour += 12
	}
	return ok
}

// zone reads whatever there is of Z, +01:00, CET, GMT+0100 or +0100 CET.
func (in *scanner) zone(c *civil) {
	in.blanks()
	if name := in.letters(); name != "" {
		hours, known := zoneHours(name)
		if !known {
			in.require(isZoneName(name))
			c.doubt = unknownZone
		}
		in.rest, c.offset = in.rest[len(name):], hours*3600
		if !known || hours != 0 {
			return
		}
	}
	sign := in.acceptOneOf("+-")
	if sign == 0 {
		return
	}
	hours, minutes := in.number(2, 2), 0
	if in.accept(':') || isDigit(in.peek()) {
		minutes = in.number(2, 2)
	}
	in.require(hours < 24 && minutes < 60)
	if c.offset = hours*3600 + minutes*60; sign == '-' {
		c.offset = -c.offset
	}
	if ahead := *in; ahead.accept(' ') && isZoneName(ahead.letters()) {
		in.rest = ahead.rest[len(ahead.letters()):]
	}
}

func isZoneName(s string) bool {
	return 3 <= len(s) && len(s) <= 5 && (s[len(s)-1] == 'T' || s == "UTC" || s == "MSK") && s == strings.ToUpper(s)
}

// zoneHours knows the abbreviations that have one meaning, which CST, PST, IST
// and BST do not.
func zoneHours(name string) (hours int, known bool) {
	switch name {
	case "Z", "z", "UTC", "utc", "UT", "GMT", "WET":
		return 0, true
	case "CET", "WEST":
		return 1, true
	case "CEST", "EET", "SAST":
		return 2, true
	case "EEST":
		return 3, true
	case "HKT", "SGT", "AWST":
		return 8, true
	case "JST":
		return 9, true
	case "AEST":
		return 10, true
	case "AEDT":
		return 11, true
	case "NZST":
		return 12, true
	case "NZDT":
		return 13, true
	case "EDT":
		return -4, true
	case "EST":
		return -5, true
	case "MDT":
		return -6, true
	case "MST", "PDT":
		return -7, true
	}
	return 0, false
}
