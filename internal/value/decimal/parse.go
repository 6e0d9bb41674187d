package decimal

import (
	"math/bits"

	"mrx/internal/base/word"
)

// Mark is what the user said of the decimal mark.
type Mark uint8

const (
	// Unknown takes a dot for the mark, and a comma only where it must be grouping.
	Unknown Mark = iota
	// Point is --decimal-point: commas group.
	Point
	// Comma is --decimal-comma: dots group.
	Comma
)

func (m Mark) char() byte {
	if m == Comma {
		return ','
	}
	return '.'
}

// Status says how a text reads as a number.
type Status uint8

const (
	// OK is a number with one reading.
	OK Status = iota
	// Missing is empty text, or a marker such as NA.
	Missing
	// NotNumber is any other text.
	NotNumber
	// Doubtful is a number whose reading depends on the decimal mark, or that has
	// one only under the mark that was not given.
	Doubtful
	// TooLarge is a number past MaxDigits or MaxExponent.
	TooLarge
)

// Parse reads s as a number, which is missing unless the status is OK.
func Parse(s string, mark Mark) (Num, Status) {
	if n, ok := parsePlain(s, mark); ok {
		return n, OK
	}
	return parseSpelled(s, mark)
}

// ParseAll parses src into dst, which is at least as long. It reports whether
// any status was other than OK or Missing.
func ParseAll(dst []Num, src []string, mark Mark) (problems bool) {
	done, problems := parseUntilGaps(dst, src, mark)
	if done < len(src) {
		return parseAroundGaps(dst[done:], src[done:], mark) || problems
	}
	return problems
}

// parseUntilGaps stops once many texts have been empty, since each of those ends a run.
func parseUntilGaps(dst []Num, src []string, mark Mark) (done int, problems bool) {
	gaps := 0
	for i := 0; ; i++ {
		if i < len(src) && len(src[i]) <= longestInRun {
			i += ParseRun(dst[i:], src[i:], mark)
		}
		if i < len(src) && src[i] == "" {
			gaps++
		}
		if i == len(src) || gaps > 2+i/32 {
			return i, problems
		}
		var status Status
		dst[i], status = Parse(src[i], mark)
		problems = problems || status > Missing
	}
}

// parseAroundGaps first takes the empty texts out.
func parseAroundGaps(dst []Num, src []string, mark Mark) (problems bool) {
	const some = 256
	var texts [some]string
	var rows [some]uint8
	var values [some]Num
	for len(src) > 0 {
		size, n := min(len(src), some), 0
		for row, s := range src[:size] {
			texts[n%some], rows[n%some] = s, uint8(row)
			n += int(-uint64(len(s)) >> 63)
		}
		_, bad := parseUntilGaps(values[:n], texts[:n], mark)
		clear(dst[:size])
		for i, row := range rows[:n] {
			dst[row] = values[i]
		}
		dst, src, problems = dst[size:], src[size:], problems || bad
	}
	return problems
}

const longestInRun = 16

// ParseRun parses short plain numbers from the front of src into dst, without a
// branch on their sign, length or scale, and returns how many. A plain number is
// an optional minus, and digits around an optional mark. ParseRun may stop at
// any text; where it does not, it agrees with Parse.
func ParseRun(dst []Num, src []string, mark Mark) int {
	return parseRun(dst[:len(src)], src, mark.char())
}

// parseRunPortable takes numbers of up to eight bytes.
func parseRunPortable(dst []Num, src []string, mark byte) int {
	dst = dst[:len(src)]
	marks := uint64(mark^'0') * word.Ones
	for i, s := range src {
		if uint(len(s)-1) >= 8 {
			return i
		}
		// The text moves to the top of the word, so zeros lead it. A minus becomes one.
		w := word.Load(s) ^ word.Zeros
		negative := (w&0xff ^ ('-' ^ '0') - 1) >> 63
		w = (w ^ -negative&('-'^'0')) << (uint(-8*len(s)) & 63)

		// The digits before the mark move up into its place.
		x := w ^ marks
		found := (x - word.Ones) &^ x & word.Highs
		marked := (found | -found) >> 63
		through := (found ^ (found - 1)) & -marked
		w = w&^through | w<<8&through
		if word.AboveNine(w) != 0 || uint64(len(s)) == negative+marked {
			return i
		}
		scale := int32(63-bits.TrailingZeros64(found|1<<63)) >> 3
		dst[i] = small(int64(word.EightDigits(w)^-negative+negative), scale)
	}
	return len(src)
}

// parsePlain reads a plain number of up to 18 significant digits.
func parsePlain(s string, mark Mark) (n Num, ok bool) {
	var sign int64
	if s != "" && s[0] == '-' {
		sign, s = -1, s[1:]
	}
	var coef uint64
	digits, scale := len(s), 0
	for rest := s; rest != ""; {
		size := min(len(rest), 8)
		w := (word.Load(rest) ^ word.Zeros) << (uint(-8*size) & 63)
		count := size
		if stray := word.AboveNine(w); stray != 0 {
			// Only the mark may be among the digits, once. Those before it move up into its place.
			after := 7 - bits.TrailingZeros64(stray)/8
			through := stray ^ (stray - 1)
			if stray&^through != 0 || digits < len(s) || rest[size-1-after] != mark.char() {
				return Num{}, false
			}
			w, count = w&^through|w<<8&through, size-1
			digits, scale = len(s)-1, len(rest)-size+after
		}
		coef, rest = coef*pow10[count&15]+word.EightDigits(w), rest[size:]
	}
	if digits == 0 || digits > 18 && (digits > MaxDigits || significant(s, digits < len(s)) > 18) {
		return Num{}, false
	}
	return small(withSign(coef, sign), int32(scale)), true
}

// significant counts the digits of a plain number after its leading zeros.
func significant(s string, marked bool) int {
	for s != "" && s[0] <= '0' {
		marked = marked && s[0] == '0'
		s = s[1:]
	}
	if marked {
		return len(s) - 1
	}
	return len(s)
}
