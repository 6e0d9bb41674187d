package expr

import (
	"slices"
	"strconv"
	"strings"

	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// compiler turns nodes into terms. Equal expressions become one term, so that a
// batch computes each once. A mistake unwinds to Compile.
type compiler struct {
	Spec
	scope      Scope
	state      *state
	functions  []Function
	terms      map[string]*term
	calls      map[*Node]*term // a name makes one node part of many
	patterns   []*pattern.Pattern
	lists      map[*Node]*Node // the subject of each chain that is one look-up
	lastID     int
	mayExplode bool
	explosion  *explosion
}

func newCompiler(spec Spec, scope Scope, s *state) *compiler {
	s.records.state, s.pieces.state, s.markers = s, s, spec.Missing
	return &compiler{
		Spec: spec, scope: scope, state: s, functions: slices.Concat(Operators(), Functions(), cellFunctions()),
		terms: map[string]*term{}, calls: map[*Node]*term{}, lists: map[*Node]*Node{},
	}
}

func reject(n *Node, format string, args ...any) { panic(n.Errorf(format, args...)) }

func (c *compiler) compile(n *Node) *term {
	switch n.Op {
	case OpNumber:
		return c.constantOf(n, column.Number, &c.state.records)
	case OpString:
		return c.constantOf(n, column.Text, &c.state.records)
	case OpTruth:
		return c.constantOf(n, truth, &c.state.records)
	case OpInput:
		return c.input(n, n.Index, n.Type)
	case OpField, OpName:
		return c.field(n)
	}
	t := c.calls[n]
	if t == nil {
		t = c.list(n)
		if t == nil {
			t = c.apply(n)
		}
		c.calls[n] = t
	}
	if !t.constant {
		t.node = n
	}
	return t
}

func (c *compiler) apply(n *Node) *term {
	f := c.lookup(n)
	args := make([]*term, len(n.Args))
	for i, arg := range n.Args {
		args[i] = c.compile(arg)
	}
	return c.once(f.Name, args, func() *term { return f.build(c, call{n, args}) })
}

func (c *compiler) lookup(n *Node) Function {
	if slices.Contains(c.Reducers, n.Func) {
		reject(n, "%s is a reducer: it belongs in --reduce, outside other reducers; to use its result, name it and add a stage with `then`", n.Func)
	}
	f, err := findFunction(c.functions, n, c.Reducers)
	if err != nil {
		panic(err)
	}
	return f
}

// once builds the term that does op to args, unless there is one.
func (c *compiler) once(op string, args []*term, build func() *term) *term {
	key := []byte(op)
	for _, arg := range args {
		key = strconv.AppendInt(append(key, ' '), int64(arg.id), 10)
	}
	t := c.terms[string(key)]
	if t == nil {
		t = build()
		c.terms[string(key)] = t
	}
	return t
}

func (c *compiler) leaf(n *Node, typ column.Type, f *frame) *term {
	c.lastID++
	return &term{Vector: column.Vector{Type: typ}, id: c.lastID, frame: f, node: n, mark: c.Mark}
}

// derive starts a term that is computed from args. If any of them has a value
// for each piece of an explosion, it replaces the others with ones that do.
func (c *compiler) derive(typ column.Type, args ...**term) *term {
	t := c.leaf((*args[0]).node, typ, &c.state.records)
	for _, arg := range args {
		if (*arg).frame != &c.state.records {
			t.frame = (*arg).frame
		}
	}
	for _, arg := range args {
		*arg = c.in(t.frame, *arg)
		t.needs = append(t.needs, *arg)
	}
	return t
}

// deriveAll is derive for a list of arguments.
func (c *compiler) deriveAll(typ column.Type, args []*term) *term {
	places := make([]**term, len(args))
	for i := range args {
		places[i] = &args[i]
	}
	return c.derive(typ, places...)
}

func (c *compiler) field(n *Node) *term {
	f := n.Field
	if part, ok := recordPart(f.Name); ok && n.Op == OpName && !c.scope.Has(f.Name) {
		f = part
	}
	if n.Op == OpName && strings.EqualFold(f.Name, "null") {
		reject(n, `null is not a value to compare with; x == "" holds where x is null, absent or empty, and a column of this name is field(%q)`, f.Name)
	}
	index, typ, err := c.scope.Bind(n, f)
	if err == nil {
		return c.input(n, index, typ)
	}
	if t := c.within(n, f.Name); t != nil {
		return t
	}
	if _, placed := err.(*Error); !placed {
		err = n.Errorf("%w", err)
	}
	panic(err)
}

func (c *compiler) input(n *Node, index int, typ column.Type) *term {
	if typ == column.Decimal {
		return c.decimalInput(n, index)
	}
	t := c.once("#"+strconv.Itoa(index), nil, func() *term {
		t := c.leaf(n, typ, &c.state.records)
		t.input, t.infinite = true, typ == column.Number
		t.Type, t.mark = c.unmarked(typ)
		t.run = func(*selection) {
			v := &t.frame.state.batch.Columns[index]
			t.Dict, t.Codes = v.Dict, v.Codes
			if typ.Numeric() {
				t.Num = v.Num[:t.frame.len()]
			} else {
				t.Text, t.Tags = v.Text[:t.frame.len()], v.Tags[:min(len(v.Tags), t.frame.len())]
			}
			t.setComplete()
		}
		return t
	})
	t.node = n
	return t
}

// constantOf fills its rows once, and again only for a larger batch.
func (c *compiler) constantOf(n *Node, typ column.Type, f *frame) *term {
	key := strings.Join([]string{"=", strconv.Itoa(int(typ)), strconv.FormatBool(f == &c.state.records), n.String()}, " ")
	t := c.once(key, nil, func() *term {
		t := c.leaf(n, typ, f)
		t.constant = true
		t.run = func(*selection) {
			switch {
			case typ == truth:
				t.holds = repeat(t.holds, n.Value == "true", f.len())
			case typ.Numeric():
				t.Num = repeat(t.Num, n.Number, f.len())
			default:
				t.Text = repeat(t.Text, n.Value, f.len())
			}
			t.setComplete()
		}
		return t
	})
	t.node = n
	return t
}

// computed returns a numeric constant that stands for the expression n.
func (c *compiler) computed(n *Node, typ column.Type, value decimal.Num) *term {
	return c.constantOf(&Node{Op: OpNumber, Text: n.Text, Number: value, source: n.source, at: n.at}, typ, &c.state.records)
}

func repeat[T any](s []T, value T, n int) []T {
	if n > cap(s) {
		s = make([]T, n+n/4)
		for i := range s {
			s[i] = value
		}
	}
	return s[:n]
}

// call is a function's node, and its arguments compiled.
type call struct {
	*Node
	args []*term
}

// quoted returns an argument that has to be a string constant.
func (k call) quoted(i int, what string) string {
	if !k.args[i].isString() {
		reject(k.Args[i], "%s must be a quoted string", what)
	}
	return k.args[i].node.Value
}

func (t *term) isString() bool { return t.constant && t.node.Op == OpString }
