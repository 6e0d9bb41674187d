package oracle

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// kind says how a value is ordered, and how JSON spells it. As keys, the first
// three stand in this order where their text is the same.
type kind uint8

const (
	textKind kind = iota
	literalKind
	absentKind
	bytesKind
	naturalKind
	numberKind
	quotientKind
	timeKind
)

type value struct {
	kind kind
	text string   // as it is printed
	rat  *big.Rat // nil unless it reads as a number or is a time
}

var absent = value{kind: absentKind}

// A record that cannot be evaluated unwinds with badRecord. A draw whose answer
// the manual leaves open, or that grows too large, unwinds with discarded.
type (
	badRecord struct{}
	discarded struct{}
)

// survives runs f, and reports whether it got through without a panic of type T.
func survives[T badRecord | discarded](f func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, expected := cause.(T); !expected {
				panic(cause)
			}
		}
	}()
	f()
	return true
}

var (
	plainNumber   = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$`)
	groupedNumber = regexp.MustCompile(`^\$?[1-9]\d{0,2}(,\d{3})+(\.\d+|,\d{3})$`)
	// numberLike is text that some country might read as a number or a date.
	numberLike = regexp.MustCompile(`^[-+$(]*[\d.,][\d.,eE+$ )]*$|^\[?\d+[/.]\w+[/.]\d`)
)

func parseNumber(s string) *big.Rat {
	s = strings.TrimSpace(s)
	if s == "" || s[0] > '9' {
		return nil
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return new(big.Rat).SetInt64(n)
	}
	if strings.Count(s, "-") > 1 && !strings.ContainsAny(s, "eE") {
		return nil // a date, of which there are too many to leave to the patterns
	}
	if !plainNumber.MatchString(s) && !groupedNumber.MatchString(s) {
		return nil
	}
	n, _ := new(big.Rat).SetString(strings.ReplaceAll(strings.TrimPrefix(s, "$"), ",", ""))
	return n
}

func text(s string) value    { return value{textKind, s, parseNumber(s)} }
func literal(s string) value { return value{literalKind, s, parseNumber(s)} }
func integer(n int) value    { return value{numberKind, strconv.Itoa(n), new(big.Rat).SetInt64(int64(n))} }

// number takes a terminating decimal, or nil for a missing one.
func number(n *big.Rat) value {
	if n == nil {
		return absent
	}
	digits, _ := n.FloatPrec()
	return value{numberKind, n.FloatString(digits), n}
}

func quotient(n *big.Rat) value {
	if n == nil {
		return absent
	}
	nearest, _ := n.Float64()
	return value{quotientKind, strconv.FormatFloat(nearest, 'f', -1, 64), n}
}

func instant(t time.Time) value {
	return value{timeKind, t.UTC().Format(time.RFC3339), big.NewRat(t.Unix(), 1)}
}

// settled is a quotient as it is printed, which is also how it is ordered and reduced further.
func (v value) settled() value {
	if v.kind == quotientKind {
		return number(parseNumber(v.text))
	}
	return v
}

// with is n as a quotient if v is one, and otherwise as a decimal.
func (v value) with(n *big.Rat) value {
	if v.kind == quotientKind {
		return quotient(n)
	}
	return number(n)
}

func (v value) empty() bool { return v.text == "" || v.kind == literalKind && v.text == "null" }

func (v value) missing() bool {
	return len(v.text) < 8 && slices.Contains([]string{"", "-", "na", "n/a", "nan", "null"}, strings.ToLower(strings.TrimSpace(v.text)))
}

// asNumber is nil for a missing value.
func (v value) asNumber() *big.Rat {
	if v.rat == nil && !v.missing() {
		panic(badRecord{})
	}
	return v.rat
}

// asText is what a function of text sees.
func (v value) asText() value {
	if v.kind == absentKind || v.kind == literalKind && v.text == "null" {
		return absent
	}
	return text(v.text)
}

func (v value) asTime() value {
	if v.kind == timeKind {
		return v
	}
	if v.missing() {
		return absent
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, webLogTime} {
		if t, err := time.Parse(layout, v.text); err == nil {
			return instant(t)
		}
	}
	panic(badRecord{})
}

func truncate(n *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(n.Num(), n.Denom())) }
func floor(n *big.Rat) *big.Rat    { return new(big.Rat).SetInt(new(big.Int).Div(n.Num(), n.Denom())) }

// round goes half away from zero, as FloatString does.
func round(n *big.Rat, digits int) *big.Rat { return parseNumber(n.FloatString(digits)) }

// class is 0 for a number, 1 for other text and 2 for an empty value.
func (v value) class() int {
	switch {
	case v.rat != nil:
		return 0
	case v.text != "":
		return 1
	}
	return 2
}

// compare is the one order.
func compare(a, b value, desc bool) int {
	if c := a.class() - b.class(); c != 0 {
		return c
	}
	if desc {
		a, b = b, a
	}
	switch {
	case a.rat != nil:
		return a.rat.Cmp(b.rat)
	case a.kind == naturalKind:
		return strings.Compare(padDigits(a.text), padDigits(b.text))
	}
	return strings.Compare(a.text, b.text)
}

var digitRun = regexp.MustCompile(`\d+`)

func padDigits(s string) string {
	return digitRun.ReplaceAllStringFunc(s, func(run string) string { return strings.Repeat("0", 60-len(run)) + run })
}

// compareKeys is zero only for the same group.
func compareKeys(a, b value) int {
	if a.text == b.text && a.kind == b.kind {
		return 0
	}
	return cmp.Or(compare(a, b, false), strings.Compare(a.text, b.text), cmp.Compare(a.kind, b.kind))
}
