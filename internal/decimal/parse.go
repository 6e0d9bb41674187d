package decimal

import (
	"math/bits"

	"mrx/internal/word"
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

const eachByte = 0x0101_0101_0101_0101

// Parse reads s as a number, which is missing unless the status is OK.
func Parse(s string, mark Mark) (Num, Status) {
	if n, ok := ParsePlain(s, mark); ok {
		return n, OK
	}
	return parseSpelled(s, mark)
}

// ParseAll parses src into dst, which is at least as long. It reports whether
// any status was other than OK or Missing.
func ParseAll(dst []Num, src []string, mark Mark) (problems bool) {
	for i := 0; ; i++ {
		i += parseShortRun(dst[i:], src[i:], mark)
		if i == len(src) {
			return problems
		}
		var status Status
		dst[i], status = Parse(src[i], mark)
		problems = problems || status > Missing
	}
}

// parseShortRun parses plain numbers of up to eight bytes, without a branch on
// their sign, length or scale, and returns how many it met before anything else.
func parseShortRun(dst []Num, src []string, mark Mark) int {
	dst = dst[:len(src)]
	marks := uint64(mark.char()^'0') * eachByte
	for i, s := range src {
		if uint(len(s)-1) >= 8 {
			return i
		}
		// The text moves to the top of the word, so zeros lead it. A minus becomes one.
		w := word.Load(s) ^ '0'*eachByte
		negative := (w&0xff ^ ('-' ^ '0') - 1) >> 63
		w = (w ^ -negative&('-'^'0')) << (uint(-8*len(s)) & 63)

		// The digits before the mark move up into its place.
		x := w ^ marks
		found := (x - eachByte) &^ x & (0x80 * eachByte)
		marked := (found | -found) >> 63
		through := (found ^ (found - 1)) & -marked
		w = w&^through | w<<8&through
		if !allDigits(w) || uint64(len(s)) == negative+marked {
			return i
		}
		scale := int32(63-bits.TrailingZeros64(found|1<<63)) >> 3
		dst[i] = small(int64(eightDigits(w)^-negative+negative), scale)
	}
	return len(src)
}

// allDigits reports whether every byte of w is below ten.
func allDigits(w uint64) bool { return (w+0x76*eachByte|w)&(0x80*eachByte) == 0 }

// eightDigits is the value of w's bytes as digits, the lowest byte leading.
func eightDigits(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff_00ff_00ff_00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000_ffff_0000_ffff
	return w * (10000<<32 + 1) >> 32
}

// ParsePlain reads only an optional minus and digits around an optional mark,
// of a number that is Small. It agrees with Parse, and gives up sooner.
func ParsePlain(s string, mark Mark) (n Num, ok bool) {
	var sign int64
	if s != "" && s[0] == '-' {
		sign, s = -1, s[1:]
	}
	coef, whole := digitRun(0, s)
	scale := 0
	if whole < len(s) {
		if s[whole] != mark.char() {
			return Num{}, false
		}
		if coef, scale = digitRun(coef, s[whole+1:]); whole+1+scale < len(s) {
			return Num{}, false
		}
	}
	if digits := whole + scale; digits == 0 || digits > 18 && (digits > MaxDigits || significant(s, whole < len(s)) > 18) {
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

// digitRun appends the digits at the front of s to coef, which may wrap, and counts them.
func digitRun(coef uint64, s string) (uint64, int) {
	for count := 0; ; count += 8 {
		w := word.Load(s[count:]) ^ '0'*eachByte
		run := bits.TrailingZeros64((w+0x76*eachByte|w)&(0x80*eachByte)) / 8
		coef = coef*pow10[run] + eightDigits(w<<uint(64-8*run))
		if run < 8 || count+8 == len(s) {
			return coef, count + run
		}
	}
}
