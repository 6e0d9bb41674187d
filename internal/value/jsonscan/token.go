package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"mrx/internal/base/word"
)

// The scanning functions take a position in s and return the position after
// what they read. A negative result is ^position of the byte that is wrong.

// at is s[i], or past the end a zero, which is valid nowhere in JSON.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// load is the eight bytes from s[i], which must exist.
func load(s string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}

// specials marks the first quote, backslash or control character in w with its
// high bit. Marks above the first mean nothing.
func specials(w uint64) uint64 {
	// Flipping one bit puts the quote right after the control characters.
	return ((w ^ word.Ones*0x02 - word.Ones*0x21) | (w ^ word.Ones*'\\' - word.Ones)) &^ w & word.Highs
}

// nonDigits marks the first byte of w that is not a digit with its high bit.
func nonDigits(w uint64) uint64 { return word.AboveNine(w ^ word.Zeros) }

func firstMark(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// firstOfTwo is the first mark in two words, or 16, found without a branch.
func firstOfTwo(low, high uint64) int {
	n := firstMark(low)
	return n + firstMark(high)&-(n>>3)
}

func skipSpace(s string, i int) int {
	for uint(i) < uint(len(s)) && word.IsSpace(s[i]) {
		i++
	}
	return i
}

// plainEnd finds the first quote, backslash or control character from i on.
func plainEnd(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		if marks := specials(load(s, i)); marks != 0 {
			return i + firstMark(marks)
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// skipString reads the rest of a string, from a position inside its quotes.
func skipString(s string, i int) int {
	for {
		i = plainEnd(s, i)
		if c := at(s, i); c == '"' {
			return i + 1
		} else if c != '\\' {
			return ^i
		}
		// Escapes come in runs where they spell the words of another script.
		for ; at(s, i) == '\\'; i += 2 {
			switch letter := at(s, i+1); {
			case letter == 'u' && i+6 <= len(s) && hex4(s[i+2:i+6]) >= 0:
				i += 4
			case unescaped[letter] == 0:
				return ^i
			}
		}
	}
}

// hexValues has the value of each hexadecimal digit, and -1 for other bytes.
var hexValues = func() (values [256]int8) {
	for c := range values {
		values[c] = -1
	}
	for value, c := range []byte("0123456789abcdef") {
		values[c], values["0123456789ABCDEF"[value]] = int8(value), int8(value)
	}
	return values
}()

// hex4 is the value of the four hexadecimal digits that s starts with, or negative if they are none.
func hex4(s string) rune {
	return rune(hexValues[s[3]]) | rune(hexValues[s[2]])<<4 | rune(hexValues[s[1]])<<8 | rune(hexValues[s[0]])<<12
}

// skipDigits reads one digit or more.
func skipDigits(s string, i int) int {
	if !word.IsDigit(at(s, i)) {
		return ^i
	}
	for ; i+8 <= len(s); i += 8 {
		if marks := nonDigits(load(s, i)); marks != 0 {
			return i + firstMark(marks)
		}
	}
	for word.IsDigit(at(s, i)) {
		i++
	}
	return i
}

func skipNumber(s string, i int) int {
	if at(s, i) == '-' {
		i++
	}
	if at(s, i) == '0' {
		i++
	} else if i = skipDigits(s, i); i < 0 {
		return i
	}
	if at(s, i) == '.' {
		if i = skipDigits(s, i+1); i < 0 {
			return i
		}
	}
	if at(s, i)|0x20 == 'e' {
		if i++; at(s, i) == '+' || at(s, i) == '-' {
			i++
		}
		return skipDigits(s, i)
	}
	return i
}

// skipScalar reads any value but an array or an object.
func skipScalar(s string, i int) int {
	switch c := at(s, i); {
	case c == '"':
		return skipString(s, i+1)
	case c <= '9':
		return skipNumber(s, i)
	case strings.HasPrefix(s[i:], "true"), strings.HasPrefix(s[i:], "null"):
		return i + 4
	case strings.HasPrefix(s[i:], "false"):
		return i + 5
	}
	return ^i
}
