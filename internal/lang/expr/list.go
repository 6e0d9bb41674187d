package expr

import (
	"slices"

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
	return c.once(string(key), []*term{x}, func() *term {
		if kind == OpString {
			return c.amongStrings(x, values, n.Func == "or")
		}
		return c.amongNumbers(c.number(x), values, n.Func == "or")
	})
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

func (c *compiler) amongStrings(x *term, values []*Node, want bool) *term {
	set := make(map[string]bool, len(values))
	for _, value := range values {
		set[value.Value] = true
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

func (c *compiler) amongNumbers(x *term, values []*Node, want bool) *term {
	sorted := make([]decimal.Num, len(values))
	for i, value := range values {
		sorted[i] = value.Number
	}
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
