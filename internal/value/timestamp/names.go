package timestamp

import (
	"slices"

	"mrx/internal/base/word"
)

var (
	monthNames   = [...]string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdayNames = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// nameStarts has the number of each name among Names, from 1, by the low five bits of its first three letters.
var nameStarts [32][32][32]uint8

func init() {
	for i, name := range Names() {
		nameStarts[name[0]%32][name[1]%32][name[2]%32] = uint8(i + 1)
	}
}

// NameStarting finds the month or weekday, from 1, that starts as s does.
func NameStarting(s string) (month, weekday int) {
	if len(s) < 3 || !word.IsLetter(s[0]) || !word.IsLetter(s[1]) || !word.IsLetter(s[2]) {
		return 0, 0
	}
	n := int(nameStarts[s[0]%32][s[1]%32][s[2]%32])
	if n > len(monthNames) {
		return 0, n - len(monthNames)
	}
	return n, 0
}

// name takes a name in full or cut to three or four letters.
func (in *scanner) name(full string) bool {
	return in.acceptWord(full[:3], full[:min(4, len(full))], full)
}

func (in *scanner) month() int {
	month, _ := NameStarting(in.rest)
	in.require(month > 0 && in.name(monthNames[month-1]))
	return month
}

func (in *scanner) weekday() bool {
	_, weekday := NameStarting(in.rest)
	return weekday > 0 && in.name(weekdayNames[weekday-1])
}

// Names lists the months and weekdays. A date that starts with a letter starts
// with the first three of one of them.
func Names() []string { return slices.Concat(monthNames[:], weekdayNames[:]) }
