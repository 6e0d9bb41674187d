package format

import (
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// jsonFields checks every record, and fills columns with the values at their paths.
type jsonFields struct {
	picker  *jsonscan.Picker
	columns []int
	vectors []*column.Vector
}

func newJSONFields(request Request) (*jsonFields, error) {
	j := &jsonFields{columns: columnsOfKind(request.Fields, column.Name)}
	j.vectors = make([]*column.Vector, len(j.columns))
	paths := make([]string, len(j.columns))
	for i, c := range j.columns {
		paths[i] = request.Fields[c].Name
	}
	var err error
	j.picker, err = jsonscan.NewPicker(paths, request.Complete)
	return j, err
}

// bind points vectors at the columns of a batch that has its size.
func (j *jsonFields) bind(batch *column.Batch) {
	for i, c := range j.columns {
		v := &batch.Columns[c]
		v.Type, v.Tags = column.Mixed, column.Resize(v.Tags, batch.Len)
		j.vectors[i] = v
	}
}

func (j *jsonFields) refuse(batch *column.Batch, row int, err error) {
	addFault(batch, row, err)
	for _, v := range j.vectors {
		setAbsent(v, row)
	}
}

func (j *jsonFields) fill(lines []string, batch *column.Batch, arena *column.Arena) {
	j.bind(batch)
	j.picker.PickLines(lines, j.vectors, arena, func(row int, err error) { j.refuse(batch, row, err) })
}
