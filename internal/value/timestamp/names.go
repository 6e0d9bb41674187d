package timestamp

import "slices"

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

// Names lists the months and weekdays. A date that starts with a letter starts
// with the first three of one of them.
func Names() []string { return slices.Concat(monthNames[:], weekdayNames[:]) }
