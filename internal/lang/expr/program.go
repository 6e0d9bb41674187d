package expr

import (
	"slices"

	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
)

// Program computes a Spec from batches. It serves one goroutine.
type Program struct {
	state
	where     *term
	counters  []*term
	outputs   []output
	explosion *explosion
	patterns  []*pattern.Pattern
	spec      Spec
	lists     map[*Node]*Node

	most int // records to attempt at once
	peak int // the most text that the attempt has held

	window, valid, kept, uncut, emitted selection

	emit   func(*Rows) error
	rows   Rows
	owners []int32
	result Result
}

// output is a term, and the storage that makes its rows dense.
type output struct {
	term           *term
	order          *sortkey.Encoder // nil unless AsOrder
	desc           bool
	survey         *survey // of the text surveyed, if any
	surveyed       *term
	vector, copied column.Vector
}

// Compile checks spec and binds its fields. Its errors are of type *Error.
func Compile(spec Spec, scope Scope) (_ *Program, err error) {
	defer catch(&err)
	p := &Program{outputs: make([]output, len(spec.Outputs)), most: allRecords, spec: spec}
	c := newCompiler(spec, scope, &p.state)
	if spec.Where != nil {
		p.where = c.filter(spec.Where)
	}
	for _, counter := range spec.Counters {
		p.counters = append(p.counters, c.condition(c.compile(counter)))
	}
	p.result.Counts = make([]int64, len(p.counters))

	c.mayExplode = true
	for i, o := range spec.Outputs {
		p.outputs[i] = c.output(o)
		p.rows.Columns = append(p.rows.Columns, &p.outputs[i].vector)
	}
	p.explosion, p.patterns, p.lists = c.explosion, c.patterns, c.lists
	f := &p.records
	if p.explosion != nil {
		f = &p.pieces
		p.explosion.flush = func(emit bool) { p.produce(f, &f.all, emit) }
		p.explosion.cannotFault = true
	}
	for i := range p.outputs {
		o := &p.outputs[i]
		if e := p.explosion; e != nil && (o.term != e.term && !o.term.input || spec.Outputs[i].Use != AsIs) {
			e.cannotFault = false
		}
		o.term = c.in(f, o.term)
		if spec.Outputs[i].Use == AsExtreme {
			o.term = c.extreme(o.term)
		}
		if o.survey != nil {
			o.surveyed = c.in(f, o.surveyed)
		}
	}
	return p, nil
}

func (c *compiler) output(o Output) output {
	t := c.compile(o.Expr)
	if o.Use != AsIs {
		t = c.unspelled(t)
	}
	if o.Unicode {
		t = c.unicode(t)
	}
	out := output{term: t, desc: o.Desc, surveyed: t}
	switch {
	case o.Use == AsNumber || o.Use == AsAveraged && t.Type != column.Time:
		out.term = c.number(t)
	case o.Use == AsRank:
		out.term = c.rank(t)
	case o.Use == AsCounted:
		out.term = c.counted(t)
		if t.isField() && c.Missing == nil {
			out.survey = c.survey(Check{checkCount, o.Expr})
		}
	case t.Type == truth && o.Use != AsExtreme:
		out.term = c.spelled(t)
	case o.Use == AsIs:
		out.term = c.marked(t)
	case o.Use == AsOrder && t.isField():
		out.survey = c.survey(Check{checkOrder, o.Expr})
		if t.Type == column.Text {
			out.term = c.oneReading(t)
		}
	}
	if o.Use == AsOrder {
		out.order = &sortkey.Encoder{Mark: out.term.readingMark(), Zone: c.Calendar.Zone, Missing: c.Missing}
	}
	if o.Matched {
		out.surveyed = out.term
		out.survey = c.survey(Check{checkKey, o.Expr})
	}
	return out
}

// Types gives the type of each Output.
func (p *Program) Types() []column.Type {
	types := make([]column.Type, len(p.outputs))
	for i, o := range p.outputs {
		types[i] = o.term.Type
		if o.order != nil {
			types[i] = column.Bytes
		}
	}
	return types
}

// Explodes reports whether one record may give many rows.
func (p *Program) Explodes() bool { return p.explosion != nil }

// Patterns returns the program's regular expressions, which it shares with other programs.
func (p *Program) Patterns() []*pattern.Pattern { return p.patterns }

// Width counts the Parts of the Spec: those that need a vector, and those that
// only spell out a list of values.
func (p *Program) Width() (vectors, listed int) {
	roots := slices.Clone(p.spec.Counters)
	if p.spec.Where != nil {
		roots = append(roots, p.spec.Where)
	}
	for _, out := range p.spec.Outputs {
		roots = append(roots, out.Expr)
	}
	for range partsWith(p.lists, roots) {
		vectors++
	}
	for range Parts(roots...) {
		listed++
	}
	return vectors, listed - vectors
}

// collect fills the output's vector with the selected rows.
func (o *output) collect(s *selection) {
	t := o.term
	o.vector = t.Vector
	if s != &t.frame.all {
		o.copied.Gather(&t.Vector, s.rows)
		o.vector = o.copied
	}
	if o.order != nil {
		keys, faults := o.order.Order(&o.vector, o.desc)
		o.vector = column.Vector{Type: column.Bytes, Text: keys}
		for _, fault := range faults {
			t.frame.fault(s.rows[fault.Row], fault.Err)
		}
	}
}
