package decimal

import (
	"slices"
	"strings"
)

// IsMissing reports whether s, less its outer blanks, is empty or one of the usual markers for no value.
func IsMissing(s string) bool {
	if s != "" && s[0]-'0' < 10 {
		return false
	}
	return isMarker(trimBlanks(s))
}

func isMarker(s string) bool {
	if len(s) < 2 {
		return s == "" || s == "-"
	}
	return s == `\N` || len(s) <= 4 && s[0]|0x20 == 'n' &&
		(strings.EqualFold(s, "na") || strings.EqualFold(s, "n/a") || strings.EqualFold(s, "nan") || strings.EqualFold(s, "null"))
}

// Markers are the texts that the user has named as missing, in place of the
// usual ones. They may spell numbers, as -999 does. A nil *Markers is the usual ones.
type Markers struct{ texts []string }

// NewMarkers takes texts as they are spelled, but for outer blanks.
func NewMarkers(texts []string) *Markers {
	m := &Markers{texts: []string{""}}
	for _, text := range texts {
		m.texts = append(m.texts, trimBlanks(text))
	}
	return m
}

// Has is IsMissing for these markers.
func (m *Markers) Has(s string) bool {
	if m == nil {
		return IsMissing(s)
	}
	return slices.Contains(m.texts, trimBlanks(s))
}

// Parse is the package's Parse for these markers.
func (m *Markers) Parse(s string, mark Mark) (Num, Status) {
	if m == nil {
		return Parse(s, mark)
	}
	if m.Has(s) {
		return Num{}, Missing
	}
	n, status := Parse(s, mark)
	if status == Missing {
		status = NotNumber
	}
	return n, status
}
