package words

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// A page is a series of entries in key order:
//
//	| shared<<4 + n | n bytes of the key | length uvarint | block gaps, uvarints |
//
// The key is the first `shared` bytes of the key before it in the page, then n
// bytes, then zeros. The first gap is the first block's number. So "get" in
// blocks 2 and 7, after "gate", is 12 65 74 02 02 05.

// PageSize is the size at which a page ends.
const PageSize = 8 << 10

// MostBlocks bounds the blocks that one set of pages covers.
const MostBlocks = 1 << 15

// ErrMalformed is a page that no PageWriter wrote.
var ErrMalformed = errors.New("a page of words is malformed")

// PageWriter cuts entries into pages.
type PageWriter struct {
	// Emit takes each page and its first key.
	Emit func(first Key, page []byte) error

	page, gaps  []byte
	first, last Key
}

// Add writes a key above those before it, with blocks that do not descend.
func (w *PageWriter) Add(key Key, blocks []uint16) error {
	if len(blocks) == 0 {
		return nil
	}
	if len(w.page) == 0 {
		w.first, w.last = key, 0
	}
	shared := bits.LeadingZeros64(uint64(key^w.last)) / 8
	n := max(0, 8-bits.TrailingZeros64(uint64(key))/8-shared)
	w.page = append(w.page, byte(shared<<4|n))
	w.page = binary.BigEndian.AppendUint64(w.page, uint64(key)<<(8*shared))[:len(w.page)+n]
	w.gaps = binary.AppendUvarint(w.gaps[:0], uint64(blocks[0]))
	for i, block := range blocks[1:] {
		if block != blocks[i] {
			w.gaps = binary.AppendUvarint(w.gaps, uint64(block-blocks[i]))
		}
	}
	w.page = append(binary.AppendUvarint(w.page, uint64(len(w.gaps))), w.gaps...)
	if w.last = key; len(w.page) < PageSize {
		return nil
	}
	return w.Flush()
}

// Flush ends the page.
func (w *PageWriter) Flush() error {
	page := w.page
	if w.page = page[:0]; len(page) == 0 {
		return nil
	}
	return w.Emit(w.first, page)
}

// Cursor reads the entries of one page.
type Cursor struct {
	Key        Key
	rest, gaps []byte
}

// NewCursor returns a Cursor before the first entry of page.
func NewCursor(page []byte) Cursor { return Cursor{rest: page} }

// Done reports whether no entry follows.
func (c *Cursor) Done() bool { return len(c.rest) == 0 }

// Next moves to the next entry, which must exist.
func (c *Cursor) Next() error {
	shared, n := int(c.rest[0]>>4), int(c.rest[0]&15)
	if shared+n > 8 || 1+n > len(c.rest) {
		return ErrMalformed
	}
	c.Key = c.Key&^(^Key(0)>>(8*shared)) | front(c.rest[1:], n)>>(8*shared)
	rest := c.rest[1+n:]
	length, used := binary.Uvarint(rest)
	if used <= 0 || length > uint64(len(rest)-used) {
		return ErrMalformed
	}
	c.gaps, c.rest = rest[used:used+int(length)], rest[used+int(length):]
	return nil
}

// Blocks appends the entry's blocks, which must lie below count.
func (c *Cursor) Blocks(dst []uint16, count int) ([]uint16, error) {
	var block uint64
	for gaps := c.gaps; len(gaps) > 0; {
		gap, used := binary.Uvarint(gaps)
		if used <= 0 || gap >= uint64(count)-block {
			return dst, ErrMalformed
		}
		block, gaps = block+gap, gaps[used:]
		dst = append(dst, uint16(block))
	}
	return dst, nil
}
