package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
)

// plainOutputs is how many copies of a batch's text a share has room for.
const plainOutputs = 3

// multiplies reports whether a sink's copies of a batch's rows may be far larger
// than the batch. Finished output is not copied, but written as it is formatted.
func (m *mapper) multiplies() bool {
	outputs := len(m.side.Spec.Outputs)
	finished := m.Stage.Last && m.Stage.Shape == plan.Map && m.Stage.Piping == nil
	return !finished && (outputs > plainOutputs || outputs > 1 && m.program.Explodes())
}

// addInPortions hands rows on as many at a time as the share has room for.
func (m *mapper) addInPortions(rows *expr.Rows) error {
	for from := 0; from < rows.Len; {
		to, size := column.Fitting(rows.Columns, from, rows.Len, int(m.Share.Longest))
		if to-from == rows.Len && size <= int(m.Share.Longest) {
			return m.add(rows)
		}
		if size > plainOutputs*int(m.Share.Longest) {
			return &memory.ShortError{What: "a row", Need: memory.Size(size)}
		}
		if err := m.add(rows.Slice(from, to)); err != nil {
			return err
		}
		from = to
	}
	return nil
}
