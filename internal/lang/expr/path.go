package expr

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
)

// within reads a name such as x.p or x[0] as a path into the JSON column x. It
// returns nil if there is no such column.
func (c *compiler) within(n *Node, name string) *term {
	for cut := len(name); ; {
		if cut = strings.LastIndexAny(name[:cut], ".["); cut <= 0 {
			return nil
		}
		index, typ, err := c.scope.Bind(n, column.Field{Kind: column.Name, Name: name[:cut]})
		if err == nil && !typ.Numeric() {
			x, path := c.input(n, index, typ), strings.TrimPrefix(name[cut:], ".")
			return c.once("#path "+name[cut:], []*term{x}, func() *term { return c.picked(x, path) })
		}
	}
}

// picked is the value at path in x, and absent where x has none. A table's
// text is read as JSON.
func (c *compiler) picked(x *term, path string) *term {
	picker, err := jsonscan.NewPicker([]string{path}, false)
	if err != nil {
		reject(x.node, "%w", err)
	}
	t := c.derive(column.Mixed, &x)
	into := []*column.Vector{&t.Vector}
	t.run = func(s *selection) {
		out, tags := t.texts(), t.tags()
		for _, row := range s.rows {
			out[row], tags[row] = "", column.Absent
			text := x.Text[row]
			if decimal.IsMissing(text) || x.Type == column.Mixed && x.Tag(int(row)) != column.Literal {
				continue
			}
			if err := picker.Pick(word.Bytes(text), int(row), into, &t.frame.arena); err != nil {
				t.frame.fault(row, fmt.Errorf("%s has no path %s: %w", hint.Value(text), hint.Value(path), err))
			}
		}
	}
	return t
}
