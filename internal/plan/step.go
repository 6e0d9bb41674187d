package plan

import (
	"cmp"
	"fmt"
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// step plans one of the query's steps.
func (b *builder) step(index int) (err error) {
	s, last := b.query.steps[index], index == len(b.query.steps)-1
	// Whole records that were only filtered or joined go on to a further join in the same pass.
	if index > 0 && (s.join == nil || b.columns != nil || b.edit != nil || b.side.CounterNames != nil) {
		if err := b.settle(); err != nil {
			return err
		}
	}
	if b.idle || index == 0 {
		b.label = fmt.Sprintf("the input of stage %d", index+1)
	}
	if s.join != nil {
		if err := b.join(s.join, b.seesOrder(index)); err != nil {
			return err
		}
	}
	if err := b.filter(s); err != nil {
		return err
	}
	if s.MapCmd == "" {
		if err := b.side.Input.checkKeys(slices.Concat(s.key, s.sortValues, withoutWindows(s.values))); err != nil {
			return err
		}
	}
	if s.Sample > 0 {
		if s, err = b.sample(s); err != nil {
			return err
		}
	}
	if s, err = b.expand(s); err != nil {
		return err
	}
	stages := len(b.Stages)
	if s.RunsCommands() {
		if s, err = b.commands(s, last); err != nil {
			return err
		}
		if len(s.Counters) > 0 && b.lastStage().Shape == Map {
			stages = len(b.Stages)
		}
	}
	switch {
	case s.reduce != nil:
		err = b.group(s)
	case s.hasWindows():
		err = b.windows(s)
	case s.key != nil || s.sortValues != nil || s.PerKey != job.NoLimit:
		err = b.arrange(s)
	default:
		err = b.project(s)
	}
	if err == nil && s.order != nil {
		err = b.orderBy(s.order)
	}
	// Bad rows must not count towards --limit, so the limit goes on a stage after the last computation.
	maps := len(b.Stages) == stages || s.hasWindows() && !b.idle
	if err == nil {
		err = b.reshape(s)
	}
	if err != nil || s.Limit == job.NoLimit {
		return err
	}
	if maps {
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
func (b *builder) filter(s step) error {
	spec := &b.side.Spec
	spec.Where = s.where
	for _, counter := range s.counters {
		spec.Counters = append(spec.Counters, counter.Expr)
		b.side.CounterNames = append(b.side.CounterNames, cmp.Or(counter.Name, counter.Expr.Text))
	}
	for _, n := range append([]*expr.Node{s.where}, spec.Counters...) {
		if n == nil {
			continue
		}
		b.idle = false
		if err := b.side.Input.checkSlips(n); err != nil {
			return err
		}
	}
	// The fields must be known before a later stage asks for more.
	_, err := b.side.Compile()
	return err
}

// project makes the step's --map the result, if it has one.
func (b *builder) project(s step) error {
	if s.star != nil {
		return b.setKeys(s.columns, *s.star)
	}
	if len(s.columns) > 0 {
		b.columns, b.Style.Keys, b.idle = s.columns, 0, false
	}
	return nil
}

// keyAndOrder gives the open side the step's --key and --sort-values.
func (b *builder) keyAndOrder(s step) (err error) {
	side := b.side
	if side.Key, err = side.addAll(s.key, expr.AsIs); err != nil {
		return err
	}
	side.Order, err = side.addAll(s.withAliases(side.Input, s.sortValues), expr.AsOrder)
	return err
}

// arrange plans a step that puts rows in groups without reducing them.
func (b *builder) arrange(s step) error {
	if err := b.keyAndOrder(s); err != nil {
		return err
	}
	if err := b.project(s); err != nil {
		return err
	}
	if s.byAppearance {
		return b.arrangeByAppearance(s)
	}
	stage, err := b.pass(Sort)
	if err == nil {
		stage.PerKey = s.PerKey
	}
	return err
}

// arrangeByAppearance sorts twice: by key, to give each row the place of its
// group's first, and then by that place.
func (b *builder) arrangeByAppearance(s step) error {
	order := b.side.Order
	b.side.Order = nil
	ordinal, err := b.side.ordinal()
	if err != nil {
		return err
	}
	byKey, err := b.pass(Sort)
	if err != nil {
		return err
	}
	if len(order) == 0 {
		byKey.PerKey = s.PerKey
	}
	byKey.FromFirst = len(byKey.Sides[0].Values)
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
		byPlace.PerKey = s.PerKey
	}
	return err
}

// withAliases replaces the names that --map and --key gave by what they stand
// for. A name from --map hides an input column, unless it is a window's; one
// from --key does not.
func (s step) withAliases(in *Input, items []expr.Item) []expr.Item {
	alias := func(n *expr.Node) (*expr.Node, error) {
		if n.Field.Kind != column.Name {
			return nil, nil
		}
		for _, item := range s.values {
			if item.Name == n.Field.Name && findWindow(item.Expr) == nil {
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
	if n.Field.Kind == column.Name {
		if i, err := format.FindName(namesOf(columns), n.Field.Name); err == nil {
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
func (b *builder) overResult(flag string, items []expr.Item, use expr.Use) ([]int, error) {
	items = slices.Clone(items)
	for i := range items {
		if n := items[i].Expr; n.Op == expr.OpString && slices.ContainsFunc(b.columns, func(c resultColumn) bool { return c.name == n.Value }) {
			return nil, n.Errorf("%s is a constant; for the column, write field(%q)", n.Text, n.Value)
		}
		var err error
		items[i].Expr, err = rewrite(items[i].Expr, func(n *expr.Node) (*expr.Node, error) { return b.inResult(flag, n) })
		if err != nil {
			return nil, err
		}
	}
	if err := b.side.Input.checkKeys(items); err != nil {
		return nil, err
	}
	return b.side.addAll(items, use)
}

// inResult returns the column of the result that n stands for, or nil.
func (b *builder) inResult(flag string, n *expr.Node) (*expr.Node, error) {
	if found := findColumn(b.columns, n); found != nil {
		return found, nil
	}
	_, isWindow := lookupWindow(n)
	at, exists := n.Field.Place(len(b.columns))
	switch {
	case isWindow:
		return nil, misplacedWindow(flag, n)
	case b.edit != nil && (n.Op == expr.OpField || n.Op == expr.OpName && (!expr.IsRecordPart(n.Text) || slices.Contains(b.edit.names(b.side.Input), n.Text))):
		return b.edit.read(n, n.Field)
	case n.Field.Position == 0 || b.columns == nil:
		return nil, nil
	case !exists:
		return nil, n.Errorf("the result has only %d columns", len(b.columns))
	}
	return b.columns[at].node, nil
}

// orderBy sorts the result. Ties stay as they stand, which is in key order.
func (b *builder) orderBy(items []expr.Item) (err error) {
	if b.side.Order, err = b.overResult("--order", items, expr.AsOrder); err != nil {
		return err
	}
	_, err = b.pass(Sort)
	return err
}
