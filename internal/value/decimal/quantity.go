package decimal

import (
	"strings"
	"unicode"
)

// durations are the units of time, in seconds.
var durations = map[string]Num{
	"ns": New(1, 9), "us": New(1, 6), "µs": New(1, 6), "μs": New(1, 6), "ms": New(1, 3), "msec": New(1, 3),
	"s": Int(1), "sec": Int(1), "secs": Int(1), "second": Int(1), "seconds": Int(1),
	"m": Int(60), "min": Int(60), "mins": Int(60), "minute": Int(60), "minutes": Int(60),
	"h": Int(3600), "hr": Int(3600), "hrs": Int(3600), "hour": Int(3600), "hours": Int(3600),
	"d": Int(86400), "day": Int(86400), "days": Int(86400),
	"w": Int(604800), "week": Int(604800), "weeks": Int(604800),
}

// unitValue is what a unit other than time's multiplies by, or missing if it is not known.
// As with numfmt --from=auto, K is 1000 and Ki is 1024.
func unitValue(unit string) Num {
	switch unit {
	case "%":
		return New(1, 2)
	case "‰":
		return New(1, 3)
	case "B", "byte", "bytes":
		return Int(1)
	case "k", "kB":
		return Int(1000)
	}
	prefix, binary := strings.CutSuffix(strings.TrimSuffix(unit, "B"), "i")
	power := strings.Index("KMGTPE", prefix) + 1
	switch {
	case len(prefix) != 1 || power == 0:
		return Num{}
	case binary:
		return Int(1 << (10 * power))
	}
	return New(1, -3*power)
}

func inUnit(r rune) bool { return r == '%' || r == '‰' || r == '°' || unicode.IsLetter(r) }

// cutUnit cuts 18 ms into its number and its unit.
func cutUnit(s string) (number, unit string) {
	number = strings.TrimRightFunc(s, inUnit)
	return trimBlanks(number), s[len(number):]
}

// Unit returns the letters or sign that follow a number, as in 12kg, or the
// currency before it, as in USD 900.00, or else "". Without it, s is a number.
func Unit(s string) string {
	s = trimBlanks(s)
	number, unit := cutUnit(s)
	if _, status := Parse(number, Unknown); status != OK && status != Doubtful {
		return leadingCurrency(s)
	}
	return unit
}

// IsQuantity reports whether s is a number with a known unit, under either decimal mark.
func IsQuantity(s string) bool {
	_, status := parseWithUnit(s, Unknown)
	return status == OK || status == Doubtful
}

// ParseQuantity reads what Parse finds to be NotNumber but still has a size: an
// infinity, or a number with a unit. 5% is 0.05, 1m30s is 90 and 2KiB is 2048.
func ParseQuantity(s string, mark Mark) (Num, Status) {
	if n := ParseInfinity(s); !n.Missing() {
		return n, OK
	}
	return parseWithUnit(s, mark)
}

func parseWithUnit(s string, mark Mark) (Num, Status) {
	const longest = 100
	if s = trimBlanks(s); s == "" || len(s) > longest || !CanStart(s[0]) {
		return Num{}, NotNumber
	}
	s, negative := stripSigns(s)
	total, status := parseParts(s, mark, Int(0))
	if negative {
		total = total.Neg()
	}
	return total, status
}

// parseParts reads a number and a unit that is larger than smaller. A duration
// may have such parts before it, as 1h30m has.
func parseParts(s string, mark Mark, smaller Num) (Num, Status) {
	digits, unit := cutUnit(s)
	value, isDuration := durations[unit]
	if !isDuration {
		value = unitValue(unit)
	}
	before := ""
	n, status := Parse(digits, mark)
	if isDuration && status == NotNumber {
		before = strings.TrimRightFunc(digits, func(r rune) bool { return !inUnit(r) })
		digits = trimBlanks(digits[len(before):])
		n, status = Parse(digits, mark)
	}
	if body, _ := stripSigns(digits); body != digits || value.Missing() || Cmp(value, smaller) <= 0 || !isDuration && smaller.Sign() > 0 {
		return Num{}, NotNumber
	}
	if status != OK {
		return Num{}, max(status, NotNumber)
	}
	if before == "" {
		return Mul(n, value), OK
	}
	larger, status := parseParts(before, mark, value)
	return Add(larger, Mul(n, value)), status
}
