package gnusort

import (
	"encoding/binary"
	"math/bits"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
)

// A separator says how lines fall into fields: at each tab byte, or in front of
// each run of blanks, which then belongs to the next field.
type separator struct {
	blanks bool
	tab    byte
}

// cut returns the text of a key. Character counts may run on past their field.
func (sep separator) cut(line string, k *key) string {
	// Count the fields in front of each end, and the last too if it is taken whole.
	first, last := k.start.field-1, k.end.field
	if k.end.char > 0 {
		last--
	}
	var start, end int
	if processor.HasVectors && word.CanOverread(line, 63) {
		start, end = fieldEndsWide(line, min(first, last), max(first, last), sep)
	} else {
		start, end = sep.fieldEnd(line, min(first, last)), sep.fieldEnd(line, max(first, last))
	}
	if last < first {
		start, end = end, start
	}
	start = k.start.within(line, sep.after(start, first), k.start.char-1)
	if k.end.field == 0 {
		end = len(line)
	} else if k.end.char > 0 {
		end = k.end.within(line, sep.after(end, last), k.end.char)
	}
	return line[start:max(start, end)]
}

// after is where the field after the nth starts, given where the nth ends.
func (sep separator) after(end, n int) int {
	if n > 0 && !sep.blanks {
		return end + 1
	}
	return end
}

// within is the place some characters into the field that starts at i.
func (p *position) within(line string, i, chars int) int {
	if p.skipBlanks {
		i = skipBlanks(line, i)
	}
	return min(i+chars, len(line))
}

// fieldEnd finds the end of the nth field. The 0th ends at the line's start.
func (sep separator) fieldEnd(line string, n int) int {
	var afterText uint64 // the mark of a word's first byte, if no blank precedes it
	for i := 0; i < len(line); i += 8 {
		var w, ends uint64
		if i+8 <= len(line) {
			w = binary.LittleEndian.Uint64(word.Bytes(line)[i : i+8])
		} else {
			w = word.Load(line[i:])
		}
		if sep.blanks {
			blank := word.EqualBytes(w, ' ') | word.EqualBytes(w, '\t') | word.EqualBytes(w, '\n')
			ends, afterText = blank&(^blank<<8|afterText), ^blank>>56
		} else {
			ends = word.EqualBytes(w, sep.tab)
		}
		// Each byte of counts says how many fields end there or before.
		counts := ends >> 7 * word.Ones
		if found := int(counts >> 56); found < n {
			n -= found
			continue
		}
		reached := (counts + uint64(0x80-n)*word.Ones) & word.Highs
		return min(i+bits.TrailingZeros64(reached)>>3, len(line))
	}
	return len(line)
}
