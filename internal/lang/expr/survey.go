package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
	"mrx/internal/value/sortkey"
)

// Some mistakes show in no one record, but only in a whole column: an order by
// 5%, 19% and 100%, or a path that no row has. Each task surveys its share of
// the column, and the Check is made when the Findings of all have been merged.

// Check is a question about a whole column.
type Check struct {
	kind checkKind
	node *Node
}

type checkKind uint8

const (
	checkOrder checkKind = iota
	checkCount
	checkPath
	checkKey
)

// Finding is what some rows show of a Check's column.
type Finding struct {
	Seen Evidence
	// Example is the first of the values that may turn out to be mistaken, or for a path, a hint.
	Example string
}

// Evidence is a set of the kinds of value that were seen.
type Evidence uint16

const (
	seenRow Evidence = 1 << iota
	seenNumber
	seenMarker      // a text that is missing
	seenText        // that is none of the other kinds
	seenInfinity    // Inf or -Inf
	seenQuantity    // 5%, which quantity reads
	seenOtherUnit   // 5kg, which it does not
	seenCurrency    // USD 5 or 5 USD
	seenUnlikeShape // two of these that differ in more than their digits
	seenUnlikeUnit
	seenPath
	seenUnicode
	seenOtherEncoding
)

func (e Evidence) has(kinds Evidence) bool { return e&kinds != 0 }

// Merge adds the finding of later rows.
func (f *Finding) Merge(later Finding) {
	f.Seen |= later.Seen
	switch {
	case f.Example == "":
		f.Example = strings.Clone(later.Example)
	case later.Example != "" && !sameShape(f.Example, later.Example):
		f.Seen |= seenUnlikeShape
		if decimal.Unit(f.Example) != decimal.Unit(later.Example) {
			f.Seen |= seenUnlikeUnit
		}
	}
}

// sameShape reports whether two texts differ only in their digits, and have no
// sign. Their bytes then order as their values do.
func sameShape(a, b string) bool {
	if len(a) != len(b) || strings.ContainsAny(a, "-(\u2212") {
		return a == b
	}
	for i := range len(a) {
		if a[i] != b[i] && (!word.IsDigit(a[i]) || !word.IsDigit(b[i])) {
			return false
		}
	}
	return true
}

// Judge returns the mistake that the finding of a whole column shows, if any.
func (k Check) Judge(f Finding) error {
	switch seen := f.Seen; {
	case k.kind == checkOrder && !seen.has(seenText):
		return k.judgeOrder(f)
	case k.kind == checkCount && seen.has(seenMarker) && seen.has(seenText):
		return k.node.Errorf("this column has NA among other text, so NA may be a value; " +
			"give --missing '' if it is, or --missing NA if it is missing")
	case k.kind == checkPath && seen.has(seenRow) && !seen.has(seenPath):
		return k.node.Errorf("no row has %s%s", hint.Value(k.node.Text), f.Example)
	}
	return nil
}

func (k Check) judgeOrder(f Finding) error {
	seen, name := f.Seen, clip(k.node.Text)
	if name == "" {
		name = "x"
	}
	misplaced := seen.has(seenNumber | seenUnlikeShape)
	switch {
	case !misplaced || f.Example == "":
		return nil
	case !seen.has(seenOtherUnit | seenCurrency):
		return k.node.Errorf("values such as %s do not order by their bytes; order by quantity(%s), or by text(%[2]s) for the bytes", hint.Value(f.Example), name)
	case !seen.has(seenUnlikeUnit | seenQuantity | seenInfinity):
		return k.node.Errorf(`values such as %s do not order by their bytes; order by replace(%s, %s, ""), or by text(%[2]s) for the bytes`,
			hint.Value(f.Example), name, hint.Value(decimal.Unit(f.Example)))
	case !seen.has(seenOtherUnit | seenQuantity | seenInfinity):
		return k.node.Errorf(`amounts such as %s do not order by their bytes, and are not all in one currency; `+
			`take each currency off with replace(%s, %s, ""), or order by text(%[2]s) for the bytes`,
			hint.Value(f.Example), name, hint.Value(decimal.Unit(f.Example)))
	}
	return nil
}

