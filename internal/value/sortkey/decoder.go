package sortkey

import (
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// GroupLen is the length of the Group key of type t at the front of key, or -1
// if key stops inside it.
func GroupLen(key string, t column.Type) int {
	var end int
	switch {
	case key == "":
		return -1
	case t.Numeric():
		return NumberLen(key)
	case key[0] == classEmpty:
		end = 1
	case key[0] == classText:
		if end = skipBytes(key, 1); t == column.Natural {
			end = skipBytes(key, end)
		}
	default:
		if end = NumberLen(key); end < 0 || end == len(key) {
			return -1
		}
		if end++; key[end-1] != plain {
			end = skipBytes(key, end)
		}
	}
	if t != column.Mixed || end < 0 {
		return end
	}
	if end == len(key) {
		return -1
	}
	return end + 1
}

// Decoder turns Group keys back into values.
type Decoder struct {
	arena  column.Arena
	digits []byte
	vector column.Vector
}

// Group decodes the key of type t at the front of each of keys, and advances
// them past it. The result is valid until the next call, and may refer to keys'
// memory. Only a Mixed one has tags.
func (d *Decoder) Group(keys []string, t column.Type) *column.Vector {
	d.arena.Reset()
	v := &d.vector
	v.Type, v.Text, v.Tags, v.Num = t, v.Text[:0], v.Tags[:0], v.Num[:0]
	if t.Numeric() {
		v.Num = column.Resize(v.Num, len(keys))
		for i, key := range keys {
			v.Num[i], keys[i] = DecodeNumber(key)
		}
		return v
	}
	v.Text, d.digits = column.Resize(v.Text, len(keys)), column.Resize(d.digits, 8*len(keys))
	for i, key := range keys {
		switch {
		case key[0] == classEmpty:
			v.Text[i], keys[i] = "", key[1:]
		case key[0] != classText:
			text := (*[8]byte)(d.digits[8*i:])
			if textLen, keyLen := wholeNumber(text, word.Load(key)); keyLen > 0 {
				v.Text[i], keys[i] = word.String(text[:textLen]), key[keyLen:]
			} else {
				v.Text[i], keys[i] = d.number(key)
			}
		case t == column.Natural:
			v.Text[i], keys[i] = d.bytes(key[skipBytes(key, 1):])
		default:
			v.Text[i], keys[i] = d.bytes(key[1:])
		}
	}
	if t == column.Mixed {
		v.Tags = column.Resize(v.Tags, len(keys))
		for i, key := range keys {
			v.Tags[i], keys[i] = column.Tag(key[0]), key[1:]
		}
	}
	return v
}

func (d *Decoder) number(key string) (text, rest string) {
	var n decimal.Num
	if n, rest = DecodeNumber(key); rest[0] != plain {
		return d.bytes(rest[1:])
	}
	return d.arena.Keep(n.Append(d.arena.Tail(32))), rest[1:]
}

func (d *Decoder) bytes(key string) (text, rest string) {
	switch end := plainLen(key); {
	case key[end] == terminator:
		return key[:end], key[end+1:]
	case key[end+1] == written:
		return d.bytes(key[end+2:])
	}
	end := skipBytes(key, 0)
	return d.arena.Keep(appendUnescaped(d.arena.Tail(end), key[:end-1])), key[end:]
}
