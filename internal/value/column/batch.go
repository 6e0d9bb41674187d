package column

import "mrx/internal/value/timestamp"

// BatchRows is the most records in a Batch: few enough that a batch and its
// input stay in the processor's cache.
const BatchRows = 1024

// FieldKind is a way to ask for part of a record.
type FieldKind uint8

const (
	// Position is field(N). A negative N counts from the last.
	Position FieldKind = iota
	// Name is a header's name, a JSON path, a logfmt key or a pattern's group.
	Name
	// Line is the record without its line end.
	Line
	// Record is the record as it is to be written, with a line end.
	Record
	// File is the name of the input.
	File
	// Offset is where the record starts in its input, as a Number.
	Offset
	// Joined is the column at Position, from 1, of a join's result. No input has it.
	Joined
	// Cells is all of a table's row without a line end, in the first input's
	// format, with quotes only where they are needed.
	Cells
)

// Field is a part of a record that a job reads.
type Field struct {
	Kind     FieldKind
	Position int    // from 1
	Name     string // as written: price, unit price, req.bytes, tags[0]
}

// Place returns the index of a Position among so many fields, and whether there is one.
func (f Field) Place(fields int) (index int, exists bool) {
	index = f.Position - 1
	if f.Position < 0 {
		index = fields + f.Position
	}
	return index, index >= 0 && index < fields
}

// Fault is why one record of a batch is bad.
type Fault struct {
	Row int
	Err error // names the value and the fix, but not the place
}

// Batch is a stretch of records, cut into the fields that a job reads.
type Batch struct {
	Len int
	// Starts and Ends bound each record, line end included, in the scanned data.
	Starts, Ends []uint32
	// Columns has one Vector of Len rows for each field asked for.
	Columns []Vector
	// Faults lists the bad records in row order, each once. Their rows are
	// present in Columns, with any harmless value.
	Faults []Fault
	// Headers is the number of rows that were passed over for repeating the header.
	Headers int
	// Newlines is how many there are in what was scanned, or 0 if the scanner has not counted them.
	Newlines int
	// Sieved says that each line scanned is a good record, and that only some of them are rows.
	Sieved bool
	// LogStart is that of the records' file, or 0.
	LogStart timestamp.Day
}