// JudgeKeys is Judge for the keys of a join's two sides.
func JudgeKeys(checks [2]Check, found [2]Finding) error {
	for side, k := range checks {
		if k.kind == checkKey && found[side].Seen.has(seenOtherEncoding) && found[1-side].Seen.has(seenUnicode) && !found[1-side].Seen.has(seenOtherEncoding) {
			return UnlikeKeys(found[side].Example)
		}
	}
	return nil
}

// UnlikeKeys is the error for a join of which one side has UTF-8 keys, and the other this one.
func UnlikeKeys(foreign string) error {
	return fmt.Errorf("the keys of one side are UTF-8 and those of the other, such as %s, are not; "+
		"convert that input first, as by mrx run --encoding windows-1252", hint.Value(foreign))
}

// IsKey reports whether the check is for JudgeKeys.
func (k Check) IsKey() bool { return k.kind == checkKey }

// survey is a Check, and what one Program has found for it.
type survey struct {
	Check
	Finding
}

func (c *compiler) survey(check Check) *survey {
	s := &survey{Check: check}
	c.state.surveys = append(c.state.surveys, s)
	return s
}

// Checks lists what the program surveys.
func (p *Program) Checks() (checks []Check) {
	for _, s := range p.surveys {
		checks = append(checks, s.Check)
	}
	return checks
}

// Findings returns, for each of Checks, what the rows so far have shown.
func (p *Program) Findings() (found []Finding) {
	for _, s := range p.surveys {
		found = append(found, s.Finding)
	}
	return found
}

// look surveys the selected rows of the text x. For an order, keys are those rows'.
func (s *survey) look(x *term, rows []int32, keys []string) {
	switch s.kind {
	case checkOrder:
		s.lookAtOrder(x, rows, keys)
	case checkCount:
		s.lookAtCounted(x, rows)
	case checkKey:
		s.lookAtEncoding(x, rows)
	}
}

func (s *survey) lookAtOrder(x *term, rows []int32, keys []string) {
	// One text that is no number of any kind makes the column text.
	for i := 0; i < len(keys) && !s.Seen.has(seenText); i++ {
		if sortkey.IsNumber(keys[i]) {
			s.Seen |= seenNumber
			for i+1 < len(keys) && sortkey.IsNumber(keys[i+1]) {
				i++
			}
			continue
		}
		switch text := x.Text[rows[i]]; {
		case x.missing(rows[i]):
		case decimal.IsQuantity(text):
			s.Merge(Finding{seenQuantity, text})
		case !decimal.ParseInfinity(text).Missing():
			s.Merge(Finding{seenInfinity, text})
		case decimal.IsCurrency(decimal.Unit(text)):
			s.Merge(Finding{seenCurrency, text})
		case decimal.Unit(text) != "":
			s.Merge(Finding{seenOtherUnit, text})
		default:
			s.Seen |= seenText
		}
	}
}

func (s *survey) lookAtCounted(x *term, rows []int32) {
	for _, row := range rows {
		switch text := x.Text[row]; {
		case text == markerNA:
			s.Seen |= seenMarker
		case !s.Seen.has(seenText) && !x.missing(row) && !isTyped(text):
			s.Seen |= seenText
		}
	}
}

func (s *survey) lookAtEncoding(x *term, rows []int32) {
	for _, row := range rows {
		switch text := x.Text[row]; {
		case word.IsASCII(text):
		case utf8.ValidString(text):
			s.Seen |= seenUnicode
		case !s.Seen.has(seenOtherEncoding):
			s.Merge(Finding{seenOtherEncoding, text})
		}
	}
}
