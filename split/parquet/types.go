package parquet

import (
	"fmt"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// TypeOf returns the type that a field has in a Parquet layout. A path into a list
// or a map is no field: it is picked from the JSON of its column.
func TypeOf(names []string, schema job.Schema, f column.Field) (job.ColumnType, error) {
	at, exists := f.Place(len(names))
	if f.Kind == column.Name {
		var err error
		at, err = format.FindName(names, f.Name)
		if exists = err == nil; !exists {
			if member, ok := schema.Members[f.Name]; ok {
				return member, nil
			}
			return job.ColumnType{}, err
		}
	}
	if !exists {
		return job.ColumnType{}, noPosition(f.Position, len(names))
	}
	return schema.Columns[at], nil
}

// Bind returns how batches hold a field of kind Name or Position.
func Bind(names []string, schema job.Schema, f column.Field) (column.Type, error) {
	t, err := TypeOf(names, schema, f)
	if t.Kind == job.KindVaried {
		return column.Text, err // or one file's 7 and another's "7" would be two keys
	}
	return heldAs(t), err
}

func heldAs(t job.ColumnType) column.Type {
	switch t.Kind {
	case job.KindInteger, job.KindFloat, job.KindNumbers:
		return column.Number
	case job.KindDecimal:
		return column.Decimal
	case job.KindTimestamp:
		return column.Time
	default:
		return column.Mixed
	}
}

func noPosition(position, width int) error {
	return fmt.Errorf("there is no field(%d): the last column is field(%d)", position, width)
}
