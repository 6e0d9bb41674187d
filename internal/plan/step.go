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
func (b *builder) step(index int) {
	s, last := b.query.steps[index], index == len(b.query.steps)-1
	// Whole records that were only filtered or joined go on to a further join in the same pass.
	if index > 0 && (s.join == nil || b.columns != nil || b.edit != nil || b.side.CounterNames != nil) {
		b.flush()
	}
	if b.passThrough || index == 0 {
		b.label = fmt.Sprintf("the input of stage %d", index+1)
	}
	if s.join != nil {
		b.join(s.join, b.seesOrder(index))
	}
	b.filter(s)
	if s.MapCmd == "" {
		b.side.Input.checkKeys(slices.Concat(s.key, s.sortValues, withoutWindows(s.values)))
	}
	if s.Sample > 0 {
		s = b.sample(s)
	}
	s = b.expand(s)
	stages := len(b.Stages)
	if s.RunsCommands() {
		s = b.commands(s, last)
		if len(s.Counters) > 0 && b.lastStage().Shape == Map {
			stages = len(b.Stages)
		}
	}
	switch {
	case s.reduce != nil:
		b.group(s)
	case s.hasWindows():
		b.windows(s)
	case s.key != nil || s.sortValues != nil || s.PerKey != job.NoLimit:
		b.arrange(s)
	default:
		b.project(s)
	}
	if s.order != nil {
		// Ties stay as they stand, which is in key order.
		b.side.Order = b.overResult("--order", s.order, expr.AsOrder)
		b.pass(Sort)
	}
	// Bad rows must not count towards --limit, so the limit goes on a stage after the last computation.
	maps := len(b.Stages) == stages || s.hasWindows() && !b.passThrough
	b.reshape(s)
	if s.Limit == job.NoLimit {
		return
	}
	if maps {
		// A limit ends a map early, but counters are of the whole input.
		if len(s.Counters) > 0 {
			b.pass(Map)
		}
		b.pass(Map)
	}
	b.lastStage().Limit = s.Limit
}

// filter gives the open side its --where and --counter.
func (b *builder) filter(s step) {
	spec := &b.side.Spec
	spec.Where = s.where
	for _, counter := range s.counters {
		spec.Counters = append(spec.Counters, counter.Expr)
		b.side.CounterNames = append(b.side.CounterNames, cmp.Or(counter.Name, counter.Expr.Text))
	}
	for _, n := range append([]*expr.Node{s.where}, spec.Counters...) {
		if n != nil {
			b.passThrough = false
			b.side.Input.checkSlips(n)
		}
	}
	// The fields must be known before a later stage asks for more.
	must(b.side.Compile())
}

// project makes the step's --map the result, if it has one.
func (b *builder) project(s step) {
	if s.star != nil {
		b.setKeys(s.columns, *s.star)
	} else if len(s.columns) > 0 {
		b.columns, b.Style.Keys, b.passThrough = s.columns, 0, false
	}
}

// keyAndOrder gives the open side the step's --key and --sort-values.
func (b *builder) keyAndOrder(s step) {
	side := b.side
	side.Key = side.addAll(s.key, expr.AsIs)
	side.Order = side.addAll(s.withAliases(side.Input, s.sortValues), expr.AsOrder)
}

// arrange plans a step that puts rows in groups without reducing them.
func (b *builder) arrange(s step) {
	b.keyAndOrder(s)
	b.project(s)
	if s.byAppearance {
		b.arrangeByAppearance(s)
	} else {
		b.pass(Sort).PerKey = s.PerKey
	}
}

// arrangeByAppearance sorts twice: by key, to give each row the place of its
// group's first, and then by that place.
func (b *builder) arrangeByAppearance(s step) {
	order := b.side.Order
	b.side.Order = nil
	ordinal := b.side.ordinal()
	byKey := b.pass(Sort)
	if len(order) == 0 {
		byKey.PerKey = s.PerKey
	}
	byKey.FromFirst = len(byKey.Sides[0].Values)
	b.side.Key = []int{b.side.addExpr(b.carry(ordinal))}
	for _, at := range order {
		b.side.Order = append(b.side.Order, b.side.addExpr(b.carry(at)))
	}
	b.pass(Sort).PerKey = s.PerKey
}

// withAliases replaces the names that --map and --key gave by what they stand
// for. A name from --map hides an input column, unless it is a window's; one
// from --key does not.
func (s step) withAliases(in *Input, items []expr.Item) []expr.Item {
	return rewriteAll(items, func(n *expr.Node) *expr.Node {
		if n.Field.Kind != column.Name {
			return nil
		}
		for _, item := range s.values {
			if item.Name == n.Field.Name && findWindow(item.Expr) == nil {
				return item.Expr
			}
		}
		for _, item := range s.key {
			if item.Name == n.Field.Name && !in.Has(item.Name) {
				return item.Expr
			}
		}
		return nil
	})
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
func (b *builder) overResult(flag string, items []expr.Item, use expr.Use) []int {
	for _, n := range nodesOf(items) {
		if n.Op == expr.OpString && slices.Contains(namesOf(b.columns), n.Value) {
			rejectConstant(n, n.Value)
		}
	}
	items = rewriteAll(items, func(n *expr.Node) *expr.Node { return b.inResult(flag, n) })
	b.side.Input.checkKeys(items)
	return b.side.addAll(items, use)
}

// inResult returns the column of the result that n stands for, or nil.
func (b *builder) inResult(flag string, n *expr.Node) *expr.Node {
	if found := findColumn(b.columns, n); found != nil {
		return found
	}
	if _, isWindow := lookupWindow(n); isWindow {
		failIf(misplacedWindow(flag, n))
	}
	at, exists := n.Field.Place(len(b.columns))
	switch {
	case b.edit != nil && (n.Op == expr.OpField || n.Op == expr.OpName && (!expr.IsRecordPart(n.Text) || slices.Contains(b.edit.names(b.side.Input), n.Text))):
		return b.edit.read(n, n.Field)
	case n.Field.Position == 0 || b.columns == nil:
		return nil
	case !exists:
		reject(n, "the result has only %d columns", len(b.columns))
	}
	return b.columns[at].node
}
