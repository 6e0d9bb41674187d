package format

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
)

// FindName returns the index of name in names: the exact match, or else the
// match that ignores case and outer spaces. It fails if there is none, or more
// than one.
func FindName(names []string, name string) (index int, err error) {
	fits := func(s string) bool { return s == name }
	if !slices.Contains(names, name) {
		fits = func(s string) bool { return isSameName(s, name) }
	}
	first := slices.IndexFunc(names, fits)
	if first < 0 {
		return -1, fmt.Errorf("no column is named %s%s", hint.Value(name), offerName(name, names))
	}
	if gap := slices.IndexFunc(names[first+1:], fits); gap >= 0 {
		return -1, fmt.Errorf("more than one column is named %s; use field(%d) or field(%d)", hint.Value(name), first+1, first+gap+2)
	}
	return first, nil
}

func isSameName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// hasName reports whether FindName has at least one match.
func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(s string) bool { return isSameName(s, name) })
}

// offerName ends a message with a name that is near the one given, or else with the first few.
func offerName(given string, names []string) string {
	const few = 12
	if strings.ContainsFunc(given, func(r rune) bool { return r >= utf8.RuneSelf }) && slices.ContainsFunc(names, func(s string) bool { return !utf8.ValidString(s) }) {
		return "; the names are not UTF-8, so give their --encoding, such as windows-1252"
	}
	if offer := hint.DidYouMean(given, names); offer != "" || len(names) == 0 {
		return offer
	}
	var shown []string
	for _, name := range names[:min(len(names), few)] {
		shown = append(shown, hint.Value(name))
	}
	if len(names) > few {
		shown = append(shown, "...")
	}
	return "; the columns are " + strings.Join(shown, ", ")
}

// uniqueNames returns the index of each name that occurs once.
func uniqueNames(names []string) map[string]int {
	unique := make(map[string]int, len(names))
	for i, name := range names {
		unique[name] = i
	}
	for i, name := range names {
		if unique[name] != i {
			delete(unique, name)
		}
	}
	return unique
}
