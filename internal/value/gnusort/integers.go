package gnusort

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
)

// Under sort -n, a line that is just an integer in its plain form, such as 42 or
// -7, can be printed from its key. So a sort need not hold its text.

// HasPlainLines reports whether the order's one key is the whole line as a number.
func (o *Order) HasPlainLines() bool {
	return len(o.keys) == 1 && o.keys[0].numeric && o.keys[0].wholeLine() && o.keys[0].filter == nil
}

// PlainLines tells which lines of the latest call to Keys are plain integers. Their
// keys need no last resort. It is empty unless the order HasPlainLines.
func (o *Order) PlainLines() []bool { return o.plain }

// integerKeys is Keys for an order that HasPlainLines.
// Where the last resort would put a line such as 042 before or after the plain
// form of its integer, the last byte of its key does.
func (o *Order) integerKeys(lines []string) []string {
	lines = lines[:min(len(lines), keysAtOnce/integerRoom)]
	o.results, o.plain = column.Resize(o.results, len(lines)), column.Resize(o.plain, len(lines))
	o.slots = column.Resize(o.slots, len(lines))
	arena, results, plain, slots := emptied(o.arena), o.results[:len(lines)], o.plain[:len(lines)], o.slots[:len(lines)]
	flip := o.keys[0].flip()
	var later byte // what moves a key after the plain form's
	if o.lastResort {
		later = 1
	}
	if o.reverse {
		later = -later
	}
	for i := range plain {
		plain[i] = true
	}
	for i := 0; i < len(lines); i++ {
		if processor.HasVectors && (i == 0 || plain[i-1]) {
			i += plainKeysVector(results[i:], slots[i:], lines[i:], flip)
			if i == len(lines) {
				break
			}
		}
		line := lines[i]
		magnitude, sign, end := readInteger(line)
		if end == len(line) && end > 0 {
			results[i] = word.String(appendInteger(slots[i][:0], magnitude, sign^flip))
			continue
		}
		start, relation := len(arena), 1
		if start > keysAtOnce {
			results, plain = results[:i], plain[:i]
			break
		}
		if end > 0 {
			arena = appendBegun(arena, line, magnitude, sign, end)
		} else {
			arena = appendNumber(arena, line)
		}
		if isInteger(arena[start:]) {
			relation = comparePlain(line, end, word.String(arena[start:]))
			arena[len(arena)-1] += byte(relation) * later * (1 | byte(flip)) // the inversion turns it round
		}
		if flip != 0 {
			sortkey.Invert(arena[start:])
		}
		results[i], plain[i] = word.String(arena[start:]), relation == 0
	}
	o.arena, o.results, o.plain = arena, results, plain
	return results
}

// isInteger reports whether a number's key is one of appendInteger's.
func isInteger(key []byte) bool {
	mark := key[0] ^ byte(int8(^key[0])>>7)
	return mark < pairsMark && len(key) == int(mark-zeroMark)+2
}

// comparePlain compares a line with the plain form of its integer, of which
// readInteger has found the first so many bytes in it.
func comparePlain(line string, found int, key string) int {
	switch {
	case line == "" || line[0] < '-':
		return -1
	case found > 0 && line[found] != groupMark:
		return 1
	}
	var room LineRoom
	return strings.Compare(line, word.String(appendPlain(room[:0], key, 0)))
}

// appendPlain prints the integer that has this key.
func appendPlain(dst []byte, key string, flip uint64) []byte {
	inverted := uint64(int64(int8(^key[0])) >> 7)
	if inverted != flip {
		dst = append(dst, '-')
	}
	return strconv.AppendUint(dst, (bits.ReverseBytes64(word.Load(key[1:]))^inverted)>>(64-8*(len(key)-2)), 10)
}

// A LineRoom holds a plain line.
type LineRoom [32]byte

// PrintPlain replaces the keys of plain lines by those lines, with their ends, each in a room.
func (o *Order) PrintPlain(keys []string, rooms []LineRoom) {
	flip, rooms := o.keys[0].flip(), rooms[:len(keys)]
	for i := 0; i < len(keys); i++ {
		if processor.HasVectors {
			i += printPlainVector(keys[i:], rooms[i:], flip, o.lineEnd)
			if i == len(keys) {
				break
			}
		}
		keys[i] = word.String(append(appendPlain(rooms[i][:0], keys[i], flip), o.lineEnd))
	}
}

// flip is all ones if the key is reversed.
func (k *key) flip() uint64 {
	if k.reverse {
		return math.MaxUint64
	}
	return 0
}
