package oracle

import (
	"slices"
	"strconv"
	"strings"
)

// drawJoin draws `mrx join` of two inputs that name their columns, and applies it.
func (c *drawing) drawJoin(left, right *input) table {
	how := oneOf(c.dice, "inner", "left", "full", "anti")
	on := oneOf(c.dice, []string{"user"}, []string{"user"}, []string{"code"}, []string{"id"}, []string{"user", "code"})
	c.add("join", "--on", strings.Join(on, ", "), "--how", how)

	sides := [2]*input{left, right}
	var keys [2][]expr
	for i, in := range sides {
		keys[i] = mapped(on, in.named)
	}
	var entries []entry
	for i, in := range sides {
		c.visit(in.rows, func(r *row) bool {
			key := mapped(keys[i], func(x expr) value {
				// Between a table and JSON, keys are compared as text.
				if keys[0][0].form != keys[1][0].form {
					return text(x.eval(r).asText().text)
				}
				return x.key(r)
			})
			entries = append(entries, entry{row: r, index: i, key: key})
			return true
		})
	}

	j := pairing{how: how, on: on, left: left.spread, right: right}
	if how != "anti" {
		j.rest = slices.DeleteFunc(slices.Clone(right.spread), func(x expr) bool { return slices.Contains(on, x.name) })
	}
	for _, group := range groupBy(entries, byKey) {
		j.pairGroup(group, &c.Stats)
	}
	return table{columns: j.columns(), rows: j.rows}
}

type pairing struct {
	how   string
	on    []string
	right *input
	// left and rest are the columns that the two sides show.
	left, rest []expr
	rows       []*row
}

func (j *pairing) pairGroup(group []entry, stats *Stats) {
	var sides [2][]*row
	for _, e := range group {
		sides[e.index] = append(sides[e.index], e.row)
	}
	if sides[0] != nil && sides[1] != nil && !slices.ContainsFunc(group[0].key, value.empty) {
		if j.how == "anti" {
			return
		}
		if len(j.rows)+len(sides[0])*len(sides[1]) > mostRows {
			panic(discarded{})
		}
		for _, left := range sides[0] {
			for _, right := range sides[1] {
				j.pair(left, right)
			}
		}
		return
	}
	for _, left := range sides[0] {
		if stats.UnmatchedLeft++; j.how != "inner" {
			j.pair(left, nil)
		}
	}
	for _, right := range sides[1] {
		if stats.UnmatchedRight++; j.how == "full" {
			j.pair(nil, right)
		}
	}
}

func (j *pairing) pair(left, right *row) {
	var values []value
	for _, x := range j.left {
		switch {
		case left != nil:
			values = append(values, x.eval(left))
		case slices.Contains(j.on, x.name):
			v := j.right.named(x.name).eval(right)
			if x.form == plainForm && v.kind == literalKind {
				v = text(v.text)
			}
			values = append(values, v)
		default:
			values = append(values, absent)
		}
	}
	for _, x := range j.rest {
		if values = append(values, absent); right != nil {
			values[len(values)-1] = x.eval(right)
		}
	}
	j.rows = append(j.rows, &row{values: values})
}

func (j *pairing) columns() (columns []expr) {
	for i, x := range slices.Concat(j.left, j.rest) {
		if slices.ContainsFunc(columns, func(shown expr) bool { return shown.name == x.name }) {
			x.name += "_right"
		}
		x.source, x.eval = "field("+strconv.Itoa(i+1)+")", reader(i)
		columns = append(columns, x)
	}
	return columns
}
