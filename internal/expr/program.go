package expr

import (
	"mrx/internal/column"
	"mrx/internal/sortkey"
)

// Program computes a Spec from batches. It serves one goroutine.
type Program struct {
	state
	where     *term
	counters  []*term
	outputs   []output
	explosion *explosion

	sound, kept, uncut, emitted selection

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
	vector, copied column.Vector
}

// Compile checks spec and binds its fields. Its errors are of type *Error.
func Compile(spec Spec, scope Scope) (_ *Program, err error) {
	defer catch(&err)
	p := &Program{outputs: make([]output, len(spec.Outputs))}
	p.records.state, p.pieces.state = &p.state, &p.state
	c := &compiler{Spec: spec, scope: scope, state: &p.state, terms: map[string]*term{}, calls: map[*Node]*term{}}
	if spec.Where != nil {
		p.where = c.condition(c.compile(spec.Where))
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
	p.explosion = c.explosion
	f := &p.records
	if p.explosion != nil {
		f = &p.pieces
		p.explosion.flush = func(emit bool) { p.produce(f, &f.all, emit) }
		p.explosion.harmless = true
	}
	for i := range p.outputs {
		o := &p.outputs[i]
		if e := p.explosion; e != nil && (o.term != e.term && !o.term.input || spec.Outputs[i].Use != AsIs) {
			e.harmless = false
		}
		if o.term = c.in(f, o.term); spec.Outputs[i].Use == AsExtreme {
			o.term = c.extreme(o.term)
		}
	}
	return p, nil
}

func (c *compiler) output(o Output) output {
	t := c.compile(o.Expr)
	switch {
	case o.Use == AsNumber:
		t = c.number(t)
	case t.Type == truth && o.Use != AsExtreme:
		t = c.spelled(t)
	}
	if o.Use == AsOrder {
		if t.Type == column.Text {
			t = c.oneReading(t)
		}
		return output{term: t, order: &sortkey.Encoder{Mark: t.readingMark()}, desc: o.Desc}
	}
	if o.Use == AsIs {
		t = c.marked(t)
	}
	return output{term: t}
}

// Types gives the type of each Output.
func (p *Program) Types() []column.Type {
	types := make([]column.Type, len(p.outputs))
	for i, o := range p.outputs {
		if types[i] = o.term.Type; o.order != nil {
			types[i] = column.Bytes
		}
	}
	return types
}

// Explodes reports whether one record may give many rows.
func (p *Program) Explodes() bool { return p.explosion != nil }

// Run emits the rows of b's good records that Where keeps, in order: at once,
// or at most 4096 at a time if the program explodes. It never emits no rows.
// Computing more than room bytes of text gives a *memory.ShortError.
func (p *Program) Run(b *column.Batch, room int, emit func(*Rows) error) (Result, error) {
	p.begin(b, room)
	p.emit = emit
	f := &p.records
	sound := f.good(&f.all, &p.sound)
	for _, counter := range p.counters {
		counter.eval(sound)
	}
	kept := sound
	if p.where != nil {
		p.where.eval(sound)
		kept = f.where(sound, p.where.holds, true, &p.kept)
	}
	if p.explosion == nil {
		p.produce(f, kept, true)
	} else {
		for _, source := range p.explosion.sources {
			source.eval(kept)
		}
		p.explosion.run(f.good(kept, &p.uncut))
	}
	if p.err != nil {
		return Result{}, p.err
	}
	return p.finish(sound), nil
}

func (p *Program) begin(b *column.Batch, room int) {
	if p.bad > 0 {
		clear(p.faults)
	}
	p.batch, p.room, p.err, p.bad = b, room, nil, 0
	p.faults = column.Resize(p.faults, b.Len)
	p.records.start(b.Len)
	p.pieces.start(0)
	for _, fault := range b.Faults {
		p.records.fault(int32(fault.Row), fault.Err)
	}
}

// produce evaluates the outputs on the selected rows, and emits the good ones.
func (p *Program) produce(f *frame, s *selection, emit bool) {
	for i := range p.outputs {
		p.outputs[i].term.eval(s)
	}
	if f.records == nil || p.fitting(s.rows) == len(s.rows) {
		p.deliver(f, s, emit)
		return
	}
	// Each piece gets a copy of its record's order keys, so they go in portions,
	// once all are known to be good.
	for _, emit := range []bool{false, emit} {
		for rest := s.rows; len(rest) > 0; {
			n := p.fitting(rest)
			p.deliver(f, &selection{parent: s, rows: rest[:n]}, emit)
			rest = rest[n:]
		}
	}
}

// fitting is the number of leading rows, one at least, whose order keys there is room for.
func (p *Program) fitting(rows []int32) int {
	for i := range p.outputs {
		o, size := &p.outputs[i], 0
		if o.order == nil || o.term.Type.Numeric() {
			continue
		}
		for n, row := range rows {
			if size += len(o.term.Text[row]); size > p.room/len(p.outputs) && n > 0 {
				rows = rows[:n]
				break
			}
		}
	}
	return len(rows)
}

// deliver collects the evaluated outputs of the selected rows, and emits the good ones.
func (p *Program) deliver(f *frame, s *selection, emit bool) {
	// Order keys are made from dense rows, and may show more records to be bad.
	for bad := -1; bad != p.bad; {
		bad, s = p.bad, f.good(s, &p.emitted)
		for i := range p.outputs {
			p.outputs[i].collect(s)
		}
	}
	if !emit || p.err != nil || len(s.rows) == 0 {
		return
	}
	switch p.rows.Len = len(s.rows); {
	case f.records == nil:
		p.rows.Records = s.rows
	case s == &f.all:
		p.rows.Records = f.records
	default:
		p.owners = gather(p.owners, f.records, s.rows)
		p.rows.Records = p.owners
	}
	p.err = p.emit(&p.rows)
}

// collect fills the output's vector with the selected rows.
func (o *output) collect(s *selection) {
	t := o.term
	if o.vector = t.Vector; s != &t.frame.all {
		v := &o.copied
		v.Text, v.Tags, v.Num = gather(v.Text, t.Text, s.rows), gather(v.Tags, t.Tags, s.rows), gather(v.Num, t.Num, s.rows)
		v.Type = t.Type
		o.vector = *v
	}
	if o.order != nil {
		keys, faults := o.order.Order(&o.vector, o.desc)
		o.vector = column.Vector{Type: column.Bytes, Text: keys}
		for _, fault := range faults {
			t.frame.fault(s.rows[fault.Row], fault.Err)
		}
	}
}

func (p *Program) finish(sound *selection) Result {
	for i, counter := range p.counters {
		count := 0
		for _, record := range sound.rows {
			count += oneIf(counter.holds[record]) & oneIf(p.faults[record] == nil)
		}
		p.result.Counts[i] = int64(count)
	}
	p.result.Faults = p.result.Faults[:0]
	if p.bad > 0 {
		for record, err := range p.faults {
			if err != nil {
				p.result.Faults = append(p.result.Faults, column.Fault{Row: record, Err: err})
			}
		}
	}
	return p.result
}
