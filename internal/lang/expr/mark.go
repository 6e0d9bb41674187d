package expr

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// Computed numbers have a decimal point even where the input has a comma, so a
// term knows which mark its text has.
const (
	// twoMarks is the mark of text that may come from either.
	twoMarks = decimal.Mark(255)
	// TwoMarked is the type of such text on its way to a later stage.
	TwoMarked = column.Type(254)
)

// markOf is the decimal mark of text that is made of the given parts.
func (c *compiler) markOf(parts ...*term) decimal.Mark {
	var read, computed, literal bool
	for _, part := range parts {
		switch {
		case part.constant && !strings.Contains(part.node.Value, ","):
		case part.mark == twoMarks:
			return twoMarks
		case part.mark == c.Mark:
			read = true
		case part.Type == column.Mixed:
			literal = true // its tags go with it, and tell the mark
		default:
			computed = true
		}
	}
	switch {
	case read && computed && c.Mark == decimal.Comma:
		return twoMarks
	case !read && (computed || literal):
		return decimal.Point
	}
	return c.Mark
}

// hidesMark reports whether only its type can tell a later stage t's mark.
func (c *compiler) hidesMark(t *term) bool {
	return c.Mark == decimal.Comma && t.Type == column.Text && t.mark != c.Mark
}

// marked is t with a type that tells its mark.
func (c *compiler) marked(t *term) *term {
	switch {
	case !c.hidesMark(t):
		return t
	case t.mark == twoMarks:
		return c.retyped(t, TwoMarked)
	}
	return c.retyped(t, column.Pointed)
}

// unmarked undoes marked, for a column of the batch.
func (c *compiler) unmarked(typ column.Type) (column.Type, decimal.Mark) {
	switch {
	case typ == column.Pointed:
		return column.Text, decimal.Point
	case typ == TwoMarked:
		return column.Text, twoMarks
	case c.Mark == decimal.Comma && (typ == column.Bytes || typ == column.Natural):
		return typ, twoMarks
	}
	return typ, c.Mark
}

// readingMark is the mark with which t's text is read, once oneReading has passed it.
func (t *term) readingMark() decimal.Mark {
	if t.mark == twoMarks {
		return decimal.Comma
	}
	return t.mark
}

// oneReading is x where its text is read as numbers. A number such as 1.500 is
// a fault if it may be either computed or the input's.
func (c *compiler) oneReading(x *term) *term {
	if x.mark != twoMarks {
		return x
	}
	t := c.derive(x.Type, &x)
	t.run = func(s *selection) {
		t.share(&x.Vector)
		for _, row := range s.rows {
			if text := x.Text[row]; strings.Contains(text, ".") && !strings.Contains(text, ",") {
				if _, status := decimal.Parse(text, decimal.Point); status == decimal.OK {
					t.frame.fault(row, fmt.Errorf("%s has two readings, as this text mixes computed numbers (1.5) with the input's (1,5); "+
						"keep them numbers, with round(x, digits) and num(x)", hint.Value(text)))
				}
			}
		}
	}
	return t
}
