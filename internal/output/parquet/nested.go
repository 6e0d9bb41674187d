package parquet

import (
	"slices"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
)

// shred deals a value, which is JSON if it is nested, out to the leaves of n.
// rep is the repetition level of the first thing that each leaf gets.
func (e *Encoder) shred(n *node, text string, tag column.Tag, rep uint8) error {
	switch {
	case isNull(text, tag) && n.required:
		return misfit(n, text)
	case isNull(text, tag):
		e.endPath(n, n.def-1, rep)
		return nil
	case n.children == nil:
		if n.typ.Kind == job.KindJSON {
			text = e.source(text, tag)
		}
		b := &e.buffers[n.first]
		b.mark = decimal.Point
		b.add([]string{text}, false)
		b.addLevels(n.def, rep)
		return nil
	case n.typ.Nesting == job.List:
		return e.shredList(n, text, rep)
	}
	start := len(e.members)
	all, isObject := jsonscan.AppendMembers(e.members, text, &e.arena)
	e.members = all
	defer func() { e.members = e.members[:start] }()
	switch {
	case !isObject:
		return misfit(n, text)
	case n.typ.Nesting == job.Map:
		return e.shredMap(n, all[start:], rep)
	}
	return e.shredStruct(n, all[start:], rep)
}

// endPath notes in each leaf of n that its path is defined only up to def.
func (e *Encoder) endPath(n *node, def, rep uint8) {
	for i := n.first; i < n.end; i++ {
		e.buffers[i].addNull()
		e.buffers[i].addLevels(def, rep)
	}
}

func (e *Encoder) shredList(n *node, array string, rep uint8) error {
	if array == "[]" {
		e.endPath(n, n.def, rep)
		return nil
	}
	elements := 0
	for text, tag := range jsonscan.Elements(array, &e.arena) {
		if err := e.shred(n.children[0], text, tag, rep); err != nil {
			return err
		}
		elements, rep = elements+1, n.rep+1
	}
	if elements == 0 {
		return misfit(n, array)
	}
	return nil
}

func (e *Encoder) shredMap(n *node, members []jsonscan.Member, rep uint8) error {
	if len(members) == 0 {
		e.endPath(n, n.def, rep)
	}
	for _, member := range members {
		if err := e.shred(n.children[0], member.Name, column.String, rep); err != nil {
			return err
		}
		text, tag := jsonscan.Decode(member.Value, &e.arena)
		if err := e.shred(n.children[1], text, tag, rep); err != nil {
			return err
		}
		rep = n.rep + 1
	}
	return nil
}

// shredStruct finds fields by name where it must, as files may differ in theirs.
func (e *Encoder) shredStruct(n *node, members []jsonscan.Member, rep uint8) error {
	for i, field := range n.typ.Fields {
		at := i
		if at >= len(members) || members[at].Name != field.Name {
			at = slices.IndexFunc(members, func(m jsonscan.Member) bool { return m.Name == field.Name })
		}
		text, tag := "", column.Absent
		if at >= 0 {
			text, tag = jsonscan.Decode(members[at].Value, &e.arena)
		}
		if err := e.shred(n.children[i], text, tag, rep); err != nil {
			return err
		}
	}
	return nil
}
