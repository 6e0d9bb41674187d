package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const (
	// mostDecoded is the most entries that are worth decoding ahead. Decoded numbers take
	// several times their page, and writers fill a megabyte before they give a dictionary up.
	mostDecoded = 1 << 14
	// memoCost is what filters and keys remember of an entry.
	memoCost = 5
)

var (
	errShortDictionary = damaged("a dictionary holds fewer values than its header says")
	errStrayCode       = damaged("a code lies outside its dictionary")
)

// dictionary is a chunk's dictionary page. The code after its last entry stands for null.
type dictionary struct {
	id      *column.Dictionary // nil if the chunk has none
	page    []byte
	longest int // text
	// allowance is the memory that its entries may take decoded, and taken what they have of the room.
	allowance, taken int

	// A small one is decoded once, with null as its last entry.
	decoded bool
	entries column.Vector
	numeric bool
	tagged  bool // some entry before the last is not a String
	arena   column.Arena

	// Of a large one, the entries that a batch has are picked from the page.
	starts []uint32 // of byte arrays
	picked []byte
}

func (d *dictionary) null() uint32 { return uint32(d.id.Len - 1) }

func (d *dictionary) setBooleans() {
	d.entries.Text = []string{"false", "true", ""}
	d.entries.Tags = []column.Tag{column.Literal, column.Literal, column.Absent}
	d.id, d.decoded, d.tagged = &column.Dictionary{Len: 3}, true, true
}

// isText reports whether a leaf's values are their own text.
func (n *node) isText() bool {
	return n.typ.Kind == job.KindString || n.typ.Kind == job.KindEnum || n.typ.Kind == job.KindBinary
}

// decodedCost is about what an entry takes once decoded.
func (c *cursor) decodedCost() int {
	switch t := c.leaf.typ; {
	case c.leaf.isText(), c.numeric() && t.Precision <= 18:
		return 24
	case t.Kind == job.KindDecimal:
		return 160
	}
	return 96
}

func (c *cursor) loadDictionary() error {
	d, n := &c.dictionary, int(c.header.DictionaryPageHeader.V.NumValues)
	if err := c.body(&d.page); err != nil {
		return err
	}
	if n < 0 || n > len(d.page)/max(1, c.leaf.width) || c.leaf.physical == format.Boolean {
		return errShortDictionary
	}
	const widestPicked = 64
	pickable := c.leaf.width == 0 && c.leaf.isText() || 0 < c.leaf.width && c.leaf.width <= widestPicked
	need := n * memoCost
	if d.decoded = !pickable || n <= mostDecoded && n*c.decodedCost() <= d.allowance; d.decoded {
		need += n * c.decodedCost()
	}
	if err := c.file.room.take(max(0, need-d.taken)); err != nil {
		return err
	}
	d.id, d.taken, d.longest = &column.Dictionary{Len: n + 1}, max(need, d.taken), 0
	switch {
	case d.decoded:
		return c.decodeDictionary(n)
	case c.leaf.width == 0:
		return d.findStarts(&c.file.room, n)
	}
	return nil
}

func (c *cursor) decodeDictionary(n int) error {
	d := &c.dictionary
	v := &d.entries
	if d.numeric = c.numeric(); d.numeric {
		v.Num = slices.Grow(v.Num[:0], n+1)
	} else {
		v.Text = slices.Grow(v.Text[:0], n+1)
	}
	d.arena.Reset()
	if _, err := c.decode(v, d.page, n, &d.arena); err != nil {
		return err
	}
	if d.numeric {
		v.Num = append(v.Num, decimal.Num{})
		return nil
	}
	for _, text := range v.Text {
		d.longest = max(d.longest, len(text))
	}
	if d.tagged = len(v.Tags) > 0; !d.tagged {
		v.Tags = column.Resize(v.Tags, n)
		clear(v.Tags)
	}
	v.Text, v.Tags = append(v.Text, ""), append(v.Tags, column.Absent)
	return nil
}

// findStarts notes where the length of each of n byte arrays stands, and where the last ends.
func (d *dictionary) findStarts(r *room, n int) error {
	if err := resize(r, &d.starts, n+1); err != nil {
		return err
	}
	at := 0
	for i := range n {
		if at+4 > len(d.page) {
			return errShortDictionary
		}
		length := int(binary.LittleEndian.Uint32(d.page[at:]))
		d.starts[i], d.longest, at = uint32(at), max(d.longest, length), at+4+length
	}
	if d.starts[n] = uint32(at); at > len(d.page) {
		return errShortDictionary
	}
	return nil
}

// gather gives v the values of its Codes, from decoded entries. Without nulls, the code of null is a stray one.
func (d *dictionary) gather(v *column.Vector, nulls bool) error {
	n := d.id.Len
	if !nulls {
		n--
	}
	if v.Tags = v.Tags[:0]; d.numeric {
		v.Num = column.Resize(v.Num, len(v.Codes))
		return gather(v.Num, d.entries.Num[:n], v.Codes)
	}
	if nulls || d.tagged {
		v.Tags = column.Resize(v.Tags, len(v.Codes))
		if err := gather(v.Tags, d.entries.Tags[:n], v.Codes); err != nil {
			return err
		}
	}
	v.Text = column.Resize(v.Text, len(v.Codes))
	done := gatherText(v.Text, d.entries.Text[:n], v.Codes)
	return gather(v.Text[done:], d.entries.Text[:n], v.Codes[done:])
}

//go:noinline
func gather[T any](out, entries []T, codes []uint32) error {
	out = out[:len(codes)]
	for i, code := range codes {
		if uint(code) >= uint(len(entries)) {
			return errStrayCode
		}
		out[i] = entries[code]
	}
	return nil
}

// pick gives v the values of some codes, none of them null, from the dictionary's page.
func (c *cursor) pick(v *column.Vector, codes []uint32) error {
	d, width := &c.dictionary, c.leaf.width
	if width == 0 {
		v.Text, v.Tags = column.Resize(v.Text, len(codes)), v.Tags[:0]
		for i, code := range codes {
			v.Text[i] = word.String(d.page[d.starts[code]+4 : d.starts[code+1]])
		}
		return nil
	}
	// Values are copied in whole words, for which both buffers have room behind them.
	d.picked = column.Resize(d.picked, len(codes)*width+8)
	page := d.page[:len(d.page)+8]
	for at := (width - 1) &^ 7; at >= 0 && len(codes) > 0; at -= 8 {
		pickWords(d.picked[at:], page[at:], codes, width)
	}
	_, err := c.decode(v, d.picked, len(codes), &c.arena)
	return err
}

// pickWords copies a word of each value. What it has too much is overwritten by the next value's first.
func pickWords(out, entries []byte, codes []uint32, width int) {
	at := 0
	for _, code := range codes {
		from := int(code) * width
		*(*[8]byte)(out[at : at+8 : at+8]) = [8]byte(entries[from : from+8 : from+8])
		at += width
	}
}
