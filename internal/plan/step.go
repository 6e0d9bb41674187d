package plan

import (
	"errors"
	"fmt"
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// step is a job.Step, parsed.
type step struct {
	key, values, reduce, sortValues, order []expr.Item
	// byAppearance is --order input.
	byAppearance bool
	perKey       int64
}

func parseStep(s job.Step) (step, error) {
	parsed := step{perKey: s.PerKey}
	var errs [5]error
	parsed.key, errs[0] = parseKeys("--key", s.Key, expr.ParseList)
	parsed.values, errs[1] = parseAll("--map", s.Map, expr.ParseList)
	parsed.reduce, errs[2] = parseAll("--reduce", s.Reduce, expr.ParseList)
	parsed.sortValues, errs[3] = parseKeys("--sort-values", s.SortValues, expr.ParseOrder)
	if parsed.byAppearance = len(s.Order) == 1 && s.Order[0] == "input"; !parsed.byAppearance {
		parsed.order, errs[4] = parseKeys("--order", s.Order, expr.ParseOrder)
	}
	if parsed.reduce != nil && s.PerKey != job.NoLimit {
		return parsed, errors.New("--per-key keeps records, and --reduce makes one row of them; use `then` to do both")
	}
	return parsed, errors.Join(errs[:]...)
}

func (b *builder) step(s job.Step, last bool) error {
	parsed, err := parseStep(s)
	if err != nil {
		return err
	}
	if b.started {
		label := b.label
		if err := b.settle(); err != nil {
			return err
		}
		b.label = label
	}
	b.started = true
	if err := b.filter(s); err != nil {
		return err
	}
	if s.MapCmd == "" {
		if err := b.side.Input.checkKeys(slices.Concat(parsed.key, parsed.sortValues, parsed.values)); err != nil {
			return err
		}
	}
	stages := len(b.Stages)
	if s.RunsCommands() {
		if parsed, err = b.commands(s, parsed, last); err != nil {
			return err
		}
		if len(s.Counters) > 0 && b.lastStage().Shape == Map {
			stages = len(b.Stages)
		}
	}
	switch {
	case parsed.reduce != nil:
		err = b.group(parsed)
	case parsed.key != nil || parsed.sortValues != nil || s.PerKey != job.NoLimit:
		err = b.arrange(parsed)
	default:
		b.project(parsed.values)
	}
	if err == nil && parsed.order != nil {
		err = b.orderBy(parsed.order)
	}
	if err != nil || s.Limit == job.NoLimit {
		return err
	}
	if len(b.Stages) == stages {
		// A limit ends a map early, but counters are of the whole input.
		if len(s.Counters) > 0 {
			if _, err := b.pass(Map); err != nil {
				return err
			}
		}
		if _, err := b.pass(Map); err != nil {
			return err
		}
	}
	b.lastStage().Limit = s.Limit
	return nil
}

// filter gives the open side its --where and --counter.
func (b *builder) filter(s job.Step) error {
	spec := &b.side.Spec
	for _, source := range s.Where {
		where, err := expr.Parse(source)
		if err != nil {
			return fmt.Errorf("--where: %w", err)
		}
		if err := b.side.Input.checkSlips(where); err != nil {
			return err
		}
		if spec.Where != nil {
			both := *where
			both.Op, both.Func, both.Args = expr.OpOperator, "and", []*expr.Node{spec.Where, where}
			where = &both
		}
		spec.Where = where
	}
	counters, err := parseAll("--counter", s.Counters, expr.ParseList)
	if err != nil {
		return err
	}
	for _, counter := range counters {
		if counter.Name == "" {
			counter.Name = counter.Expr.Text
		}
		if err := b.side.Input.checkSlips(counter.Expr); err != nil {
			return err
		}
		spec.Counters = append(spec.Counters, counter.Expr)
		b.side.CounterNames = append(b.side.CounterNames, counter.Name)
	}
	b.idle = b.idle && spec.Where == nil && counters == nil
	// The fields must be known before a later stage asks for more.
	_, err = b.side.Compile()
	return err
}

// project makes values the result, if there are any.
func (b *builder) project(values []expr.Item) {
	if values != nil {
		b.setColumns(b.side.Input, values)
		b.idle = false
	}
}

// arrange plans a step that puts rows in groups without reducing them.
func (b *builder) arrange(s step) (err error) {
	side := b.side
	b.project(s.values)
	if side.Key, err = side.addAll(s.key, expr.AsIs); err != nil {
		return err
	}
	if side.Order, err = side.addAll(s.withAliases(side.Input, s.sortValues), expr.AsOrder); err != nil {
		return err
	}
	if s.byAppearance {
		return b.arrangeByAppearance(s)
	}
	stage, err := b.pass(Sort)
	if err == nil {
		stage.PerKey = s.perKey
	}
	return err
}

// arrangeByAppearance sorts twice: by key, to give each row the place of its
// group's first, and then by that place.
func (b *builder) arrangeByAppearance(s step) error {
	order := b.side.Order
	b.side.Order = nil
	ordinal, err := b.ordinal()
	if err != nil {
		return err
	}
	byKey, err := b.pass(Sort)
	if err != nil {
		return err
	}
	if len(order) == 0 {
		byKey.PerKey = s.perKey
	}
	byKey.Lead = len(byKey.Sides[0].Values)
	if b.side.Key, err = b.side.addAll([]expr.Item{{Expr: b.carry(ordinal)}}, expr.AsIs); err != nil {
		return err
	}
	carried := make([]expr.Item, len(order))
	for i, at := range order {
		carried[i].Expr = b.carry(at)
	}
	if b.side.Order, err = b.side.addAll(carried, expr.AsIs); err != nil {
		return err
	}
	byPlace, err := b.pass(Sort)
	if err == nil {
		byPlace.PerKey = s.perKey
	}
	return err
}

// withAliases replaces the names that --map and --key gave by what they stand
// for. A name from --map hides an input column; one from --key does not.
func (s step) withAliases(in *Input, items []expr.Item) []expr.Item {
	alias := func(n *expr.Node) (*expr.Node, error) {
		if n.Field.Kind != column.Name {
			return nil, nil
		}
		for _, item := range s.values {
			if item.Name == n.Field.Name {
				return item.Expr, nil
			}
		}
		for _, item := range s.key {
			if item.Name == n.Field.Name && !in.Has(item.Name) {
				return item.Expr, nil
			}
		}
		return nil, nil
	}
	replaced := make([]expr.Item, len(items))
	for i, item := range items {
		item.Expr, _ = rewrite(item.Expr, alias)
		replaced[i] = item
	}
	return replaced
}

// findColumn returns the column that n stands for, by name or by its own text.
func findColumn(columns []resultColumn, n *expr.Node) *expr.Node {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	if n.Field.Kind == column.Name {
		if i, err := format.FindName(names, n.Field.Name); err == nil {
			return columns[i].node
		}
	}
	for text, i := n.String(), 0; i < len(columns); i++ {
		if columns[i].text == text {
			return columns[i].node
		}
	}
	return nil
}

// overResult makes expressions over the result's columns into outputs of the open side.
func (b *builder) overResult(items []expr.Item, use expr.Use) ([]int, error) {
	for i := range items {
		if n := items[i].Expr; n.Op == expr.OpString && slices.ContainsFunc(b.columns, func(c resultColumn) bool { return c.name == n.Value }) {
			return nil, n.Errorf("%s is a constant; for the column, write field(%q)", n.Text, n.Value)
		}
		var err error
		items[i].Expr, err = rewrite(items[i].Expr, func(n *expr.Node) (*expr.Node, error) {
			found := findColumn(b.columns, n)
			if p := n.Field.Position; found == nil && p > 0 && b.columns != nil {
				if p > len(b.columns) {
					return nil, n.Errorf("the result has only %d columns", len(b.columns))
				}
				found = b.columns[p-1].node
			}
			return found, nil
		})
		if err != nil {
			return nil, err
		}
	}
	if err := b.side.Input.checkKeys(items); err != nil {
		return nil, err
	}
	return b.side.addAll(items, use)
}

// orderBy sorts the result. Ties stay as they stand, which is in key order.
func (b *builder) orderBy(items []expr.Item) (err error) {
	if b.side.Order, err = b.overResult(items, expr.AsOrder); err != nil {
		return err
	}
	_, err = b.pass(Sort)
	return err
}
