package decimal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/word"
)

// CanStart reports whether a number, doubtful or not, can start with the byte b.
func CanStart(b byte) bool {
	const ascii = 1<<'\t' | 1<<'\n' | 1<<'\r' | 1<<' ' | 1<<'$' | 1<<'(' | 1<<'+' | 1<<',' | 1<<'-' | 1<<'.' | 0x3ff<<'0'
	return uint64(ascii)>>b&1 != 0 || b >= 0xc2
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
	n := word.CountDigits(s)
	return 0 < n && n < len(s) && (s[n] == '-' && n+1 < len(s) && s[n+1]-'0' < 10 || s[n] == '/' || s[n] == ':')
}

// isDotted reports whether s starts as an address or a version does, and has no comma.
func isDotted(s string) bool {
	for range 2 {
		n := word.CountDigits(s)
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

// stripSigns takes off one sign and one currency sign, in any order: -$5, $-5,
// -5 €, and as accounts write them, ($5), $(5) and 5-.
func stripSigns(s string) (body string, negative bool) {
	var signed, priced bool
	for {
		first, firstSize := utf8.DecodeRuneInString(s)
		last, lastSize := utf8.DecodeLastRuneInString(s)
		switch {
		case !signed && (first == '+' || first == '-' || first == '\u2212'):
			signed, negative, s = true, first != '+', s[firstSize:]
		case !signed && first == '(' && last == ')':
			signed, negative, s = true, true, trimBlanks(s[1:len(s)-1])
		case !signed && last == '-':
			signed, negative, s = true, true, s[:len(s)-1]
		case !priced && isCurrency(first):
			priced, s = true, trimBlanks(s[firstSize:])
		case !priced && isCurrency(last):
			priced, s = true, trimBlanks(s[:len(s)-lastSize])
		default:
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
		fraction = rest[1 : 1+word.CountDigits(rest[1:])]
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
	first := word.CountDigits(s)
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
		inner, last = last, word.CountDigits(s[end+size:])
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

// parseExponent reads a signed integer, cut down to a size that is past every limit.
func parseExponent(s string) (exponent int, ok bool) {
	sign := 1
	if s != "" && (s[0] == '+' || s[0] == '-') {
		if s[0] == '-' {
			sign = -1
		}
		s = s[1:]
	}
	if s == "" || word.CountDigits(s) < len(s) {
		return 0, false
	}
	for i := range len(s) {
		exponent = min(exponent*10+int(s[i]-'0'), 1<<24)
	}
	return sign * exponent, true
}
