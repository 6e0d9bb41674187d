package parquet

import (
	"slices"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// dictionary is a chunk's dictionary page, decoded once. Its last entry is null.
type dictionary struct {
	id      *column.Dictionary // nil if the chunk has none
	entries column.Vector
	numeric bool
	tagged  bool // some entry before the last is not a String
	longest int  // text

	page  []byte
	arena column.Arena
	taken int // of the room, for the entries
}

func (d *dictionary) null() uint32 { return uint32(d.id.Len - 1) }

func (d *dictionary) setBooleans() {
	d.entries.Text = []string{"false", "true", ""}
	d.entries.Tags = []column.Tag{column.Literal, column.Literal, column.Absent}
	d.id, d.tagged = &column.Dictionary{Len: 3}, true
}

// entryCost is about what an entry takes here, and with those who remember a result for it.
func (c *cursor) entryCost() int {
	switch t := c.leaf.typ; {
	case t.Kind == job.KindString || t.Kind == job.KindEnum || t.Kind == job.KindBinary:
		return 28
	case c.numeric() && t.Precision <= 18:
		return 36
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
	if n < 0 || n > len(d.page) || c.leaf.typ.Kind == job.KindBoolean {
		return damaged("a dictionary holds fewer values than its header says")
	}
	if need := n * c.entryCost(); need > d.taken {
		if err := c.file.room.take(need - d.taken); err != nil {
			return err
		}
		d.taken = need
	}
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
	if d.id, d.longest = (&column.Dictionary{Len: n + 1}), 0; d.numeric {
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

// gather gives v the values of its Codes.
func (d *dictionary) gather(v *column.Vector, nulls bool) {
	if v.Dict, v.Tags = d.id, v.Tags[:0]; d.numeric {
		v.Num = gather(v.Num, d.entries.Num, v.Codes)
		return
	}
	if v.Text = gather(v.Text, d.entries.Text, v.Codes); nulls || d.tagged {
		v.Tags = gather(v.Tags, d.entries.Tags, v.Codes)
	}
}

func gather[T any](out, entries []T, codes []uint32) []T {
	out = column.Resize(out, len(codes))
	for i, code := range codes {
		out[i] = entries[code]
	}
	return out
}
