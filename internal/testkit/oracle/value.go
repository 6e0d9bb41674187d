package oracle

import (
	"cmp"
	"math/big"
	"regexp"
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
	rat  *big.Rat // nil unless it reads as a number, or is a time in nanoseconds
	// Text has these once it is read under the job's conventions.
	missing bool
	iso     string // the instant that it spells, in UTC and as short as ISO 8601 allows
}

var absent = value{kind: absentKind, missing: true}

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
	if magnitude, isNegative := cutNegativeMark(s); isNegative {
		s = "-" + magnitude
	}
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

// cutNegativeMark takes off what accountants and typesetters write for a minus.
func cutNegativeMark(s string) (magnitude string, found bool) {
	for _, mark := range [][2]string{{"(", ")"}, {"", "-"}, {"−", ""}} {
		if strings.HasPrefix(s, mark[0]) && strings.HasSuffix(s, mark[1]) {
			return s[len(mark[0]) : len(s)-len(mark[1])], true
		}
	}
	return s, false
}

func text(s string) value    { return value{kind: textKind, text: s, rat: parseNumber(s)} }
func literal(s string) value { return value{kind: literalKind, text: s, rat: parseNumber(s)} }
func integer(n int) value    { return number(big.NewRat(int64(n), 1)) }

// number takes a terminating decimal, or nil for a missing one.
func number(n *big.Rat) value {
	if n == nil {
		return absent
	}
	digits, _ := n.FloatPrec()
	return value{kind: numberKind, text: n.FloatString(digits), rat: n}
}

func quotient(n *big.Rat) value {
	if n == nil {
		return absent
	}
	nearest, _ := n.Float64()
	return value{kind: quotientKind, text: strconv.FormatFloat(nearest, 'f', -1, 64), rat: n}
}

func instant(t time.Time) value {
	return value{kind: timeKind, text: t.Format(time.RFC3339Nano), rat: big.NewRat(t.UnixNano(), 1)}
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

// asNumber is nil for a missing value.
func (v value) asNumber() *big.Rat {
	if v.missing {
		return nil
	}
	if v.rat == nil {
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
	return strings.Compare(cmp.Or(a.iso, a.text), cmp.Or(b.iso, b.text))
}

var digitRun = regexp.MustCompile(`\d+`)

func padDigits(s string) string {
	return digitRun.ReplaceAllStringFunc(s, func(run string) string { return strings.Repeat("0", 60-len(run)) + run })
}

// spelling orders the keys of one value: by their bytes, but an instant's own spelling first.
func (v value) spelling() string {
	if v.text == v.iso {
		return ""
	}
	return v.text
}

// compareKeys is zero only for the same group.
func compareKeys(a, b value) int {
	if a.text == b.text && a.kind == b.kind {
		return 0
	}
	return cmp.Or(compare(a, b, false), strings.Compare(a.spelling(), b.spelling()), cmp.Compare(a.kind, b.kind))
}
