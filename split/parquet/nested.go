package parquet

import (
	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// stepSize is how many entries a leaf of a nested column decodes at a time.
const stepSize = 256

var errFewRows = damaged("a column has fewer rows than its row group")

// stepper gives a cursor's entries one by one.
type stepper struct {
	*cursor
	at, n int // in cursor.out
	err   error
}

// ready reports whether there is an entry at at.
func (s *stepper) ready() bool {
	if s.at == s.n && s.err == nil {
		if s.err = s.fill(); s.err == nil && s.left > 0 {
			n := min(s.left, stepSize)
			if s.err = s.read(n); s.err == nil {
				s.at, s.n = 0, n
			}
		}
	}
	return s.at < s.n
}

// def is the definition level of the next entry, which has to be there.
func (s *stepper) def() uint32 {
	switch {
	case !s.ready():
		if s.err == nil {
			s.err = errFewRows
		}
		return 0
	case len(s.defs) == 0:
		return s.leaf.def
	}
	return s.defs[s.at]
}

// rep is the repetition level of the next entry. After the last, it is that of a new row.
func (s *stepper) rep() uint32 {
	if s.leaf.rep == 0 || !s.ready() {
		return 0
	}
	return s.reps[s.at]
}

func (s *stepper) skip() {
	if s.def(); s.err == nil {
		s.at++
	}
}

func (s *stepper) skipRows(n int64) {
	for ; n > 0 && s.err == nil; n-- {
		for s.skip(); s.rep() > 0; {
			s.skip()
		}
	}
}

// shape is a part of a nested column, with the wrappers of lists and maps taken off.
type shape struct {
	form form
	// def is the level from which it is not null. That from which a list or a map has
	// elements is filled, and rep is the level at which its next one starts.
	def, filled, rep uint32
	// parts are a struct's fields, a list's element, or a map's key and value.
	parts  []*shape
	key    string // in its struct, as JSON with a colon
	leaves []*stepper
}

type form uint8

const (
	valueForm form = iota
	structForm
	listForm
	mapForm
)

// shapeOf follows the format's rules for the lists and maps of older writers too.
// If n is repeated, it stands for a list of itself unless it is one's element.
func shapeOf(n *node, isElement bool, open func(*node) *cursor) *shape {
	s := &shape{def: n.def}
	var inner *node // the repeated group of a list or a map
	if n.grouping != asStruct && len(n.children) == 1 && n.children[0].repeated {
		inner = n.children[0]
		s.form, s.filled, s.rep = listForm, inner.def, inner.rep
	}
	switch {
	case n.repeated && !isElement:
		s = &shape{form: listForm, filled: n.def, rep: n.rep, parts: []*shape{shapeOf(n, true, open)}}
	case n.isLeaf():
		s.leaves = []*stepper{{cursor: open(n)}}
	case inner == nil:
		s.form = structForm
		for _, child := range n.children {
			part := shapeOf(child, false, open)
			part.key, s.parts = string(jsonscan.AppendString(nil, child.name))+":", append(s.parts, part)
		}
	case n.grouping == asMap && len(inner.children) == 2:
		s.form, s.parts = mapForm, []*shape{shapeOf(inner.children[0], false, open), shapeOf(inner.children[1], false, open)}
	case len(inner.children) != 1 || inner.children[0].repeated || inner.name == "array" || inner.name == n.name+"_tuple":
		s.parts = []*shape{shapeOf(inner, true, open)}
	default:
		s.parts = []*shape{shapeOf(inner.children[0], false, open)}
	}
	for _, part := range s.parts {
		s.leaves = append(s.leaves, part.leaves...)
	}
	return s
}

func (s *shape) skip() {
	for _, leaf := range s.leaves {
		leaf.skip()
	}
}

// appendJSON appends the next value, but gives up once dst is longer than most.
func (s *shape) appendJSON(dst []byte, most int) []byte {
	first := s.leaves[0]
	switch def := first.def(); {
	case def < s.def || first.err != nil:
		s.skip()
		return append(dst, "null"...)
	case s.form == valueForm:
		first.at++
		return appendValue(dst, &first.out, first.at-1)
	case s.form == structForm:
		lead := byte('{')
		for _, part := range s.parts {
			dst, lead = part.appendJSON(append(append(dst, lead), part.key...), most), ','
		}
		return append(dst, '}')
	case def < s.filled:
		s.skip()
		return append(dst, s.brackets()...)
	}
	for lead := s.brackets()[0]; ; lead = ',' {
		start := len(dst) + 1
		if dst = s.parts[0].appendJSON(append(dst, lead), most); s.form == mapForm {
			if dst[start] != '"' {
				dst = jsonscan.AppendString(dst[:start], string(dst[start:]))
			}
			dst = s.parts[1].appendJSON(append(dst, ':'), most)
		}
		if first.rep() < s.rep || len(dst) > most {
			return append(dst, s.brackets()[1])
		}
	}
}

func (s *shape) brackets() string {
	if s.form == mapForm {
		return "{}"
	}
	return "[]"
}

func appendValue(dst []byte, v *column.Vector, row int) []byte {
	switch v.Tag(row) {
	case column.Absent:
		return append(dst, "null"...)
	case column.Literal:
		return append(dst, v.Text[row]...)
	default:
		return jsonscan.AppendString(dst, v.Text[row])
	}
}

// nested reads a struct, a list or a map as JSON.
type nested struct {
	*shape
	out   column.Vector
	arena column.Arena
}

func (n *nested) reset() {
	n.arena.Reset()
	n.out.Text, n.out.Tags = n.out.Text[:0], n.out.Tags[:0]
}

// addRow reads one more row of at most longest bytes, and returns its length.
func (n *nested) addRow(longest int) (int, error) {
	value := n.appendJSON(n.arena.Tail(64), longest)
	for _, leaf := range n.leaves {
		if leaf.err != nil {
			return 0, leaf.blame(leaf.err)
		}
	}
	switch {
	case len(value) > longest:
		return 0, &memory.ShortError{What: "a nested value", Need: memory.Size(len(value))}
	case word.String(value) == "null":
		n.out.Text, n.out.Tags = append(n.out.Text, ""), append(n.out.Tags, column.Absent)
	default:
		n.out.Text, n.out.Tags = append(n.out.Text, n.arena.Keep(value)), append(n.out.Tags, column.Literal)
	}
	return len(value), nil
}
