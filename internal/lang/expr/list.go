package expr

import (
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// fewestListed is the length from which one look-up beats the comparisons.
const fewestListed = 3

// listRelation is the comparison that makes a chain of each junction a list of values.
var listRelation = map[string]string{"or": "==", "and": "!="}

// list compiles `x in (1, 2, ...)`, `x == 1 or x == 2 or ...` and their opposites
// to one look-up, if the values are constants of one kind. Otherwise it returns nil.
func (c *compiler) list(n *Node) *term {
	subjects, values := listed(n)
	if len(values) < fewestListed {
		return nil
	}
	x, kind := c.compile(subjects[0]), values[0].Op
	if x.constant || kind == OpString && !x.textual() || slices.ContainsFunc(subjects, func(s *Node) bool { return c.compile(s) != x }) {
		return nil
	}
	want, key := n.Func == "or" || n.Func == "in", []byte(n.Func)
	for _, value := range values {
		if value.Op != kind || !isListable(value) {
			return nil
		}
		key = value.appendTo(append(key, ','))
	}
	c.lists[n] = subjects[0]
	return c.once(string(key), []*term{x}, func() *term { return c.among(x, values, want) })
}

// listed returns what an expression compares, and the values that it compares them with.
func listed(n *Node) (subjects, values []*Node) {
	switch {
	case n.Op != OpOperator:
	case n.Func == "in" || n.Func == "not in":
		return n.Args[:1], n.Args[1:]
	case n.Func == "or" || n.Func == "and":
		for _, test := range appendListed(nil, n, n.Func) {
			subjects, values = append(subjects, test.Args[0]), append(values, test.Args[1])
		}
	}
	return subjects, values
}

// isListable is false for an empty string, which stands for a missing value of any type.
func isListable(value *Node) bool {
	return value.Op == OpNumber && !value.Number.Missing() || value.Op == OpString && value.Value != ""
}

// membership builds `in` or `not in` for a list that is no look-up, as its comparisons.
func membership(r relation) builder {
	return func(c *compiler, k call) *term {
		tests := make([]*term, len(k.args)-1)
		for i := range tests {
			one := *k.Node
			one.Args = []*Node{k.Args[0], k.Args[i+1]}
			tests[i] = comparison(r)(c, call{&one, []*term{k.args[0], k.args[i+1]}})
		}
		// Pairs keep the tree shallow.
		for len(tests) > 1 {
			var joined []*term
			for pair := range slices.Chunk(tests, 2) {
				if len(pair) == 2 {
					pair[0] = c.junction(pair[0], pair[1], r != equal)
				}
				joined = append(joined, pair[0])
			}
			tests = joined
		}
		return tests[0]
	}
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
	x = c.besidePeriods(x, equal, texts...)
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
		if isListable(n.Args[1]) {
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
	// Most other texts are turned away by a cheaper hash than the map's.
	var maybe [1 << 12]bool
	place := func(s string) uint64 {
		low, high := word.LoadPair(s)
		return (low + 31*high) * 0x9e3779b97f4a7c15 >> (64 - 12)
	}
	for _, value := range values {
		set[value], maybe[place(value)] = true, true
	}
	if slices.ContainsFunc(values, isUnicode) {
		x = c.unicode(x)
	}
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.Text
		for _, row := range s.rows {
			out[row] = (maybe[place(in[row])] && set[in[row]]) == want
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
