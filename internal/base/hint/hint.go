// Package hint words the parts of a message that come from users' data.
package hint

import (
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestShown = 60

// Value quotes data for a message: cut short, and with control characters
// escaped. The result does not refer to the memory of s.
func Value(s string) string {
	if len(s) > longestShown {
		return strconv.Quote(strings.ToValidUTF8(s[:longestShown], "")) + "..."
	}
	return strconv.Quote(s)
}

// Nearest returns the name most like the one given, or "" if there are no names.
func Nearest(given string, names []string) string {
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), longestShown)]) }
	nearest, least := "", longestShown+1
	for _, name := range names {
		if distance := levenshtein.ComputeDistance(fold(given), fold(name)); distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

// DidYouMean offers the nearest name as the end of a message.
func DidYouMean(given string, names []string) string {
	if nearest := Nearest(given, names); nearest != "" {
		return "; did you mean " + Value(nearest) + "?"
	}
	return ""
}
