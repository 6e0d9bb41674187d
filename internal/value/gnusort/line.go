package gnusort

import (
	"strings"

	"mrx/internal/value/sortkey"
)

// A Line is a line's text, without its end, and the key that Keys gives it.
type Line struct{ Key, Text string }

// LineEnd is the byte that ends a line.
func (o *Order) LineEnd() byte { return o.lineEnd }

// Compare orders two lines in full, the last resort included.
func (o *Order) Compare(a, b Line) int {
	if o.HasKeys() {
		if order := strings.Compare(a.Key, b.Key); order != 0 || !o.lastResort {
			return order
		}
	}
	if o.reverse {
		return strings.Compare(b.Text, a.Text)
	}
	return strings.Compare(a.Text, b.Text)
}

// AppendWholeKey appends bytes that are ordered as Compare orders the lines.
func (o *Order) AppendWholeKey(dst []byte, line Line) []byte {
	dst = append(dst, line.Key...)
	switch {
	case !o.lastResort:
		return dst
	case !o.reverse:
		return append(dst, line.Text...)
	}
	return sortkey.AppendInverted(dst, line.Text)
}
