package timestamp

import (
	"strings"

	"mrx/internal/base/word"
)

// zone reads whatever there is of Z, +01:00, CET, GMT+0100 or +0100 CET.
func (in *scanner) zone(c *civil) {
	in.blanks()
	if name := in.letters(); name != "" {
		hours, known := zoneHours(name)
		if !known {
			in.require(isZoneName(name))
			c.doubt = unknownZone
		}
		in.rest, c.offset, c.zoned = in.rest[len(name):], hours*3600, true
		if !known || hours != 0 {
			return
		}
	}
	sign := in.acceptOneOf("+-")
	if sign == 0 {
		return
	}
	hours, minutes := in.number(2, 2), 0
	if in.accept(':') || word.IsDigit(in.peek()) {
		minutes = in.number(2, 2)
	}
	in.require(hours < 24 && minutes < 60)
	c.offset, c.zoned = hours*3600+minutes*60, true
	if sign == '-' {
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
