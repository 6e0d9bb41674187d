package column

import (
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// Concatenator concatenates columns of text row by row.
type Concatenator struct {
	buffer []byte
	ends   []uint32
	rows   []string
}

// Join returns the first n rows of the pieces, which are valid until the next call.
func (c *Concatenator) Join(pieces [][]string, n int) []string {
	if len(pieces) == 1 {
		return pieces[0][:n]
	}
	c.rows, c.ends = Resize(c.rows, n), Resize(c.ends, n)
	if len(pieces) == 0 {
		clear(c.rows)
		return c.rows
	}
	for row, at := 0, 0; ; row++ {
		for _, end := range c.ends[:simd.Concat(c.buffer, at, 0, pieces, row, c.ends[:n-row])] {
			c.rows[row], at = word.String(c.buffer[at:end]), int(end)
			row++
		}
		if row == n {
			return c.rows
		}
		if at+sizeOf(pieces, row, row+1) > len(c.buffer) {
			// The rows so far stay valid in the buffer that is outgrown.
			size := at + sizeOf(pieces, row, n)
			c.buffer = make([]byte, size+min(size/4, 64<<10))
		}
		joined := c.buffer[at:at]
		for _, piece := range pieces {
			joined = append(joined, piece[row]...)
		}
		c.rows[row], at = word.String(joined), at+len(joined)
	}
}

func sizeOf(pieces [][]string, from, to int) (size int) {
	for _, piece := range pieces {
		for _, text := range piece[from:to] {
			size += len(text)
		}
	}
	return size
}
