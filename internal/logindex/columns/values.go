package columns

import (
	"math/bits"
	"slices"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/logindex/words"
)

// cell is a word of the block's text.
type cell struct{ start, end uint32 }

func (c cell) in(text []byte) string { return word.String(text[c.start:c.end]) }

// advance moves each cursor over so many shared bytes and the word after them, and returns those words.
func (e *Encoder) advance(text []byte, cursors []uint32, shared int) []cell {
	e.cells = slices.Grow(e.cells[:0], len(cursors))[:len(cursors)]
	for row, at := range cursors {
		start := int(at) + shared
		cursors[row] = uint32(words.End(text, start))
		e.cells[row] = cell{uint32(start), cursors[row]}
	}
	return e.cells
}

// encodeColumn stores a column as the first kind that all of its words are.
func (e *Encoder) encodeColumn(text []byte, cells []cell) {
	e.numbers = slices.Grow(e.numbers[:0], len(cells))[:len(cells)]
	values := e.numbers
	if f, ok := parseNumbers(values, text, cells); ok {
		// A few numbers that lie far apart, as HTTP statuses do, are smaller as words.
		if how, width := chooseCoding(values); how == deltaCoding || width <= 8 || !areFew(values) {
			e.number(int(numberKind))
			e.string(f.prefix)
			e.string(f.suffix)
			e.number(f.width)
			e.planes(values, how, slices.Min(values))
			return
		}
	} else if e.encodeHex(text, cells) {
		return
	}
	first := len(e.dictionary.starts)
	for row, c := range cells {
		values[row] = uint64(e.dictionary.add(c.in(text)))
	}
	e.number(int(wordKind))
	if added := len(e.dictionary.starts) - first; added > len(cells)/8 {
		e.planes(values, freshCoding, uint64(first))
	} else {
		e.planes(values, offsetCoding, slices.Min(values))
	}
}

// parseNumbers takes the form from the last digits of the first word.
func parseNumbers(values []uint64, text []byte, cells []cell) (f form, ok bool) {
	first := cells[0].in(text)
	end := strings.LastIndexAny(first, "0123456789") + 1
	f = form{kind: numberKind, prefix: strings.TrimRight(first[:end], "0123456789"), suffix: first[end:]}
	width, sameWidth, padded := end-len(f.prefix), true, false
	for row, c := range cells {
		value, digits, ok := f.digitsOf(c.in(text))
		if !ok {
			return f, false
		}
		values[row] = value
		sameWidth = sameWidth && len(digits) == width
		padded = padded || digits[0] == '0' && len(digits) > 1
	}
	if sameWidth {
		f.width = width
	}
	return f, sameWidth || !padded
}

// areFew reports whether the first values are mostly repeats.
func areFew(values []uint64) bool {
	const sampled = 256
	var seen []uint64
	values = values[:min(len(values), sampled)]
	for _, v := range values {
		if !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
		if len(seen) > len(values)/8 {
			return false
		}
	}
	return true
}

func zigzag(difference uint64) uint64 { return difference<<1 ^ uint64(int64(difference)>>63) }

// chooseCoding judges by the first values, and returns the bits that their range takes too.
func chooseCoding(values []uint64) (_ coding, width int) {
	const sampled = 1024
	values = values[:min(len(values), sampled)]
	least, offsets, deltas := slices.Min(values), 0, 0
	for i := 1; i < len(values); i++ {
		offsets += bits.Len64(values[i] - least)
		deltas += bits.Len64(zigzag(values[i] - values[i-1]))
	}
	width = bits.Len64(slices.Max(values) - least)
	if deltas < offsets*7/8 {
		return deltaCoding, width
	}
	return offsetCoding, width
}

// planes stores values, which it overwrites: the lowest byte of each, then the next, and so on.
func (e *Encoder) planes(values []uint64, how coding, base uint64) {
	if how == deltaCoding {
		base = values[0]
	}
	var used uint64
	for row, last := 0, base; row < len(values); row++ {
		v := values[row]
		switch {
		case how == offsetCoding:
			v -= base
		case how == deltaCoding:
			v, last = zigzag(v-last), v
		case v == last:
			v, last = 0, last+1
		default:
			v++
		}
		values[row] = v
		used |= v
	}
	count := (bits.Len64(used) + 7) / 8
	e.number(count<<2 | int(how))
	e.number(int(base))
	e.plane = slices.Grow(e.plane[:0], len(values))[:len(values)]
	for p := range count {
		for row, v := range values {
			e.plane[row] = byte(v >> (8 * p & 63))
		}
		e.chunk(e.plane, true)
	}
}

// nibbles has, for each kind of hexadecimal digit, its value plus 16.
var nibbles = func() (table [upperHexKind + 1][256]byte) {
	for _, k := range [...]kind{lowerHexKind, upperHexKind} {
		for value, digit := range []byte(k.hexDigits()) {
			table[k][digit] = byte(value + 16)
		}
	}
	return table
}()

// pack appends two digits as each byte, and reports whether all were digits.
func pack(dst []byte, digits string, k kind) ([]byte, bool) {
	table, valid := &nibbles[k], byte(16)
	for i := 1; i < len(digits); i += 2 {
		high, low := table[digits[i-1]], table[digits[i]]
		dst = append(dst, high<<4|low&15)
		valid &= high & low
	}
	return dst, valid != 0
}

// encodeHex stores a column of identifiers, if that is what it is.
func (e *Encoder) encodeHex(text []byte, cells []cell) bool {
	width := len(cells[0].in(text))
	if width < 4 || width%2 != 0 {
		return false
	}
	for _, k := range [...]kind{lowerHexKind, upperHexKind} {
		ok := true
		e.plane = e.plane[:0]
		for row := 0; row < len(cells) && ok; row++ {
			digits := cells[row].in(text)
			e.plane, ok = pack(e.plane, digits, k)
			ok = ok && len(digits) == width
			e.numbers[row] = word.Load(digits)
		}
		if ok && !areFew(e.numbers) {
			e.number(int(k))
			e.number(width)
			e.chunk(e.plane, false)
			return true
		}
	}
	return false
}

// dictionary numbers words in the order in which they come.
type dictionary struct {
	text   []byte
	starts []uint32
	// slots hold a number plus 1. When they are three quarters full, further words are not found again.
	slots [1 << 16]uint16
}

func (d *dictionary) reset() {
	d.text, d.starts = d.text[:0], d.starts[:0]
	clear(d.slots[:])
}

func (d *dictionary) add(w string) int {
	slot := uint16(words.KeyOf(w) >> 16)
	for ; d.slots[slot] != 0; slot++ {
		number := int(d.slots[slot] - 1)
		if held := d.text[d.starts[number]:]; len(held) > len(w) && held[len(w)] == '\n' && string(held[:len(w)]) == w {
			return number
		}
	}
	d.starts = append(d.starts, uint32(len(d.text)))
	d.text = append(append(d.text, w...), '\n')
	if len(d.starts) < len(d.slots)*3/4 {
		d.slots[slot] = uint16(len(d.starts))
	}
	return len(d.starts) - 1
}
