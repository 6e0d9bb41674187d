package simd

// Column is the cells that WriteRows puts in one place of each row.
type Column struct {
	Cells []string
	// After follows each cell. Its capacity is at least RowSlack beyond its length.
	After []byte
	// Verbatim lets a cell hold special bytes.
	Verbatim bool
}

// RowSlack is how far WriteRows may read past a Column's After, and write past a row.
const RowSlack = 32

// Specials is the bytes that a format escapes: A, B, those below Below, and if
// NonASCII is set, those from 0x80. Below is at most 0x7f.
type Specials struct {
	A, B, Below byte
	NonASCII    bool
}

// WritesRows reports whether WriteRows gets anywhere. It has no portable twin,
// since its caller must be able to write any cell itself.
func WritesRows() bool { return vectorized }

// WriteRows appends cells to dst, row by row, from the given row and column up
// to the row end. It stops before a cell that has a special byte, does not fit
// dst's capacity, or ends close to the end of a page, and says which that is.
// It trusts every column to have the rows.
func WriteRows(dst []byte, columns []Column, specials Specials, row, column, end int) (_ []byte, stopRow, stopColumn int) {
	if !vectorized || row == end {
		return dst, row, column
	}
	// The assembly compares signed bytes, among which those from 0x80 are the least.
	flip := byte(0x80)
	if specials.NonASCII {
		flip = 0
	}
	at := rowCursor{row, column, len(dst), [4]byte{specials.A, specials.B, flip, specials.Below ^ flip}}
	writeRowsVector(&at, dst[:cap(dst)], columns, end)
	return dst[:at.written], at.row, at.column
}

type rowCursor struct {
	row, column, written int
	specials             [4]byte
}
