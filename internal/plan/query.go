package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/decimal"
	"mrx/internal/value/gnusort"
)

// Query is a job with its expressions parsed. It tells what the job needs of
// its inputs, which helps to find their layouts; with those, it is planned.
type Query struct {
	Job job.Job

	steps       []step
	by          []expr.Item // of a sort
	join        *join       // of mrx join
	partitionBy []expr.Item
	time        *expr.Node // of an index

	admit Admit
	terms int
}

// Admit fails unless there is so much memory for a plan: once, and for each task.
// It is told of the plan as that grows, so that one past the limit is never finished.
type Admit func(once, eachTask memory.Size) error

// Mistake is any error of a Query but Admit's refusal: the job is wrong in itself, or for its inputs.
type Mistake struct{ error }

func (m Mistake) Unwrap() error { return m.error }

// refusal is an error of Admit.
type refusal struct{ error }

func classify(err error) error {
	if _, refused := errors.AsType[refusal](err); refused || err == nil {
		return err
	}
	return Mistake{err}
}

// step is a job.Step, parsed.
type step struct {
	job.Step
	join                                             *join
	where                                            *expr.Node
	counters, key, values, reduce, sortValues, order []expr.Item
	drop, rename                                     []expr.Item // each a field; see parseNames
	// byAppearance is --order input.
	byAppearance bool

	// Once its input is known, expand gives it these and writes out its values.
	columns []resultColumn
	star    *jsonStar
}

func (s step) hasWindows() bool { return findWindow(nodesOf(s.values)...) != nil }

// usesGroups reports whether the step does more with a group than bring its rows together.
func (s step) usesGroups() bool {
	return s.reduce != nil || s.sortValues != nil || s.PerKey != job.NoLimit || s.byAppearance || s.hasWindows() || s.RunsCommands()
}

// OnlyMaps reports whether the job's first step gives its rows as it reads them.
func (q *Query) OnlyMaps() bool {
	if len(q.steps) == 0 {
		return false
	}
	s := q.steps[0]
	return !s.usesGroups() && s.key == nil && s.order == nil && s.Sample == 0
}

// emptySpec says how the job's expressions read numbers and times.
func (q *Query) emptySpec() expr.Spec {
	spec := expr.Spec{Mark: q.Job.Mark, Calendar: q.Job.Calendar(), Reducers: agg.Names()}
	if q.Job.MissingGiven {
		spec.Missing = decimal.NewMarkers(q.Job.Missing)
	}
	return spec
}

// join is a job.Join, parsed.
type join struct {
	on    [2][]expr.Item
	asOf  [2]*expr.Node // or two nils
	how   job.JoinKind
	input int // of its right side
}

// Parse reads a job's expressions. admit may be nil, for no limit.
func Parse(j job.Job, admit Admit) (*Query, error) {
	p := &parser{Query: &Query{Job: j, admit: admit}}
	switch {
	case j.Index != nil:
		p.time = p.one("--time", j.Index.Time)
	case j.Join != nil:
		p.join = p.parseJoin(*j.Join)
	case j.Sort != nil:
		p.by = p.keys("--by", j.Sort.By, expr.ParseOrder)
		if _, err := gnusort.Compile(j.Sort.GNU); p.by == nil {
			p.fail(err)
		}
	}
	for _, s := range j.Steps {
		p.steps = append(p.steps, p.parseStep(s))
	}
	p.partitionBy = p.keys("--partition-by", j.Writing.PartitionBy, expr.ParseList)
	if p.refused() {
		p.err = p.admitTerms() // now that all have been counted
	}
	if p.err != nil {
		return nil, classify(p.err)
	}
	return p.Query, nil
}

// parser keeps nothing after its first error. If that is a lack of memory, it
// goes on counting terms, so that the refusal can say how much all would take.
type parser struct {
	*Query
	joins int
	err   error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) refused() bool { return errors.As(p.err, new(refusal)) }

