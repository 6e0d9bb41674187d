package expr

import (
	"slices"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// fewestListed is the length from which one look-up beats the comparisons.
const fewestListed = 3

// listRelation is the comparison that makes a chain of each junction a list of values.
var listRelation = map[string]string{"or": "==", "and": "!="}

// list compiles `x == 1 or x == 2 or ...`, or `x != "a" and x != "b" and ...`, to
// one look-up. It returns nil for any other expression.
func (c *compiler) list(n *Node) *term {
	if _, joins := listRelation[n.Func]; !joins || n.Op != OpOperator {
		return nil
	}
	tests := appendListed(nil, n, n.Func)
	if len(tests) < fewestListed {
		return nil
	}
	x, kind := c.compile(tests[0].Args[0]), tests[0].Args[1].Op
	if x.constant || kind == OpString && !x.textual() {
		return nil
	}
	values, key := make([]*Node, len(tests)), []byte(n.Func)
	for i, test := range tests {
		if values[i] = test.Args[1]; values[i].Op != kind || c.compile(test.Args[0]) != x {
			return nil
		}
		key = values[i].appendTo(append(key, ','))
	}
	c.lists[n] = tests[0].Args[0]
	return c.once(string(key), []*term{x}, func() *term { return c.among(x, values, n.Func == "or") })
}

// among says whether x equals one of the constants, which are all numbers or all
// strings; or unless want is set, whether it differs from them all.
func (c *compiler) among(x *term, values []*Node, want bool) *term {
	var numbers, dates, clocks []decimal.Num
	var texts []string
	for _, value := range values {
		if value.Op == OpNumber {
			numbers = append(numbers, value.Number)
			continue
		}
		switch limit, isTime := c.quotedTime(value, equal); {
		case !isTime || x.Type == column.Bytes || x.Type == column.Natural:
			texts = append(texts, value.Value)
		case limit.clock:
			clocks = append(clocks, limit.seconds)
		default:
			dates = append(dates, limit.seconds)
		}
	}
	if numbers != nil {
		return c.amongNumbers(c.comparable(x), numbers, want)
	}
	if dates == nil && clocks == nil {
		return c.amongStrings(x, texts, want)
	}
	found := c.amongStrings(x, texts, true)
	for i, times := range [...][]decimal.Num{dates, clocks} {
		if times != nil {
			found = c.junction(found, c.amongNumbers(c.timesLike(x, quotedTime{clock: i == 1}, equal), times, true), false)
		}
	}
	if want {
		return found
	}
	return c.not(found)
}

// appendListed adds the comparisons of a chain, or returns nil if it has anything else.
func appendListed(tests []*Node, n *Node, junction string) []*Node {
	switch {
	case n.Op != OpOperator:
	case n.Func == listRelation[junction]:
		// An empty string stands for a missing value of any type.
		if value := n.Args[1]; value.Op == OpNumber && !value.Number.Missing() || value.Op == OpString && value.Value != "" {
			return append(tests, n)
		}
	// Only what is written out counts: names can double a chain again and again.
	case n.Func == junction && len(n.Text) > len(n.Args[0].Text)+len(n.Args[1].Text):
		if tests = appendListed(tests, n.Args[0], junction); tests != nil {
			return appendListed(tests, n.Args[1], junction)
		}
	}
	return nil
}

func (c *compiler) amongStrings(x *term, values []string, want bool) *term {
	set := make(map[string]bool, len(values))
	for _, value := range values {
		set[value] = true
	}
	if slices.ContainsFunc(values, isUnicode) {
		x = c.unicode(x)
	}
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.Text
		for _, row := range s.rows {
			out[row] = set[in[row]] == want
		}
	}
	return t
}

func (c *compiler) amongNumbers(x *term, sorted []decimal.Num, want bool) *term {
	slices.SortFunc(sorted, decimal.Cmp)
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.Num
		for _, row := range s.rows {
			_, found := slices.BinarySearchFunc(sorted, in[row], decimal.Cmp)
			out[row] = found == want && !in[row].Missing()
		}
	}
	return t
}
