package decimal

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
)

// Explain says why s, which Parse gave the status, is no number, and what to do.
// It is nil for OK and Missing.
func Explain(s string, status Status) error {
	const flags = "say how the input writes numbers with --decimal-comma (1.234,5) or --decimal-point (1,234.5)"
	_, withComma := Parse(s, Comma)
	switch value := hint.Value(s); {
	case status == OK || status == Missing:
		return nil
	case status == Doubtful:
		return fmt.Errorf("the number %s depends on the decimal mark; %s", value, flags)
	case status == TooLarge:
		return fmt.Errorf("the number %s has more than %d digits or an exponent beyond ±%d; text(x) takes it as text", value, MaxDigits, MaxExponent)
	case !ParseInfinity(s).Missing():
		return fmt.Errorf("%s can be compared, but not computed with; --missing Inf,-Inf takes such values as missing", value)
	case IsQuantity(s):
		return fmt.Errorf("%s has a unit; quantity(x) reads it as a number", value)
	case strings.EqualFold(Unit(s), "CR") || strings.EqualFold(Unit(s), "DR"):
		return fmt.Errorf(`%s is a credit or a debit; replace(replace(replace(upper(x), " ", ""), "CR", ""), "DR", "-") makes debits negative`, value)
	case Unit(s) != "":
		return fmt.Errorf(`%s is not a number; replace(x, %s, "") takes off its unit`, value, hint.Value(Unit(s)))
	case !strings.ContainsAny(s, "0123456789"):
		return fmt.Errorf("%s is not a number; num(x) takes such text as missing", value)
	// From here on the text may hold a value, which num(x) would drop.
	case withComma == OK || strings.Contains(s, ","):
		return fmt.Errorf("%s is not a number; %s", value, flags)
	default:
		return fmt.Errorf(`%s is not a number; match(x, "RE") or replace(x, old, new) can cut one out of it`, value)
	}
}

// IsLongID reports whether s, which Parse finds TooLarge, is rather an id in
// hexadecimal, such as 7395e952759782.
func IsLongID(s string) bool {
	n := word.CountDigits(s)
	return 0 < n && n <= MaxDigits && n < len(s) && s[n]|0x20 == 'e' && word.CountDigits(s[n+1:]) == len(s)-n-1
}
