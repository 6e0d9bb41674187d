// Package format cuts input into records and fields, a batch at a time. Each
// format says once where its records end; splits, streams and scans all ask it.
package format

import (
	"cmp"

	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

// Edge says what follows the data given to Scan.
type Edge uint8

const (
	// More means that the data may stop anywhere, even inside a record.
	More Edge = iota
	// Boundary means that the data stops where Whole cut it, and the input goes on.
	Boundary
	// End means that the input ends here.
	End
)

// Cutter finds where records start without reading their fields.
type Cutter interface {
	// Guess returns the likeliest start of the first record after data[0],
	// which lies at the given offset of the input, or -1 if it sees none. A
	// wrong guess costs time but is never believed.
	Guess(data []byte, offset int64) int
	// Whole returns the length of a long prefix of data, which starts with a
	// record, that can be scanned with Boundary as if the rest were there.
	// It returns 0 if there is none yet. It holds back a record that only
	// later input can settle: one that may go on, or may be a final total row.
	Whole(data []byte) int
}

// Scanner cuts one input's records into fields.
type Scanner interface {
	// Scan fills batch with up to column.BatchRows records from the front of
	// data that start before limit, and returns the number of bytes consumed.
	// Blank rows and comments are consumed like records but fill no row. It
	// returns 0 only if data is empty, or if edge is More and it must see
	// further to settle one record. An error ends the job whatever --skip-bad
	// says, and belongs to the record at the returned offset; batch then holds
	// the records before it.
	Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error)
}

// Request is what a job wants from an input.
type Request struct {
	Reading job.Reading
	// Fields gives the columns of each batch. A scanner leaves alone those of
	// kind File and Offset.
	Fields []column.Field
	// First is the layout of the job's first input. A table's Record is
	// rewritten to its column order and separator where they differ.
	First job.Layout
	// Complete says that Fields stand for the whole record, so that a record
	// with a key, column or field beyond them is refused rather than cut short.
	Complete bool
	// Rows, if not 0, lowers the number of records in a batch.
	Rows int
	// Wanted, if set, allows a scanner to leave out lines in which it does not match.
	Wanted *pattern.Pattern
}

func (r Request) rows() int { return cmp.Or(r.Rows, column.BatchRows) }
