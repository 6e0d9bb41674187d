package format

import (
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// rewriter writes a table's rows in the column order and dialect of another.
type rewriter struct {
	to    dialect
	order []int
	// special holds the bytes that a cell cannot have without quotes.
	special string
}

// newRewriter returns nil if rows can stay as they are.
func newRewriter(layout, first job.Layout) (*rewriter, error) {
	if !first.Format.Delimited() || first.Width == 0 || layout.Width == 0 {
		return nil, nil
	}
	order, err := columnOrder(layout, first)
	if err != nil {
		return nil, err
	}
	from, to := dialectOf(layout, job.Reading{}), dialectOf(first, job.Reading{})
	if slices.IsSorted(order) && from.sep == to.sep && from.quoting == to.quoting &&
		from.end.newline == to.end.newline && (to.spaceAfterSep || !from.spaceAfterSep) {
		return nil, nil
	}
	return &rewriter{to: to, order: order, special: "\"\r\n" + string([]byte{to.sep})}, nil
}

func (w *rewriter) rewrite(r *row, arena *column.Arena) string {
	out := arena.Tail(r.size + len(w.to.end.gained))
	for i, source := range w.order {
		if i > 0 {
			if out = append(out, w.to.sep); w.to.spaceAfterSep {
				out = append(out, ' ')
			}
		}
		switch {
		case source >= len(r.cells):
		case w.to.quoting:
			out = w.appendCSV(out, r.cells[source])
		default:
			out = appendTSV(out, r.cells[source])
		}
	}
	return arena.Keep(append(out, w.to.end.gained...))
}

func (w *rewriter) appendCSV(out []byte, c cell) []byte {
	if !c.quoted && !strings.ContainsAny(c.text, w.special) {
		return append(out, c.text...)
	}
	out = append(out, '"')
	for i := range len(c.text) {
		if out = append(out, c.text[i]); c.text[i] == '"' && !c.quoted {
			out = append(out, '"')
		}
	}
	return append(out, '"')
}

func appendTSV(out []byte, c cell) []byte {
	for i := 0; i < len(c.text); i++ {
		switch b := c.text[i]; {
		case b == '\t':
			out = append(out, `\t`...)
		case b == '\r':
			out = append(out, `\r`...)
		case b == '\n':
			out = append(out, `\n`...)
		case b == '"' && c.quoted:
			out = append(out, '"')
			i++
		default:
			out = append(out, b)
		}
	}
	return out
}
