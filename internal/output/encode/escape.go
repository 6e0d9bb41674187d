package encode

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/word"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// byteSet finds CR, LF and two more bytes, none of them zero, a word at a time.
type byteSet struct{ a, b uint64 }

func newByteSet(a, b byte) byteSet { return byteSet{uint64(a) * lowBits, uint64(b) * lowBits} }

// marks is zero if no byte of w is in the set.
func (set byteSet) marks(w uint64) uint64 {
	a, b, cr, lf := w^set.a, w^set.b, w^'\r'*lowBits, w^'\n'*lowBits
	return ((a-lowBits)&^a | (b-lowBits)&^b | (cr-lowBits)&^cr | (lf-lowBits)&^lf) & highBits
}

func (set byteSet) occursIn(s string) bool {
	if len(s) < 8 {
		return set.marks(word.Load(s)) != 0
	}
	b := word.Bytes(s)
	found := set.marks(binary.LittleEndian.Uint64(b[len(b)-8:]))
	for ; len(b) > 8; b = b[8:] {
		found |= set.marks(binary.LittleEndian.Uint64(b))
	}
	return found != 0
}

// appendWord appends the first n bytes of w with one store.
func appendWord(dst []byte, w uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, w)[:len(dst)+n]
}

// appendDoubledQuotes appends the inside of a quoted CSV cell.
func appendDoubledQuotes(dst []byte, s string) []byte {
	for {
		end := strings.IndexByte(s, '"') + 1
		if end == 0 {
			return append(dst, s...)
		}
		dst, s = append(append(dst, s[:end]...), '"'), s[end:]
	}
}

// escapeLetter is the letter that stands for c after a backslash, or zero.
func escapeLetter(c rune) byte {
	switch c {
	case '\t':
		return 't'
	case '\r':
		return 'r'
	case '\n':
		return 'n'
	}
	return 0
}

// AppendEscapedTSV appends a cell with its tabs and line ends as \t, \r and \n.
func AppendEscapedTSV(dst []byte, s string) []byte {
	for _, c := range word.Bytes(s) {
		if letter := escapeLetter(rune(c)); letter != 0 {
			dst = append(dst, '\\', letter)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// appendVisible spells out the control characters and invalid UTF-8 of s, which
// a terminal might obey.
func appendVisible(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r >= ' ' && r <= '~':
			dst = append(dst, s[0])
		case escapeLetter(r) != 0:
			dst = append(dst, '\\', escapeLetter(r))
		case size == 1:
			dst = append(dst, '\\', 'x', hex[s[0]>>4], hex[s[0]&15])
		case r < 0xa0 || unicode.Is(unicode.Bidi_Control, r):
			dst = append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

// distinctNames numbers the repeats of a name, since a reader of JSON keeps only
// one value of each: a, a_2, a_3.
func distinctNames(names []string) []string {
	uses := map[string]int{}
	for _, name := range names {
		uses[name] = 0
	}
	distinct := slices.Clone(names)
	for i, name := range names {
		if uses[name]++; uses[name] == 1 {
			continue
		}
		for ; ; uses[name]++ {
			distinct[i] = name + "_" + strconv.Itoa(uses[name])
			if _, taken := uses[distinct[i]]; !taken {
				break
			}
		}
	}
	return distinct
}
