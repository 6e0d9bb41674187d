package plan

import (
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// Plan makes the plan of a job with the given Inputs, whose layouts have been found.
func (q *Query) Plan(inputs []job.Input) (*Plan, error) {
	p, err := q.build(inputs)
	return p, classify(err)
}

func (q *Query) build(inputs []job.Input) (_ *Plan, err error) {
	defer catch(&err)
	j := q.Job
	b := &builder{Plan: &Plan{Job: j, Inputs: inputs, query: q, spec: q.emptySpec()}}
	b.spec.Calendar.Start, b.Style.Zone = b.first().LogStart.Loosely(), b.spec.Calendar.Zone
	b.side = b.readInput(0)
	switch {
	case j.Index != nil:
		b.index()
		return b.Plan, nil
	case j.Describe:
		b.describe()
	case j.Join != nil:
		b.shuffleJoin(q.join, false)
	case j.Streaming != nil:
		b.streaming(*j.Streaming)
	case j.Sort != nil:
		b.sort(*j.Sort)
	}
	for i := range q.steps {
		b.step(i)
	}
	b.finish()
	b.requireUnicode()
	if j.KeepRejects {
		for _, stage := range b.Stages {
			stage.Sides[0].Source().Input.carryLine()
		}
	}
	b.measure()
	return b.Plan, nil
}

// New parses and plans a job whose Inputs another process has looked at.
func New(j job.Job, inputs []job.Input, admit Admit) (*Plan, error) {
	q, err := Parse(j, admit)
	if err != nil {
		return nil, err
	}
	return q.Plan(inputs)
}

// first is the layout of the job's own input.
func (p *Plan) first() job.Layout { return p.Inputs[0].First }

// builder adds stages to a plan. One side is always open, so that a filter and
// a projection join whatever stage comes next instead of taking a pass of their own.
type builder struct {
	*Plan
	side *Side
	// columns are the result so far, as expressions over the open side's
	// input. None stands for whole records.
	columns []resultColumn
	// edit changes whole records of JSON, on their way out of the open side.
	edit *edit
	// passThrough says that the open side only passes on the last stage's result.
	passThrough bool
	// label names the open side's input in messages.
	label string
	// lines reads the latest command's lines.
	lines *Input
	// partitioned says that --partition-by has been planned.
	partitioned bool
}

type resultColumn struct {
	name  string
	alias string // the name, if `name =` or `*` gave it
	text  string // the canonical spelling of what the user wrote for it
	node  *expr.Node
	// unnamed says that it is computed, and called by its own text.
	unnamed bool
}

// itemsOf returns the expressions of columns, under the names that the user gave them.
func itemsOf(columns []resultColumn) []expr.Item {
	items := make([]expr.Item, len(columns))
	for i, c := range columns {
		items[i] = expr.Item{Name: c.alias, Expr: c.node}
	}
	return items
}

func namesOf(columns []resultColumn) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

func (p *Plan) newSide(in *Input) *Side {
	return &Side{Input: in, From: From{None, None}, Ordinal: None, Spec: p.spec, plan: p}
}

// readInput returns a side that reads one of the job's inputs.
func (b *builder) readInput(input int) *Side {
	side := b.newSide(&Input{layout: b.Inputs[input].First})
	side.From.Input = input
	return side
}

// open starts a side that reads the result of the last stage.
func (b *builder) open(in *Input) {
	b.side, b.passThrough = b.newSide(in), true
	b.side.From.Stage = len(b.Stages) - 1
}

// addStage adds a stage that maps the given sides.
func (b *builder) addStage(shape Shape, sides ...*Side) *Stage {
	stage := &Stage{Shape: shape, Sides: sides, Limit: job.NoLimit, PerKey: job.NoLimit, FromFirst: None, KeyTypes: sides[0].typesOf(sides[0].Key)}
	b.Stages = append(b.Stages, stage)
	return stage
}

// newStage ends the open side with a stage.
func (b *builder) newStage(shape Shape) *Stage {
	b.side.Source().Label, b.label = b.label, "the result"
	return b.addStage(shape, b.side)
}

func (b *builder) lastStage() *Stage { return b.Stages[len(b.Stages)-1] }

// setColumns makes items the result.
func (b *builder) setColumns(in *Input, items []expr.Item) {
	b.columns, b.Style.Keys = make([]resultColumn, len(items)), 0
	for i, item := range items {
		b.columns[i] = in.resultColumn(item)
	}
}

func (in *Input) resultColumn(item expr.Item) resultColumn {
	c := resultColumn{name: item.Name, alias: item.Name, text: item.Expr.String(), node: item.Expr}
	if item.Name == "" {
		c.name, c.unnamed = in.nameOf(item.Expr), len(item.Expr.Args) > 0
	}
	return c
}

// openNamed opens a side that reads b.columns, of the given types, from the last stage.
func (b *builder) openNamed(types []column.Type) {
	in := &Input{layout: b.side.Input.layout, Shown: len(b.columns), names: []string{}}
	b.columns = slices.Clone(b.columns)
	for i := range b.columns {
		in.names, in.computed = append(in.names, b.columns[i].name), append(in.computed, b.columns[i].unnamed)
		b.columns[i].node = in.store(types[i])
	}
	b.open(in)
}

// pass ends the open side with a Map or Sort stage that passes the result on.
func (b *builder) pass(shape Shape) *Stage {
	side, stage := b.side, b.newStage(shape)
	if b.columns == nil {
		in := &Input{layout: side.Input.layout, from: side, edit: b.edit}
		in.layout.Names, b.edit = b.edit.names(side.Input), nil
		b.open(in)
		return stage
	}
	for _, c := range b.columns {
		side.addValue(c.node)
	}
	b.openNamed(side.typesOf(side.Values))
	return stage
}

// sortBy ends the open side with a stage that orders the result by a number.
func (b *builder) sortBy(number *expr.Node) {
	b.side.Order = b.side.addAll([]expr.Item{{Expr: number}}, expr.AsOrder)
	b.pass(Sort)
}

// flush ends the open side with a Map stage, unless the side only passes the last stage's result on.
func (b *builder) flush() {
	if !b.passThrough {
		b.pass(Map)
	}
}

// carry passes an output of the last stage's side on as an unnamed column.
func (b *builder) carry(at int) *expr.Node {
	side := b.lastStage().Sides[0]
	side.Values = append(side.Values, at)
	return b.side.Input.store(side.Types[at])
}

// ordinal gives a side its output of numbers in input order.
func (s *Side) ordinal() int {
	s.Ordinal = s.addExpr(&expr.Node{Op: expr.OpNumber, Number: decimal.Int(0)})
	return s.Ordinal
}

// rewrite returns n with each outermost part for which replace gives a node replaced.
func rewrite(n *expr.Node, replace func(*expr.Node) *expr.Node) *expr.Node {
	if replaced := replace(n); replaced != nil {
		return replaced
	}
	changed := *n
	changed.Args = make([]*expr.Node, len(n.Args))
	for i, arg := range n.Args {
		changed.Args[i] = rewrite(arg, replace)
	}
	return &changed
}

// rewriteAll returns a copy of items with each expression rewritten.
func rewriteAll(items []expr.Item, replace func(*expr.Node) *expr.Node) []expr.Item {
	items = slices.Clone(items)
	for i := range items {
		items[i].Expr = rewrite(items[i].Expr, replace)
	}
	return items
}

// callAt returns a call that has n's text, so that a message points at what the user wrote.
func callAt(n *expr.Node, name string, args ...*expr.Node) *expr.Node {
	call := *n
	call.Op, call.Func, call.Args = expr.OpCall, name, args
	return &call
}

// asText is n, whatever its type, as text.
func asText(n *expr.Node) *expr.Node { return callAt(n, "concat", n, &expr.Node{Op: expr.OpString}) }
