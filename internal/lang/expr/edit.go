package expr

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// Action is what a Change does to a JSON object.
type Action string

const (
	// Prepend and Append set a key. It keeps its place if the object has it, and goes at that end if not.
	Prepend Action = "prepend"
	Append  Action = "append"
	// Drop removes a key, or a path such as req.headers.
	Drop Action = "drop"
	// Rename gives a key the name that is the Change's Value, a string.
	Rename Action = "rename"
)

// Change is one change to a JSON object. Drops come before the others.
type Change struct {
	Action Action
	Name   string
	Value  *Node // nil for Drop
}

// editFunc is a function that no user can spell. Its arguments are the object,
// and the action, name and value of each change.
const editFunc = "#edit"

// Edited returns an expression that gives a JSON object with changes. Its other keys keep their order.
func Edited(object *Node, changes []Change) *Node {
	n := &Node{Op: OpCall, Func: editFunc, Text: "*", Args: []*Node{object}}
	for _, change := range changes {
		if change.Value == nil {
			change.Value = &Node{Op: OpString}
		}
		n.Args = append(n.Args, &Node{Op: OpString, Value: string(change.Action)}, &Node{Op: OpString, Value: change.Name}, change.Value)
	}
	return n
}

// editor writes objects with changes.
type editor struct {
	dropped []string
	renamed [][2]string // the old name and the new
	set     []setKey
	members []jsonscan.Member // a stack, for the objects inside
	arena   column.Arena
}

type setKey struct {
	name, key string // key is name in JSON, with its colon
	atFront   bool
	value     *term
	inPlace   bool // in the current object
}

func buildEdit(c *compiler, k call) *term {
	e, args := new(editor), []*term{k.args[0]}
	for i := 1; i < len(k.Args); i += 3 {
		switch action, name, value := Action(k.Args[i].Value), k.Args[i+1].Value, k.Args[i+2]; action {
		case Drop:
			e.dropped = append(e.dropped, name)
		case Rename:
			e.renamed = append(e.renamed, [2]string{name, value.Value})
		case Prepend, Append:
			e.set = append(e.set, setKey{name: name, key: string(jsonscan.AppendString(nil, name)) + ":", atFront: action == Prepend})
			args = append(args, c.spelled(k.args[i+2]))
		}
	}
	t := c.deriveAll(column.Text, args)
	for i := range e.set {
		e.set[i].value = args[1+i]
	}
	t.run = func(s *selection) {
		out, objects := t.texts(), args[0].Text
		for _, row := range s.rows {
			edited, err := e.appendEdited(t.frame.arena.Tail(len(objects[row])+32*len(e.set)), objects[row], int(row))
			if err != nil {
				t.frame.fault(row, err)
				edited = append(edited, "{}"...)
			}
			out[row] = t.frame.keep(edited)
		}
	}
	return t
}

func (e *editor) appendEdited(dst []byte, object string, row int) (_ []byte, err error) {
	e.arena.Reset()
	members, isObject := jsonscan.AppendMembers(e.members[:0], object, &e.arena)
	e.members = members
	if !isObject {
		return dst, fmt.Errorf("%s is not an object, so it has no columns to keep", hint.Value(object))
	}
	members = slices.DeleteFunc(members, func(m jsonscan.Member) bool { return slices.Contains(e.dropped, m.Name) })
	for i := range e.set {
		e.set[i].inPlace = slices.ContainsFunc(members, func(m jsonscan.Member) bool { return m.Name == e.set[i].name })
	}
	start := len(dst)
	dst = e.appendNew(append(dst, '{'), row, true)
	for _, m := range members {
		if at := slices.IndexFunc(e.set, func(s setKey) bool { return s.name == m.Name }); at >= 0 {
			dst = e.set[at].appendTo(dst, row)
			continue
		}
		if dst, err = e.appendKey(dst, m); err != nil {
			return dst[:start], err
		}
		dst = append(e.appendValue(append(dst, ':'), m.Value, m.Name), ',')
	}
	return closeObject(e.appendNew(dst, row, false)), nil
}

// appendNew appends, for one end of the object, the keys that it lacks.
func (e *editor) appendNew(dst []byte, row int, atFront bool) []byte {
	for i := range e.set {
		if s := &e.set[i]; s.atFront == atFront && !s.inPlace {
			dst = s.appendTo(dst, row)
		}
	}
	return dst
}

func (s *setKey) appendTo(dst []byte, row int) []byte {
	dst = append(dst, s.key...)
	switch text, tag := s.value.Text[row], s.value.Tag(row); {
	case tag == column.Absent:
		dst = append(dst, "null"...)
	case tag == column.Literal && s.value.Type == column.Mixed:
		dst = append(dst, text...)
	default:
		dst = jsonscan.AppendString(dst, text)
	}
	return append(dst, ',')
}

func (e *editor) appendKey(dst []byte, m jsonscan.Member) ([]byte, error) {
	if at := slices.IndexFunc(e.renamed, func(r [2]string) bool { return r[0] == m.Name }); at >= 0 {
		return jsonscan.AppendString(dst, e.renamed[at][1]), nil
	}
	if slices.ContainsFunc(e.renamed, func(r [2]string) bool { return r[1] == m.Name }) {
		return dst, fmt.Errorf("--rename: the record already has %s; --drop that, or choose another name", hint.Value(m.Name))
	}
	return append(dst, m.Key...), nil
}

// appendValue appends the value at a path, less what is dropped inside it.
func (e *editor) appendValue(dst []byte, value, path string) []byte {
	leadsInside := func(dropped string) bool {
		return len(dropped) > len(path) && dropped[len(path)] == '.' && strings.HasPrefix(dropped, path)
	}
	if value[0] != '{' && value[0] != '[' {
		return append(dst, value...)
	}
	if value[0] == '[' || !slices.ContainsFunc(e.dropped, leadsInside) {
		return append(dst, jsonscan.Compact(value, &e.arena)...)
	}
	outer := len(e.members)
	e.members, _ = jsonscan.AppendMembers(e.members, value, &e.arena)
	dst = append(dst, '{')
	for _, m := range e.members[outer:] {
		inner := e.arena.Keep(append(append(append(e.arena.Tail(len(path)+1+len(m.Name)), path...), '.'), m.Name...))
		if !slices.Contains(e.dropped, inner) {
			dst = append(e.appendValue(append(append(dst, m.Key...), ':'), m.Value, inner), ',')
		}
	}
	e.members = e.members[:outer]
	return closeObject(dst)
}

// closeObject ends an object whose members each end with a comma.
func closeObject(dst []byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, '}')
}
