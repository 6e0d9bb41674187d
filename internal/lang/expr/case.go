package expr

import (
	endian "encoding/binary"
	"math/bits"
	"sync"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// recasing builds lower or upper.
func recasing(first byte, to int) builder {
	return func(c *compiler, k call) *term { return c.textFunction(k, (&recaser{first: first, to: to}).run) }
}

// recaser changes short ASCII text a word at a time, and leaves the rest to recase.
type recaser struct {
	first byte
	to    int
	slots [][16]byte // by row
}

func (r *recaser) run(f *frame, out, in []string, rows []int32) {
	r.slots = column.Resize(r.slots, len(out))
	slots, first := r.slots, r.first
	for _, row := range rows {
		text, slot := in[row], &slots[row]
		var low, high uint64
		if len(text) <= 8 {
			low = word.Load(text)
		} else {
			low, high = word.LoadPair(text)
			endian.LittleEndian.PutUint64(slot[8:], flipCase(high, first))
		}
		if len(text) > len(slot) || (low|high)&word.Highs != 0 {
			out[row] = recase(f, text, first, r.to)
			continue
		}
		endian.LittleEndian.PutUint64(slot[:], flipCase(low, first))
		out[row] = word.String(slot[:len(text)])
	}
}

// flipCase changes the case of the 26 letters from first, among eight bytes of ASCII.
func flipCase(w uint64, first byte) uint64 {
	fromFirst := w + uint64(0x80-first)*word.Ones
	return w ^ fromFirst&^(w+uint64(0x80-26-first)*word.Ones)&word.Highs>>2
}

// caseShifts has, for upper and for lower case, what that adds to each character of up to three bytes.
var caseShifts = [...]func() *[1 << 16]uint16{
	unicode.UpperCase: sync.OnceValue(func() *[1 << 16]uint16 { return shiftsTo(unicode.UpperCase) }),
	unicode.LowerCase: sync.OnceValue(func() *[1 << 16]uint16 { return shiftsTo(unicode.LowerCase) }),
}

func shiftsTo(to int) *[1 << 16]uint16 {
	shifts := new([1 << 16]uint16)
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= rune(cased.Hi) && int(r) < len(shifts); r++ {
			shifts[r] = uint16(unicode.To(to, r) - r)
		}
	}
	return shifts
}

// recase changes the case of letters, among them the 26 from first. Bytes that
// are not UTF-8 stay as they are.
func recase(f *frame, s string, first byte, to int) string {
	same := 0
	for ; same < len(s); same += 8 {
		if w := word.Load(s[same:]); w&word.Highs != 0 || flipCase(w, first) != w {
			break
		}
	}
	if same >= len(s) {
		return s
	}
	if !f.fits(len(s)) {
		return ""
	}
	out := f.arena.Tail(len(s) + 8)[:len(s)+8]
	copy(out, s[:same])
	if flipASCII(out[same:], s[same:], first) {
		return f.arena.Keep(out[:len(s)])
	}
	if out = out[:len(s)]; !recaseWide(out[same:], to) {
		out = out[:same]
		for rest := s[same:]; rest != ""; {
			r, size := utf8.DecodeRuneInString(rest)
			if r == utf8.RuneError {
				out = append(out, rest[:size]...)
			} else {
				out = utf8.AppendRune(out, unicode.To(to, r))
			}
			rest = rest[size:]
		}
	}
	return f.keep(out)
}

// flipASCII copies s with the case of the 26 letters from first changed, and reports whether it is all ASCII.
// It may write eight bytes more.
func flipASCII(dst []byte, s string, first byte) bool {
	var all uint64
	flip := func(at int, w uint64) {
		all |= w
		endian.LittleEndian.PutUint64(dst[at:at+8], w^(flipCase(w&^word.Highs, first)^w)&^(w>>2)&(word.Highs>>2))
	}
	at := 0
	for text := word.Bytes(s); at+8 <= len(text); at += 8 {
		flip(at, endian.LittleEndian.Uint64(text[at:at+8]))
	}
	flip(at, word.Load(s[at:]))
	return all&word.Highs == 0
}

// recaseWide changes the case of the letters beyond ASCII where they stand. It gives up at one whose length would change.
func recaseWide(text []byte, to int) bool {
	shifts := caseShifts[to]()
	for block := 0; block < len(text); block += 64 {
		var leads uint64 // a bit for each byte that starts a character of several
		for i := block; i < min(block+64, len(text)); i += 8 {
			w := word.Load(word.String(text[i:]))
			leads |= word.MarkBits(w&(w<<1)&word.Highs) << (i & 63)
		}
		for ; leads != 0; leads &= leads - 1 {
			c := text[block+bits.TrailingZeros64(leads):]
			// Most letters stay, and that shows without a branch on their length or validity.
			if len(c) >= 3 && c[0] < 0xf0 {
				three := uint32(c[0]&0x1f)<<12 | uint32(c[1]&0x3f)<<6 | uint32(c[2]&0x3f)
				if shifts[uint16(three>>(6*word.OneIf(c[0] < 0xe0)&7))] == 0 {
					continue
				}
			}
			r, size := utf8.DecodeRune(c)
			changed := rune(uint16(r) + shifts[uint16(r)])
			if size == utf8.UTFMax {
				changed = unicode.To(to, r)
			}
			if changed != r {
				if utf8.RuneLen(changed) != size {
					return false
				}
				utf8.EncodeRune(c, changed)
			}
		}
	}
	return true
}
