package decimal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/hint"
)

// CanStart reports whether a number, doubtful or not, can start with the byte b.
func CanStart(b byte) bool {
	const ascii = 1<<'\t' | 1<<'\n' | 1<<'\r' | 1<<' ' | 1<<'$' | 1<<'+' | 1<<',' | 1<<'-' | 1<<'.' | 0x3ff<<'0'
	return uint64(ascii)>>b&1 != 0 || b >= 0xc2
}

// IsMissing reports whether s, less its outer blanks, is empty or a marker for no value.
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
	return len(s) <= 4 && s[0]|0x20 == 'n' &&
		(strings.EqualFold(s, "na") || strings.EqualFold(s, "n/a") || strings.EqualFold(s, "nan") || strings.EqualFold(s, "null"))
}

// Explain says why s, which Parse gave the status, is no number, and what to do.
// It is nil for OK and Missing.
func Explain(s string, status Status) error {
	const flags = "say how the input writes numbers with --decimal-comma (1.234,5) or --decimal-point (1,234.5)"
	switch status {
	case Doubtful:
		return fmt.Errorf("the number %s depends on the decimal mark; %s", hint.Value(s), flags)
	case TooLarge:
		return fmt.Errorf("the number %s has more than %d digits or an exponent beyond ±%d; text(x) takes it as text",
			hint.Value(s), MaxDigits, MaxExponent)
	case NotNumber:
		if unit := Unit(s); unit != "" {
			return fmt.Errorf(`%s is not a number; replace(x, %s, "") takes off its unit, and num(x) takes such text as missing`, hint.Value(s), hint.Value(unit))
		}
		_, withComma := Parse(s, Comma)
		if withComma == OK || strings.Contains(s, ",") && strings.ContainsAny(s, "0123456789") {
			return fmt.Errorf("%s is not a number; %s, or use num(x) to take it as missing", hint.Value(s), flags)
		}
		return fmt.Errorf("%s is not a number; num(x) takes such text as missing", hint.Value(s))
	}
	return nil
}

// Unit returns the letters or percent sign that follow a number, as in 12ms, or else "".
func Unit(s string) string {
	s = trimBlanks(s)
	number := strings.TrimRightFunc(s, func(r rune) bool { return r == '%' || unicode.IsLetter(r) })
	if _, status := Parse(number, Unknown); status != OK && status != Doubtful {
		return ""
	}
	return s[len(number):]
}

// parseSpelled reads a number as people write it. It first turns away the texts
// that start with digits and fill whole columns.
func parseSpelled(s string, mark Mark) (Num, Status) {
	if mark != Comma && isDotted(s) || isDated(s) {
		return Num{}, NotNumber
	}
	return parseAnySpelling(s, mark)
}

// isDated reports whether s starts as a date or a time of day does.
func isDated(s string) bool {
	n := countDigits(s)
	return 0 < n && n < len(s) && (s[n] == '-' || s[n] == '/' || s[n] == ':')
}

// isDotted reports whether s starts as an address or a version does, and has no comma.
func isDotted(s string) bool {
	for range 2 {
		n := countDigits(s)
		if n == len(s) || s[n] != '.' {
			return false
		}
		s = s[n+1:]
	}
	return strings.IndexByte(s, ',') < 0
}

func parseAnySpelling(s string, mark Mark) (Num, Status) {
	if s = trimBlanks(s); isMarker(s) {
		return Num{}, Missing
	}
	if !CanStart(s[0]) {
		return Num{}, NotNumber
	}
	body, negative := stripSigns(s)
	n, status := parseBody(body, mark.char())
	switch {
	case mark == Comma:
		if status == NotNumber && reads(body, '.') {
			return Num{}, Doubtful
		}
	case mark == Unknown || status == NotNumber:
		// Dots alone never raise a doubt: 192.168.100.200 is text.
		if strings.IndexByte(body, ',') >= 0 && reads(body, ',') {
			return Num{}, Doubtful
		}
	}
	if negative {
		n = n.Neg()
	}
	return n, status
}

