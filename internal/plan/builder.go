package plan

import (
	"cmp"
	"fmt"
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// New plans a job whose sides start with files of the given layouts. It refuses
// one that has too many columns for the memory that the process is confined to.
func New(j job.Job, firsts []job.Layout) (*Plan, error) {
	b := &builder{Plan: &Plan{Job: j, Firsts: firsts, calendar: j.Calendar()}}
	b.calendar.Start, b.Style.Zone = firsts[0].LogStart.Loosely(), b.calendar.Zone
	if j.MissingGiven {
		b.markers = decimal.NewMarkers(j.Missing)
	}
	b.open(&Input{layout: firsts[0]})
	b.idle = false
	var err error
	switch {
	case j.Index != nil:
		return b.Plan, b.index()
	case j.Join != nil:
		err = b.join(*j.Join)
	case j.Streaming != nil:
		b.streaming(*j.Streaming)
	case j.Sort != nil:
		err = b.sort(*j.Sort)
	default:
		for i := 0; i < len(j.Steps) && err == nil; i++ {
			b.label = fmt.Sprintf("the input of stage %d", i+1)
			err = b.step(j.Steps[i], i == len(j.Steps)-1)
		}
	}
	if err == nil {
		err = b.finish()
	}
	if err != nil {
		return nil, err
	}
	b.requireUnicode()
	for i := 0; j.KeepRejects && i < len(b.Stages); i++ {
		if err := b.Stages[i].Sides[0].Input.carryLine(); err != nil {
			return nil, err
		}
	}
	if err := b.measure(); err != nil {
		return nil, err
	}
	return b.Plan, nil
}

// sketch plans a job whose layouts are not known yet.
func sketch(j job.Job) (*Plan, error) {
	firsts := []job.Layout{{Format: job.Text}}
	if j.Join != nil {
		firsts = append(firsts, firsts[0])
		j.Writing.PartitionBy = nil // it reads the result, whose columns only the layouts tell
	}
	j.Writing.Format, j.Writing.Named = "", ""
	return New(j, firsts)
}

// Needs tells what a job reads from each side's files, which helps to find
// their layouts. It reports the mistakes that no layout can cure.
func Needs(j job.Job) ([]job.Needs, error) {
	p, err := sketch(j)
	if err != nil {
		return nil, err
	}
	written := cmp.Or(j.Writing.Format, j.Writing.Named, job.TSV)
	needs := make([]job.Needs, len(p.Firsts))
	for i, side := range p.Stages[0].Sides {
		need := &needs[i]
		need.PlainSort = j.Sort != nil && j.Sort.By == nil
		need.Optional, need.Mark, need.LogStart = side.Input.bareParts, j.Mark, j.Year != 0
		need.AllFields = j.Join != nil || written != job.TSV && p.Stages[len(p.Stages)-1].Raw != NotRaw
		for _, f := range side.Input.Fields {
			if f.Kind == column.Name {
				need.Names = append(need.Names, f.Name)
			}
			need.MaxPosition = max(need.MaxPosition, f.Position)
		}
		for _, out := range side.Spec.Outputs {
			if numeric := out.Use == expr.AsNumber || out.Use == expr.AsExtreme; numeric && out.Expr.Field.Position > 0 {
				need.Numeric = append(need.Numeric, out.Expr.Field.Position)
			}
		}
	}
	return needs, nil
}

// builder adds stages to a plan. One side is always open, so that a filter and
// a projection join whatever stage comes next instead of taking a pass of their own.
type builder struct {
	*Plan
	side *Side
	// columns are the result so far, as expressions over the open side's
	// input. None stands for whole records.
	columns []resultColumn
	// idle says that the open side only passes on the last stage's result.
	idle bool
	// started says that a step has been planned.
	started bool
	label   string
	// lines reads the latest command's lines.
	lines *Input
	// partitioned says that --partition-by has been planned.
	partitioned bool
}

type resultColumn struct {
	name string
	text string // the canonical spelling of what the user wrote for it
	node *expr.Node
	// unnamed says that it is computed, and called by its own text.
	unnamed bool
}

func (b *builder) newSide(in *Input) *Side {
	return &Side{Input: in, Ordinal: None, Spec: expr.Spec{Mark: b.Job.Mark, Missing: b.markers, Calendar: b.calendar, Reducers: agg.Names()}}
}

func (b *builder) open(in *Input) { b.side, b.idle = b.newSide(in), true }

func (b *builder) newStage(shape Shape) *Stage {
	stage := &Stage{Shape: shape, Sides: []*Side{b.side}, Limit: job.NoLimit, PerKey: job.NoLimit, Lead: None}
	if len(b.Stages) > 0 {
		stage.Label = b.label
	}
	stage.KeyTypes = b.side.typesOf(b.side.Key)
	b.Stages = append(b.Stages, stage)
	b.label = "the result"
	return stage
}

func (b *builder) lastStage() *Stage { return b.Stages[len(b.Stages)-1] }

// setColumns makes items the result.
func (b *builder) setColumns(in *Input, items []expr.Item) {
	b.columns, b.Style.Keys = make([]resultColumn, len(items)), 0
	for i, item := range items {
		b.columns[i] = resultColumn{item.Name, item.Expr.String(), item.Expr, item.Name == "" && len(item.Expr.Args) > 0}
		if item.Name == "" {
			b.columns[i].name = in.nameOf(item.Expr)
		}
	}
}

// openNamed opens a side that reads b.columns, of the given types, from the last stage.
func (b *builder) openNamed(types []column.Type) {
	in := &Input{layout: b.side.Input.layout, Shown: len(b.columns), names: []string{}}
	b.columns = slices.Clone(b.columns)
	for i := range b.columns {
		in.names, in.made = append(in.names, b.columns[i].name), append(in.made, b.columns[i].unnamed)
		b.columns[i].node = in.store(types[i])
	}
	b.open(in)
}

// pass ends the open side with a Map or Sort stage that passes the result on.
func (b *builder) pass(shape Shape) (*Stage, error) {
	side, stage := b.side, b.newStage(shape)
	if b.columns == nil {
		b.open(&Input{layout: side.Input.layout, from: side})
		return stage, nil
	}
	for _, c := range b.columns {
		at, err := side.add(expr.Output{Expr: c.node})
		if err != nil {
			return nil, err
		}
		side.Values = append(side.Values, at)
	}
	b.openNamed(side.typesOf(side.Values))
	return stage, nil
}

// settle ends the open side with a stage, unless it does nothing.
func (b *builder) settle() error {
	if b.idle {
		return nil
	}
	_, err := b.pass(Map)
	return err
}

// carry passes an output of the last stage's side on as an unnamed column.
func (b *builder) carry(at int) *expr.Node {
	side := b.lastStage().Sides[0]
	side.Values = append(side.Values, at)
	return b.side.Input.store(side.Types[at])
}

// ordinal gives the open side its output of numbers in input order.
func (b *builder) ordinal() (_ int, err error) {
	b.side.Ordinal, err = b.side.add(expr.Output{Expr: &expr.Node{Op: expr.OpNumber, Number: decimal.Int(0)}})
	return b.side.Ordinal, err
}

// parseAll reads the lists that a repeated flag gave.
func parseAll(flag string, sources []string, parse func(string) ([]expr.Item, error)) ([]expr.Item, error) {
	var all []expr.Item
	for _, source := range sources {
		items, err := parse(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		all = append(all, items...)
	}
	return all, nil
}

// parseKeys is parseAll for a flag under which a bare number would group or order nothing.
func parseKeys(flag string, sources []string, parse func(string) ([]expr.Item, error)) ([]expr.Item, error) {
	items, err := parseAll(flag, sources, parse)
	for _, item := range items {
		if n := item.Expr; n.Op == expr.OpNumber {
			return nil, fmt.Errorf("%s: %w", flag, n.Errorf("%s is a constant; for the column at that place write field(%[1]s), or of that name, field(%[1]q)", n.Text))
		}
	}
	return items, err
}

// rewrite returns n with each outermost part for which replace gives a node replaced.
func rewrite(n *expr.Node, replace func(*expr.Node) (*expr.Node, error)) (*expr.Node, error) {
	if replaced, err := replace(n); replaced != nil || err != nil {
		return replaced, err
	}
	changed := *n
	changed.Args = make([]*expr.Node, len(n.Args))
	for i, arg := range n.Args {
		var err error
		if changed.Args[i], err = rewrite(arg, replace); err != nil {
			return nil, err
		}
	}
	return &changed, nil
}
