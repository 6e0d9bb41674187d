package format

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// lineMatcher matches lines against a regular expression. Most of those that
// mark a record's start are anchored and begin with fixed places, as
// ^\d{4}-\d\d does, and a table for each place answers far sooner.
type lineMatcher struct {
	re     *regexp.Regexp
	places [][256]bool // the bytes that a match may have at each first place
	exact  bool        // the places are the whole expression
}

const mostPlaces = 32

func newLineMatcher(pattern string) (*lineMatcher, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	m := &lineMatcher{re: re}
	if tree = tree.Simplify(); tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText {
		m.exact = m.addPlaces(tree.Sub[1:])
	}
	return m, nil
}

// addPlaces adds the leading places of a sequence, and reports whether they
// are all of it.
func (m *lineMatcher) addPlaces(sequence []*syntax.Regexp) bool {
	for _, part := range sequence {
		switch {
		case part.Op == syntax.OpConcat || part.Op == syntax.OpCapture:
			if !m.addPlaces(part.Sub) {
				return false
			}
		case part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0:
			for _, r := range part.Rune {
				if !m.addPlace([]rune{r, r}) {
					return false
				}
			}
		case part.Op == syntax.OpCharClass:
			if !m.addPlace(part.Rune) {
				return false
			}
		case part.Op == syntax.OpPlus:
			m.addPlaces(part.Sub)
			return false
		default:
			return false
		}
	}
	return true
}

// addPlace adds a place for pairs of first and last runes, and reports whether
// it stands for exactly those, which then are one byte long.
func (m *lineMatcher) addPlace(ranges []rune) bool {
	if len(m.places) == mostPlaces {
		return false
	}
	var place [256]bool
	ascii := true
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], utf8.RuneSelf-1); r++ {
			place[r] = true
		}
		ascii = ascii && ranges[i+1] < utf8.RuneSelf
	}
	for c := utf8.RuneSelf; c < len(place); c++ {
		place[c] = !ascii
	}
	m.places = append(m.places, place)
	return ascii
}

func (m *lineMatcher) matches(line string) bool {
	if len(line) < len(m.places) {
		return false
	}
	for i := range m.places {
		if !m.places[i][line[i]] {
			return false
		}
	}
	return m.exact || m.re.MatchString(line)
}
