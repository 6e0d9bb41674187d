package expr

import (
	"strconv"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// decimalInput is a column of decimals as the text that shows all their digits.
// That is made only where text is wanted: unspelled leads back to the numbers.
func (c *compiler) decimalInput(n *Node, index int) *term {
	numbers := c.input(n, index, column.Number)
	numbers.infinite = false
	t := c.once("#digits", []*term{numbers}, func() *term {
		t := c.derive(column.Mixed, &numbers)
		t.mark = decimal.Point
		t.run = func(s *selection) {
			out, tags, f := t.texts(), t.tags(), t.frame
			scale := int(f.state.batch.Columns[index].Scale)
			for _, row := range s.rows {
				if x := numbers.Num[row]; x.Missing() {
					out[row], tags[row] = "", column.Absent
				} else {
					out[row], tags[row] = f.keep(x.AppendFixed(f.arena.Tail(32), scale)), column.Literal
				}
			}
			t.Dict, t.Codes = numbers.Dict, numbers.Codes
		}
		c.terms[unspelledKey(t)] = numbers
		return t
	})
	t.node = n
	return t
}

func unspelledKey(x *term) string { return "#unspelled " + strconv.Itoa(x.id) }

// unspelled is the numbers of a decimalInput. Any other term passes as it is.
func (c *compiler) unspelled(x *term) *term {
	if numbers := c.terms[unspelledKey(x)]; numbers != nil {
		return numbers
	}
	return x
}

// filter is the condition n. Each part of it that reads just one column of text
// is computed once for each entry, where that column has a dictionary.
func (c *compiler) filter(n *Node) *term { return c.filterPart(n, 0) }

func (c *compiler) filterPart(n *Node, depth int) *term {
	const deepest = 8
	field := soleField(n)
	if field == nil && n.Op == OpOperator && n.Func == "and" && depth < deepest {
		return c.junction(c.filterPart(n.Args[0], depth+1), c.filterPart(n.Args[1], depth+1), true)
	}
	t := c.condition(c.compile(n))
	if field != nil {
		if x := c.compile(field); x.input && x.Type == column.Mixed {
			return c.perEntry(t, x)
		}
	}
	return t
}

// soleField returns the one field that n reads, or nil.
func soleField(n *Node) (field *Node) {
	for part := range Parts(n) {
		switch {
		case part.Op == OpInput:
			return nil
		case part.Op != OpField && part.Op != OpName:
		case field != nil && (field.Op != part.Op || field.Field != part.Field):
			return nil
		default:
			field = part
		}
	}
	return field
}

// perEntry is the condition test, which depends on the column x alone.
func (c *compiler) perEntry(test, x *term) *term {
	type verdict uint8
	const (
		unknown verdict = iota
		fails
		holds
	)
	t := c.derive(truth, &x)
	var memo column.Memo[verdict]
	var fresh selection
	t.run = func(s *selection) {
		if x.Dict == nil {
			test.eval(s)
			copyRows(t.truths(), test.holds, s.rows)
			return
		}
		out, known, f := t.truths(), memo.For(x.Dict), t.frame
		rows := fresh.rows[:0]
		for _, row := range s.rows {
			v := known[x.Codes[row]]
			out[row] = v == holds
			if v == unknown {
				rows = append(rows, row)
			}
		}
		if len(rows) == 0 {
			return
		}
		test.eval(f.narrowed(s, rows, &fresh))
		for _, row := range rows {
			// An entry that makes its record bad has to do so every time.
			out[row] = test.holds[row]
			if f.state.faults[row] == nil && f.state.lacking == 0 {
				known[x.Codes[row]] = fails + verdict(word.OneIf(out[row]))
			}
		}
	}
	return t
}
