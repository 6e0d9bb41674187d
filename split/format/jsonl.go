package format

import (
	"mrx/internal/base/word"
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

func (j *jsonFields) fill(lines []string, batch *column.Batch, arena *column.Arena) {
	for i, c := range j.columns {
		v := &batch.Columns[c]
		v.Type, v.Tags = column.Mixed, column.Resize(v.Tags, len(lines))
		j.vectors[i] = v
	}
	for row, line := range lines {
		if err := j.picker.Pick(word.Bytes(line), row, j.vectors, arena); err != nil {
			addFault(batch, row, err)
			for _, v := range j.vectors {
				setAbsent(v, row)
			}
		}
	}
}