func reads(body string, mark byte) bool {
	_, status := parseBody(body, mark)
	return status != NotNumber
}

func isBlank(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == '\n' || r == '\u00a0' || r == '\u2009' || r == '\u202f'
}

func trimBlanks(s string) string {
	if s == "" || s[0]-'!' <= '~'-'!' && s[len(s)-1]-'!' <= '~'-'!' {
		return s
	}
	return strings.TrimFunc(s, isBlank)
}

func isCurrency(r rune) bool { return r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }

// stripSigns takes off one sign and one currency sign: -$5, $-5, -5 €.
func stripSigns(s string) (body string, negative bool) {
	var signed, priced bool
	for {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case !signed && (r == '+' || r == '-' || r == '\u2212'):
			signed, negative, s = true, r != '+', s[size:]
		case !priced && isCurrency(r):
			priced, s = true, trimBlanks(s[size:])
		default:
			if r, size = utf8.DecodeLastRuneInString(s); !priced && isCurrency(r) {
				s = trimBlanks(s[:len(s)-size])
			}
			return s, negative
		}
	}
}

// parseBody reads digits with their grouping, fraction and exponent.
func parseBody(s string, mark byte) (Num, Status) {
	whole, ok := wholePart(s, mark)
	if !ok {
		return Num{}, NotNumber
	}
	fraction, rest := "", s[len(whole):]
	if rest != "" && rest[0] == mark {
		fraction = rest[1 : 1+countDigits(rest[1:])]
		rest = rest[1+len(fraction):]
	}
	exponent := 0
	if rest != "" {
		if exponent, ok = parseExponent(rest[1:]); !ok || rest[0]|0x20 != 'e' {
			return Num{}, NotNumber
		}
	}
	if whole == "" && fraction == "" {
		return Num{}, NotNumber
	}
	digits := make([]byte, 0, 40)
	for i := 0; i < len(whole) && len(digits) <= MaxDigits; i++ {
		if whole[i]-'0' < 10 {
			digits = append(digits, whole[i])
		}
	}
	if len(digits)+len(fraction) > MaxDigits || max(exponent, -exponent) > MaxExponent {
		return Num{}, TooLarge
	}
	return FromDigits(append(digits, fraction...), len(fraction)-exponent), OK
}

// wholePart returns the digits at the front of s. If they are grouped, it is by
// one separator, in threes or in the Indian way (12,34,567).
func wholePart(s string, mark byte) (whole string, ok bool) {
	first := countDigits(s)
	r, size := utf8.DecodeRuneInString(s[first:])
	if r == rune(mark) || !isSeparator(r) {
		return s[:first], true
	}
	if first == 0 || first > 3 || s[0] == '0' {
		return "", false
	}
	separator, end := s[first:first+size], first
	inner, last := 0, 0
	for strings.HasPrefix(s[end:], separator) {
		if inner != 0 && last != inner {
			return "", false
		}
		inner, last = last, countDigits(s[end+size:])
		if last < 2 {
			return "", false
		}
		end += size + last
	}
	indian := inner == 2 && first <= 2 && r == ','
	return s[:end], last == 3 && (inner == 0 || inner == 3 || indian)
}

func isSeparator(r rune) bool {
	return r == ',' || r == '.' || r == '\'' || r == '\u2019' || r >= ' ' && isBlank(r)
}

func countDigits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' < 10 {
		n++
	}
	return n
}

// parseExponent reads a signed integer, cut down to a size that is past every limit.
func parseExponent(s string) (exponent int, ok bool) {
	sign := 1
	if s != "" && (s[0] == '+' || s[0] == '-') {
		if s[0] == '-' {
			sign = -1
		}
		s = s[1:]
	}
	if s == "" || countDigits(s) < len(s) {
		return 0, false
	}
	for i := range len(s) {
		exponent = min(exponent*10+int(s[i]-'0'), 1<<24)
	}
	return sign * exponent, true
}
