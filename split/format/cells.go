package format

import (
	"strings"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// cellWriter fills the column of kind Cells. A row without quotes is already in
// that form, and so costs far less than a column for each of its cells.
type cellWriter struct {
	column int
	// plain says that the table is written as the result is, apart from its quotes.
	plain bool
	*rewriter
}

// newCellWriter returns nil if the request has no such column.
func newCellWriter(layout job.Layout, request Request, d *dialect) (*cellWriter, error) {
	columns := columnsOfKind(request.Fields, column.Cells)
	if len(columns) == 0 {
		return nil, nil
	}
	reordering, err := newRewriter(layout, request)
	if err != nil {
		return nil, err
	}
	w := &cellWriter{column: columns[0], rewriter: rewriterTo(job.Layout{Format: request.First.Format, Sep: request.First.Sep, Newline: '\n', LineEnd: "\n"})}
	if reordering != nil {
		w.order = reordering.order
		return w, nil
	}
	w.plain = !layout.Irregular() && !layout.SpaceAfterSep && d.named == d.width && layout.Newline == '\n'
	for i := range layout.Width {
		w.order = append(w.order, i)
	}
	return w, nil
}

func (s *tableScanner) fillCells(text string, batch *column.Batch) {
	w, lines := s.cells, batch.Columns[s.cells.column].Text
	fillLines(lines, text, batch, s.end)
	for n, line := range lines {
		if w.plain && (!s.quoting || strings.IndexByte(line, '"') < 0) && strings.IndexByte(line, '\r') < 0 {
			continue
		}
		s.parse(text[batch.Starts[n]:batch.Ends[n]], End, &s.row)
		for i, c := range s.row.cells {
			s.row.cells[i] = cell{text: s.escape.value(c, &s.arena)}
		}
		lines[n] = strings.TrimSuffix(w.rewrite(&s.row, &s.arena), "\n")
	}
}
