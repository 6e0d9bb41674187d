package format

import (
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/value/column"
)

// rewriter writes a table's rows in the column order and dialect of another.
type rewriter struct {
	to     dialect
	escape Escape // of the rows that it is given
	order  []int
	// special marks the bytes that a cell cannot have without quotes.
	special  [256]bool
	quoteAll bool
	value    []byte
}

// newRewriter returns nil if rows can stay as they are.
func newRewriter(layout job.Layout, request Request) (*rewriter, error) {
	first := request.First
	if !first.Format.Delimited() || first.Width == 0 || layout.Width == 0 {
		return nil, nil
	}
	orderOf := columnOrder
	if request.Reading.Union {
		orderOf = unionOrder
	}
	order, err := orderOf(layout, first)
	if err != nil {
		return nil, err
	}
	w := rewriterTo(first)
	from, to := dialectOf(layout, job.Reading{}), &w.to
	if layout.Width == first.Width && slices.IsSorted(order) && from.sep == to.sep && from.quoting == to.quoting &&
		from.extraCell == to.extraCell && from.end.newline == to.end.newline && (to.spaceAfterSep || !from.spaceAfterSep) {
		return nil, nil
	}
	w.order, w.escape = order, from.escape
	return w, nil
}

func rewriterTo(layout job.Layout) *rewriter {
	w := &rewriter{to: dialectOf(layout, job.Reading{})}
	for _, c := range [...]byte{'"', '\r', '\n', w.to.sep[0]} {
		w.special[c] = true
	}
	return w
}

func (w *rewriter) rewrite(r *row, arena *column.Arena) string {
	return arena.Keep(w.appendRow(arena.Tail(r.size+len(w.order)*len(w.to.sep)+len(w.to.end.gained)), r))
}

func (w *rewriter) appendRow(out []byte, r *row) []byte {
	for i, source := range w.order {
		if i > 0 {
			if out = append(out, w.to.sep...); w.to.spaceAfterSep {
				out = append(out, ' ')
			}
		}
		if source != noCell && source < len(r.cells) {
			out = w.appendCell(out, r.cells[source])
		}
	}
	if w.to.extraCell {
		out = append(out, w.to.sep...)
	}
	return append(out, w.to.end.gained...)
}

func (w *rewriter) appendCell(out []byte, c cell) []byte {
	switch {
	case c.quoted && w.to.quoting:
		return append(append(append(out, '"'), c.text...), '"')
	case c.quoted:
		w.value = w.escape.AppendValue(w.value[:0], c.text)
		return encode.AppendEscapedTSV(out, word.String(w.value))
	case !w.quoteAll && !w.hasSpecial(c.text):
		return append(out, c.text...)
	case w.to.quoting:
		return w.to.escape.appendQuoted(out, c.text)
	}
	return encode.AppendEscapedTSV(out, c.text)
}

func (w *rewriter) hasSpecial(text string) bool {
	for i := range len(text) {
		if w.special[text[i]] {
			return true
		}
	}
	return false
}
