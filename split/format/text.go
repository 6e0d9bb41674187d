package format

import (
	"fmt"

	"mrx/internal/base/hint"
	"mrx/internal/base/simd"
	"mrx/internal/value/column"
)

// textFields fills columns with the fields that runs of blanks separate.
type textFields struct {
	wanted []textColumn
	// most is the number of fields that a record may have, or 0 for any.
	most   int
	blanks simd.Blanks
	spans  []simd.Span
}

// textColumn is the column of a batch that holds field(position).
type textColumn struct{ column, position int }

func newTextFields(fields []column.Field, complete, joined bool) *textFields {
	// The line ends inside a joined record separate fields too.
	t := &textFields{blanks: simd.NewBlanks(joined)}
	for _, i := range columnsOfKind(fields, column.Position) {
		t.wanted = append(t.wanted, textColumn{i, fields[i].Position})
		if complete {
			t.most = max(t.most, fields[i].Position)
		}
	}
	return t
}

func (t *textFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	t.spans = column.Resize(t.spans, len(lines))
	for _, w := range t.wanted {
		if w.position > 0 {
			t.blanks.Field(t.spans, lines, w.position-1)
		} else {
			t.blanks.FieldFromEnd(t.spans, lines, -w.position-1)
		}
		v := &batch.Columns[w.column]
		spans, dst := t.spans[:len(lines)], v.Text[:len(lines)]
		for row, span := range spans {
			dst[row] = lines[row][span.From:span.To]
			if span.To == 0 {
				setAbsent(v, row)
			}
		}
	}
	if t.most == 0 {
		return
	}
	t.blanks.Field(t.spans, lines, t.most)
	for row, span := range t.spans {
		if span.To != 0 {
			addFault(batch, row, fmt.Errorf("%s lies beyond the %s of the first records, so it has no column; "+columnsFix+", or with --pattern",
				hint.Value(lines[row][span.From:]), hint.Plural(int64(t.most), "field")))
		}
	}
}
