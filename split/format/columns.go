package format

import (
	"cmp"
	"slices"

	"mrx/internal/base/simd"
	"mrx/internal/value/column"
)

// binding says which cell, group or field of a record fills a batch's column.
type binding struct{ column, source int }

// columnsOfKind returns the indexes of the fields of one kind.
func columnsOfKind(fields []column.Field, kind column.FieldKind) []int {
	var indexes []int
	for i, f := range fields {
		if f.Kind == kind {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// startBatch empties batch and gives it a column for each field.
func startBatch(batch *column.Batch, fields []column.Field) {
	batch.Columns = column.Resize(batch.Columns, len(fields))
	batch.Faults = batch.Faults[:0]
}

// sizeBatch sets the number of rows. Text is kept if it is only cut shorter.
func sizeBatch(batch *column.Batch, fields []column.Field, rows int) {
	batch.Len = rows
	batch.Starts = column.Resize(batch.Starts, rows)
	batch.Ends = column.Resize(batch.Ends, rows)
	for i, f := range fields {
		switch f.Kind {
		case column.Position, column.Name, column.Line, column.Record, column.Cells:
			v := &batch.Columns[i]
			v.Type, v.Text, v.Tags = column.Text, column.Resize(v.Text, rows), v.Tags[:0]
		}
	}
}

// setAbsent makes one value absent. A vector gets its tags only then.
func setAbsent(v *column.Vector, row int) {
	if len(v.Tags) == 0 {
		v.Tags = column.Resize(v.Tags, len(v.Text))
		clear(v.Tags)
	}
	v.Text[row], v.Tags[row] = "", column.Absent
}

func addFault(batch *column.Batch, row int, err error) {
	batch.Faults = append(batch.Faults, column.Fault{Row: row, Err: err})
}

// orderFaults sorts the faults of several passes and keeps each row's first.
func orderFaults(batch *column.Batch) {
	slices.SortStableFunc(batch.Faults, func(a, b column.Fault) int { return cmp.Compare(a.Row, b.Row) })
	batch.Faults = slices.CompactFunc(batch.Faults, func(a, b column.Fault) bool { return a.Row == b.Row })
}

// fillRecords sets each of dst to the bytes of its row.
func fillRecords(dst []string, text string, batch *column.Batch) {
	starts, ends := batch.Starts[:len(dst)], batch.Ends[:len(dst)]
	for row := range dst {
		dst[row] = text[starts[row]:ends[row]]
	}
}

// fillLines sets each of dst to the bytes of its row, less the line end.
func fillLines(dst []string, text string, batch *column.Batch, end lineEnd) {
	last := len(dst) - 1
	if last < 0 {
		return
	}
	// Only the last row can lack a newline.
	simd.Gather(dst[:last], text, batch.Starts, batch.Ends, 1)
	end.trimCRs(dst[:last])
	dst[last] = end.trim(text[batch.Starts[last]:batch.Ends[last]])
}

// columnsFix names the command, since sort and join have no --map.
const columnsFix = "name the columns with mrx run --map"
