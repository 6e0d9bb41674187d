package expr

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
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
			return c.once("#path "+name[cut:], []*term{x}, func() *term { return c.picked(n, x, path, x.Type != column.Mixed) })
		}
	}
}

func buildJSON(c *compiler, k call) *term {
	x := c.spelled(k.args[0])
	if len(k.args) == 2 {
		return c.picked(k.Node, x, k.quoted(1, "a path"), true)
	}
	t := c.derive(column.Mixed, &x)
	return t.byRow(func(row int32) (string, column.Tag, error) {
		if x.missing(row) {
			return "", column.Absent, nil
		}
		if !jsonscan.Valid(x.Text[row]) {
			return "", column.Absent, fmt.Errorf("%s is not JSON; %s", hint.Value(x.Text[row]), guardHint)
		}
		text, tag := jsonscan.Decode(strings.TrimSpace(x.Text[row]), &t.frame.arena)
		return text, tag, nil
	})
}

const guardHint = `where only some values are, write if(starts(x, "{"), json(x).p, "")`

// jsonPath takes one path from a column of JSON.
type jsonPath struct {
	*survey
	from   *term
	path   string
	picker *jsonscan.Picker
	// strict makes any text that is not JSON a fault. Otherwise a string that is none just lacks the path.
	strict bool
	hinted bool // the Finding has the hint of the first value that lacks the path

	found column.Vector
	arena column.Arena
}

// picked is the value at path in x, and absent where x has none. That no row has it is a mistake.
func (c *compiler) picked(n *Node, x *term, path string, strict bool) *term {
	picker, err := jsonscan.NewPicker([]string{path}, false)
	if err != nil {
		reject(n, "%w", err)
	}
	t := c.derive(column.Mixed, &x)
	p := &jsonPath{survey: c.survey(Check{checkPath, n}), from: x, path: path, picker: picker, strict: strict}
	if x.input {
		c.state.paths = append(c.state.paths, p)
	}
	into := []*column.Vector{&t.Vector}
	t.run = func(s *selection) {
		t.texts()
		t.tags()
		for _, row := range s.rows {
			if err := p.pick(row, into, &t.frame.arena); err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

func (p *jsonPath) pick(row int32, into []*column.Vector, arena *column.Arena) error {
	v, text := into[0], p.from.Text[row]
	v.Text[row], v.Tags[row] = "", column.Absent
	if p.from.missing(row) {
		return nil
	}
	if err := p.picker.Pick(word.Bytes(text), int(row), into, arena); err != nil {
		if p.strict {
			return fmt.Errorf("%s has no path %s, as it is not JSON; %s", hint.Value(text), hint.Value(p.path), guardHint)
		}
		return nil
	}
	if v.Tags[row] != column.Absent {
		p.Seen |= seenPath
	} else if !p.hinted {
		p.hinted = true
		p.Example = hint.DidYouMean(p.path, slices.Collect(pathsIn(text)))
	}
	p.Seen |= seenRow
	return nil
}

func pathsIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path := range jsonscan.Paths(text) {
			if !yield(strings.Clone(path)) {
				return
			}
		}
	}
}

// search looks for the path in all the selected rows, until one has it. The job
// may not ask for it there, but that shows that it is not mistyped.
func (p *jsonPath) search(s *selection) {
	if p.Seen.has(seenPath) {
		return
	}
	p.from.eval(s)
	n := p.from.frame.len()
	p.found.Text, p.found.Tags = column.Resize(p.found.Text, n), column.Resize(p.found.Tags, n)
	into := []*column.Vector{&p.found}
	for i := 0; i < len(s.rows) && !p.Seen.has(seenPath); i++ {
		p.arena.Reset()
		_ = p.pick(s.rows[i], into, &p.arena) // a fault counts only where the job asks
		p.Seen |= seenRow
	}
}
