package merge

import (
	"io"

	"mrx/internal/base/word"
	"mrx/spill"
)

// lookahead is how many records a cursor decodes at a time. Decoding in a loop
// of its own keeps it off the tournament's chain of dependent steps.
const lookahead = 32

// head locates a record in its block.
type head struct {
	code            code
	key, value, end uint32
}

// cursor walks one run's share of the range.
type cursor struct {
	at, count uint // in heads
	block     []byte
	decoded   int // bytes of block
	source    Source
	run       code
	heads     [lookahead]head
}

func (c *cursor) key() string {
	h := &c.heads[c.at]
	return word.String(c.block[h.key:h.value])
}

// seek moves to the first key of the range, and returns its code against the
// empty key.
func (c *cursor) seek() (code, error) {
	for {
		if more, err := c.nextBlock(); !more {
			return exhausted | c.run, err
		}
		for c.decoded < len(c.block) {
			key, value, end := spill.Bounds(c.block, c.decoded)
			if word.String(c.block[key:value]) >= c.source.Range.From {
				return c.decode(""), nil
			}
			c.decoded = end
		}
	}
}

func (c *cursor) nextBlock() (more bool, err error) {
	c.decoded = 0
	if c.block, err = c.source.Reader.Next(c.source.Buffer); err == io.EOF {
		return false, nil
	}
	return err == nil, err
}

// decode reads on in the block, from the record after the key previous, and
// returns that record's code.
func (c *cursor) decode(previous string) code {
	block, at, n := c.block, c.decoded, 0
	for n < lookahead && at < len(block) {
		start, value, end := spill.Bounds(block, at)
		key := word.String(block[start:value])
		c.heads[n] = head{codeOf(key, word.CommonPrefix(previous, key)) | c.run, uint32(start), uint32(value), uint32(end)}
		if n++; vectorized {
			n = decodeVector(&c.heads, n, block, c.run)
		}
		last := &c.heads[n-1]
		previous, at = word.String(block[last.key:last.value]), int(last.end)
	}
	c.at, c.count, c.decoded = 0, uint(n), at
	return c.heads[0].code
}
