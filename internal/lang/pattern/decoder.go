package pattern

import "unicode/utf8"

// A decoder finds the columns of UTF-8 text with one look-up for each byte and no
// branch, which a text that mixes scripts would mispredict at every word.
//
// It has rows of 256 entries, and a character starts in row 0. An entry's low byte is a column,
// and the rest is the offset of the next row. The column is partColumn until the character's
// last byte. It is wideColumn for what has to be decoded the slow way: bytes that are not
// UTF-8, characters of four bytes, and those whose row or column would not fit an entry.
type decoder []uint16

const (
	rowSize = 256
	rowMask = 0xff00
	// A continuation byte holds tailBits of its character.
	tailBits  = 6
	tailCount = 1 << tailBits
)

// tails is the part of a row that continuation bytes read.
type tails [tailCount]uint16

func decoderOf(a *alphabet) decoder {
	d, rows := make(decoder, rowSize), map[tails]uint16{}
	// entryTo returns the entry that leads to a row with t, which equal rows share.
	entryTo := func(t tails) uint16 {
		if rows[t] == 0 && len(d) <= rowMask {
			rows[t] = uint16(len(d)) | partColumn
			d = append(d, make(decoder, rowSize)...)
			copy(d[len(d)-rowSize+utf8.RuneSelf:], t[:])
		}
		return rows[t]
	}
	// block is entryTo for the last byte of the characters from first. Blocks are asked for in order.
	var (
		interval int
		plain    uint16 // the entry for blocks that lie wholly in that interval, once it is known
	)
	block := func(first rune) uint16 {
		endsBy := func(r rune) bool { return interval+1 < len(a.starts) && a.starts[interval+1] <= r }
		if plain != 0 && !endsBy(first+tailCount-1) {
			return plain
		}
		var t tails
		for i := range t {
			for endsBy(first + rune(i)) {
				interval++
			}
			if column := a.columns[interval]; column < rowSize {
				t[i] = uint16(column)
			}
		}
		entry := entryTo(t)
		if plain = 0; a.starts[interval] <= first {
			plain = entry
		}
		return entry
	}
	for c, column := range a.ofByte {
		d[c] = uint16(column)
	}
	for lead := rune(0xc2); lead < 0xe0; lead++ {
		entry := block(lead & 0x1f << tailBits)
		d[lead] = entry
	}
	for lead := rune(0xe0); lead < 0xf0; lead++ {
		var t tails
		for i := range t {
			if first := (lead&0x0f<<tailBits | rune(i)) << tailBits; utf8.RuneLen(first) == 3 {
				t[i] = block(first)
			}
		}
		entry := entryTo(t)
		d[lead] = entry
	}
	return d
}
