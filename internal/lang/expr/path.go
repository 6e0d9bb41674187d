package expr

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"mrx/internal/base/hint"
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

	// rows are those that have a value to look in, lines those values, and found what they have at the path.
	rows  []int32
	lines []string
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
	t.run = func(s *selection) {
		texts, tags := t.texts(), t.tags()
		for _, row := range s.rows {
			texts[row], tags[row] = "", column.Absent
		}
		p.pick(s.rows, &t.frame.arena, t.frame.fault)
		for i, row := range p.rows {
			texts[row], tags[row] = p.found.Text[i], p.found.Tags[i]
		}
	}
	return t
}

// pick looks for the path in some rows, and tells fault of those that are bad.
func (p *jsonPath) pick(rows []int32, arena *column.Arena, fault func(row int32, err error)) {
	p.rows, p.lines = p.rows[:0], p.lines[:0]
	for _, row := range rows {
		if !p.from.missing(row) {
			p.rows, p.lines = append(p.rows, row), append(p.lines, p.from.Text[row])
		}
	}
	found := &p.found
	found.Text, found.Tags = column.Resize(found.Text, len(p.rows)), column.Resize(found.Tags, len(p.rows))
	p.picker.PickLines(p.lines, []*column.Vector{found}, arena, func(i int, _ error) {
		if p.strict {
			fault(p.rows[i], fmt.Errorf("%s has no path %s, as it is not JSON; %s", hint.Value(p.lines[i]), hint.Value(p.path), guardHint))
		}
		found.Text[i], found.Tags[i], p.lines[i] = "", column.Absent, ""
	})
	for i, line := range p.lines {
		switch {
		case line == "":
			continue
		case found.Tags[i] != column.Absent:
			p.Seen |= seenPath
		case !p.hinted:
			p.hinted = true
			p.Example = hint.DidYouMean(p.path, slices.Collect(pathsIn(line)))
		}
		p.Seen |= seenRow
	}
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

// search looks for the path in all the selected rows, unless one has had it. The job
// may not ask for it there, but that shows that it is not mistyped.
func (p *jsonPath) search(s *selection) {
	if p.Seen.has(seenPath) {
		return
	}
	p.from.eval(s)
	p.arena.Reset()
	p.pick(s.rows, &p.arena, func(int32, error) {}) // a fault counts only where the job asks
	if len(s.rows) > 0 {
		p.Seen |= seenRow
	}
}
