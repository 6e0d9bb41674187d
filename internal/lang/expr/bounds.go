package expr

import (
	"slices"
	"strings"
	"sync"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// Filter returns a test of whether Where may keep any of some records, which an
// input can use to pass them over unread. It is nil if all have to be read.
func Filter(spec Spec, scope Scope) column.Filter {
	if spec.Where == nil || len(spec.Counters) > 0 {
		return nil
	}
	// Only an input that has bounds pays for the compiling.
	compiled := sync.OnceValue(func() column.Filter {
		var err error
		defer catch(&err) // Compile reports it
		return newCompiler(spec, scope, new(state)).mayHold(spec.Where)
	})
	return func(bounds func(int) column.Bounds) bool { return compiled() == nil || compiled()(bounds) }
}

var boundedRelations = map[string]relation{"<": less, "<=": less | equal, "==": equal, ">=": greater | equal, ">": greater}

// mayHold returns nil for a condition of which bounds tell nothing.
func (c *compiler) mayHold(n *Node) column.Filter {
	if n.Op != OpOperator {
		return nil
	}
	if r, ok := boundedRelations[n.Func]; ok {
		field, limit := n.Args[0], n.Args[1]
		if limit.Op == OpField || limit.Op == OpName {
			field, limit, r = limit, field, r.mirrored()
		}
		return c.mayCompare(r, field, limit)
	}
	if n.Func == "in" {
		return c.mayBeAmong(n.Args[0], n.Args[1:])
	}
	if n.Func != "and" && n.Func != "or" {
		return nil
	}
	a, b := c.mayHold(n.Args[0]), c.mayHold(n.Args[1])
	switch both := n.Func == "and"; {
	case a != nil && b != nil && both:
		return func(of func(int) column.Bounds) bool { return a(of) && b(of) }
	case a != nil && b != nil:
		return func(of func(int) column.Bounds) bool { return a(of) || b(of) }
	case !both:
		return nil
	case a != nil:
		return a
	}
	return b
}

func (c *compiler) mayBeAmong(field *Node, values []*Node) column.Filter {
	filters := make([]column.Filter, len(values))
	for i, value := range values {
		filters[i] = c.mayCompare(equal, field, value)
		if filters[i] == nil {
			return nil
		}
	}
	return func(of func(int) column.Bounds) bool {
		return slices.ContainsFunc(filters, func(mayEqual column.Filter) bool { return mayEqual(of) })
	}
}

// mayCompare follows the rules of comparison, for a column and a constant.
func (c *compiler) mayCompare(r relation, field, limit *Node) column.Filter {
	if field.Op != OpField && field.Op != OpName || field.Op == OpName && IsRecordPart(field.Field.Name) && !c.scope.Has(field.Field.Name) {
		return nil
	}
	index, typ, err := c.scope.Bind(field, field.Field)
	b := c.compile(limit)
	if err != nil || !b.constant || b.Type == truth || b.isString() && b.node.Value == "" {
		return nil
	}
	if b.isString() && c.periods(r, b.node.Value) != nil {
		return nil // a date beside it may be a fault
	}
	var admits func(column.Bounds) bool
	switch {
	case typ == column.Number || typ == column.Decimal && b.Type == column.Number:
		admits = admitsNumber(r, c.comparable(b))
	case typ == column.Time && b.Type != column.Number:
		admits = admitsNumber(r, c.time(b, nil))
	case typ == column.Mixed && b.isString():
		admits = c.admitsString(r, b.node)
	default:
		return nil
	}
	return func(of func(int) column.Bounds) bool { return admits(of(index)) }
}

// within reports whether a value may stand in the relation to a limit, given how the least and the greatest do.
func (r relation) within(least, greatest int) bool {
	return r.admits(least) || r.admits(greatest) || r == equal && least < 0 && greatest > 0
}

func admitsNumber(r relation, limit *term) func(column.Bounds) bool {
	n := limit.node.Number
	return func(b column.Bounds) bool {
		return b.Kind != column.ByValue || n.Missing() || r.within(decimal.Cmp(b.Min, n), decimal.Cmp(b.Max, n))
	}
}

func (c *compiler) admitsString(r relation, limit *Node) func(column.Bounds) bool {
	text := limit.Value
	moment, isTime := c.quotedTime(limit, r)
	// A null compares as the empty string, which bounds do not count.
	byBytes := !isTime && r&less == 0 && !decimal.IsQuantity(text)
	return func(b column.Bounds) bool {
		switch {
		case b.Kind == column.ByDate && isTime && !moment.clock:
			first, firstOK := timestamp.ParseDate(b.MinText, c.Calendar)
			last, lastOK := timestamp.ParseDate(b.MaxText, c.Calendar)
			return !firstOK || !lastOK || r.within(decimal.Cmp(first, moment.seconds), decimal.Cmp(last, moment.seconds))
		case b.Kind == column.ByBytes && byBytes && !strings.HasPrefix(text, b.MaxText):
			return r.within(strings.Compare(b.MinText, text), strings.Compare(b.MaxText, text))
		}
		return true
	}
}
