package jsonscan

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// The characters that have a short escape, and their letters.
const (
	escapable     = "\"\\\n\t\r\b\f"
	escapeLetters = `"\ntrbf`
)

// unescaped has the character for the letter of each short escape.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f'}

// IsPlainASCII reports whether s is ASCII that needs no escape.
func IsPlainASCII(s string) bool {
	if len(s) < 8 {
		w := word.Load(s) | word.Ones*'a'<<(8*len(s)) // filled up with a plain byte
		return specials(w)|w&word.Highs == 0
	}
	w := load(s, len(s)-8)
	marks := specials(w) | w
	for i := 0; i+8 < len(s); i += 8 {
		w = load(s, i)
		marks |= specials(w) | w
	}
	return marks&word.Highs == 0
}

// AppendString appends s as a JSON string. Only quotes, backslashes and control
// characters are escaped.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		end := plainEnd(s, 0)
		dst = append(dst, s[:end]...)
		if end == len(s) {
			return append(dst, '"')
		}
		c := s[end]
		if short := strings.IndexByte(escapable, c); short >= 0 {
			dst = append(dst, '\\', escapeLetters[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		s = s[end+1:]
	}
}

// Decode gives the text and tag of a valid value, or of none.
func Decode(value string, arena *column.Arena) (string, column.Tag) {
	switch at(value, 0) {
	case 0:
		return "", column.Absent
	case '"':
		text := value[1 : len(value)-1]
		if hasBackslash(text) {
			text = arena.Keep(appendUnescaped(arena.Tail(len(text)), text))
		}
		return text, column.String
	case '{', '[':
		return Compact(value, arena), column.Literal
	}
	return value, column.Literal
}

// hasBackslash looks at a short text without a call.
func hasBackslash(s string) bool {
	if len(s) > 16 {
		return strings.IndexByte(s, '\\') >= 0
	}
	low, high := word.LoadPair(s)
	return word.EqualBytes(low, '\\')|word.EqualBytes(high, '\\') != 0
}

// appendUnescaped appends the text of a valid string, given without its quotes.
func appendUnescaped(dst []byte, s string) []byte {
	// No escape is shorter than its text, so what is left of s always has room.
	n := len(dst)
	dst = slices.Grow(dst, len(s))[:n+len(s)]
	for i := 0; i < len(s); {
		switch {
		case s[i] != '\\' && i+8 <= len(s):
			w := load(s, i)
			binary.LittleEndian.PutUint64(dst[n:], w)
			if marks := word.EqualBytes(w, '\\'); marks == 0 {
				i, n = i+8, n+8
			} else {
				i, n = i+firstMark(marks), n+firstMark(marks)
			}
		case s[i] != '\\':
			dst[n] = s[i]
			i, n = i+1, n+1
		case s[i+1] != 'u':
			dst[n] = unescaped[s[i+1]]
			i, n = i+2, n+1
		default:
			r := hex4(s[i+2 : i+6])
			i += 6
			if utf16.IsSurrogate(r) && strings.HasPrefix(s[i:], `\u`) {
				if pair := utf16.DecodeRune(r, hex4(s[i+2:])); pair != utf8.RuneError {
					r, i = pair, i+6
				}
			}
			n += utf8.EncodeRune(dst[n:], r) // a lone surrogate becomes U+FFFD
		}
	}
	return dst[:n]
}
