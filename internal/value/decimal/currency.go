package decimal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/word"

	"golang.org/x/text/currency"
)

// IsCurrency reports whether a Unit names a currency: by its ISO 4217 code, as US$ and R$ do, or by a usual abbreviation.
func IsCurrency(unit string) bool {
	switch unit = strings.TrimSpace(unit); unit {
	case "Rs", "Rs.", "Rp", "RM", "kr", "kr.", "Fr.", "zł", "Kč":
		return true
	}
	if sign, size := utf8.DecodeLastRuneInString(unit); isCurrency(sign) {
		return size < len(unit) && len(unit)-size <= 3
	}
	if len(unit) != 3 || unit != strings.ToUpper(unit) {
		return false
	}
	_, err := currency.ParseISO(unit)
	return err == nil
}

// leadingCurrency returns the currency before the amount in USD 900.00 or -R$5, with the blanks behind it, or else "".
func leadingCurrency(s string) string {
	name := strings.TrimLeft(s, "+-(\u2212")
	sign := s[:len(s)-len(name)]
	rest := strings.TrimLeftFunc(name, func(r rune) bool { return unicode.IsLetter(r) || isCurrency(r) })
	rest = strings.TrimPrefix(rest, ".")
	amount := strings.TrimLeftFunc(rest, unicode.IsSpace)
	unit := name[:len(name)-len(amount)]
	if !IsCurrency(unit) {
		return ""
	}
	// TOP10 and PEN12 are names, though they start with the codes of currencies.
	if last, _ := utf8.DecodeLastRuneInString(unit); unicode.IsLetter(last) && word.CountDigits(amount) == len(amount) {
		return ""
	}
	if _, status := Parse(sign+amount, Unknown); status != OK && status != Doubtful {
		return ""
	}
	return unit
}
