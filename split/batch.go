package split

import (
	"io"

	"mrx/internal/value/column"
)

// Records is one piece of an input, as batches of the fields that a job reads.
// Scanned text is one kind, and Parquet another.
type Records interface {
	// Next fills b with at least one record, but for its columns of kind File.
	// After the last it returns io.EOF, and otherwise an *Error.
	Next(b *column.Batch) error
	// Raw returns a record of the latest batch as text, with a line end.
	Raw(row int) string
	// Blame returns err as the fault of a record of the latest batch.
	Blame(row int, err error) error
}

// Batch is some records of a split, with the Records that can tell where they stood.
type Batch struct {
	column.Batch
	// FileIndex is the Index of the records' File.
	FileIndex int

	Records
	// data is what Starts and Ends point into, in a batch of text.
	data []byte
}

// drain hands each batch of a piece to visit.
func (r *Reader) drain(piece Piece, records Records, visit func(*Batch) error) error {
	b := &r.batch
	b.Records, b.FileIndex = records, piece.File.Index
	for {
		if err := records.Next(&b.Batch); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		r.addFile(piece.File)
		if err := visit(b); err != nil {
			return err
		}
	}
}

// addFile fills the columns that name the records' file.
func (r *Reader) addFile(file File) {
	b := &r.batch
	for i, field := range r.Fields {
		if v := &b.Columns[i]; field.Kind == column.File {
			v.Type, v.Text, v.Tags = column.Text, column.Resize(v.Text, b.Len), nil
			for row := range v.Text {
				v.Text[row] = file.Name
			}
		}
	}
}