func (p *parser) parseStep(s job.Step) step {
	parsed := step{Step: s, byAppearance: len(s.Order) == 1 && s.Order[0] == "input"}
	if s.Join != nil {
		parsed.join = p.parseJoin(*s.Join)
	}
	for _, source := range s.Where {
		where := p.one("--where", source)
		if where == nil && p.err == nil {
			p.fail(errors.New("--where: the condition is empty"))
		}
		if where != nil && parsed.where != nil {
			both := *where
			both.Op, both.Func, both.Args = expr.OpOperator, "and", []*expr.Node{parsed.where, where}
			where = &both
		}
		parsed.where = where
	}
	parsed.counters = p.list("--counter", s.Counters, expr.ParseList)
	parsed.key = p.keys("--key", s.Key, expr.ParseList)
	parsed.values = p.list("--map", s.Map, expr.ParseList)
	parsed.reduce = p.list("--reduce", s.Reduce, expr.ParseList)
	parsed.sortValues = p.keys("--sort-values", s.SortValues, expr.ParseOrder)
	if !parsed.byAppearance {
		parsed.order = p.keys("--order", s.Order, expr.ParseOrder)
	}
	if parsed.reduce != nil && s.PerKey != job.NoLimit {
		p.fail(errors.New("--per-key keeps records, and --reduce makes one row of them; use `then` to do both"))
	}
	if s.Seed != 0 && s.Sample == 0 {
		p.fail(errors.New("--seed belongs to a sample; write --sample N --seed S in the same stage"))
	}
	if s.Sample > 0 && s.MapCmd != "" && s.Key != nil {
		p.fail(errors.New("--sample comes before --map-cmd, and --key after it; put `then` between them"))
	}
	p.parseReshaping(&parsed)
	p.fail(checkCommands(parsed))
	p.fail(checkWindows(parsed))
	return parsed
}

func (p *parser) parseJoin(j job.Join) *join {
	p.joins++
	parsed := &join{how: j.How, input: p.joins}
	parsed.asOf = [2]*expr.Node{p.one("--as-of", j.AsOf), p.one("--right-as-of", cmp.Or(j.RightAsOf, j.AsOf))}
	if j.AsOf == "" && j.RightAsOf != "" {
		p.fail(errors.New("--right-as-of needs --as-of for the left side"))
	}
	parsed.on[0] = p.keys("--on", j.On[0], expr.ParseList)
	parsed.on[1] = p.keys("--right-on", j.On[1], expr.ParseList)
	if j.On[0] == nil && j.On[1] != nil && j.AsOf != "" {
		p.fail(errors.New("--right-on goes with --on; the right side's --as-of is --right-as-of"))
	}
	if len(parsed.on[0]) != len(parsed.on[1]) {
		p.fail(fmt.Errorf("--on has %d keys and --right-on has %d", len(parsed.on[0]), len(parsed.on[1])))
	}
	return parsed
}

// one reads a flag's single expression, or returns nil if there is none.
func (p *parser) one(flag, source string) *expr.Node {
	if source == "" {
		return nil
	}
	items := p.list(flag, []string{source}, func(source string) ([]expr.Item, error) {
		n, err := expr.Parse(source)
		return []expr.Item{{Expr: n}}, err
	})
	if items == nil {
		return nil
	}
	return items[0].Expr
}

// list reads the lists that a repeated flag gave.
func (p *parser) list(flag string, sources []string, parse func(string) ([]expr.Item, error)) (all []expr.Item) {
	for _, source := range sources {
		if p.err != nil && !p.refused() {
			return nil
		}
		items, err := parse(source)
		if err != nil {
			p.fail(fmt.Errorf("%s: %w", flag, err))
			return nil
		}
		names := callNames()
		for n := range expr.Parts(nodesOf(items)...) {
			p.terms++
			p.fail(expr.CheckCall(n, names))
			p.fail(checkWindow(flag, n))
		}
		p.fail(p.admitTerms())
		if p.err == nil {
			all = append(all, items...)
		}
	}
	if at := slices.IndexFunc(all, isStar); at != None && (flag != "--map" || slices.ContainsFunc(all[at+1:], isStar)) {
		p.fail(fmt.Errorf("%s: %w", flag, all[at].Expr.Errorf("* stands for every column, once in --map; the whole record is line(), and the number of records is count")))
	}
	return all
}

// keys is list for a flag under which a bare number would group or order nothing.
func (p *parser) keys(flag string, sources []string, parse func(string) ([]expr.Item, error)) []expr.Item {
	items := p.list(flag, sources, parse)
	for _, item := range items {
		if n := item.Expr; n.Op == expr.OpNumber {
			p.fail(fmt.Errorf("%s: %w", flag, n.Errorf("%s is a constant; for the column at that place write field(%[1]s), or of that name, field(%[1]q)", n.Text)))
		}
	}
	return items
}

func nodesOf(items []expr.Item) []*expr.Node {
	nodes := make([]*expr.Node, len(items))
	for i, item := range items {
		nodes[i] = item.Expr
	}
	return nodes
}
