package oracle

import (
	"cmp"
	"slices"
	"strings"
)

// join is `mrx join`, or the --join of a step.
type join struct {
	how         string
	left, right side
	// rest are the columns that the right side shows.
	rest []expr
}

// side is one input of a join. Its key and asOf are among its columns.
type side struct {
	columns, key []expr
	asOf         ordering
	rows         []*row
}

// pair is a row of a join, of which a side may be missing.
type pair struct{ left, right *entry }

// drawSides writes two inputs that name their columns.
func (c *drawing) drawSides(rightPlace place) (left, right *input) {
	// A hot key on both sides is affordable only if one of them is short.
	counts := [2]int{c.records(), oneOf(c.dice, c.records(), 1+c.IntN(6))}
	c.Shuffle(2, func(i, j int) { counts[i], counts[j] = counts[j], counts[i] })
	left = c.drawInput("left", c.format(oneOf(c.dice, "csv", "tsv", "jsonl")), counts[0], joinedFile)
	if rightPlace == joinedPipe {
		// Without a name, only its records tell a format.
		return left, c.drawInput("right", c.format(oneOf(c.dice, "csv", "jsonl")), max(counts[1], 2), rightPlace)
	}
	return left, c.drawInput("right", c.format(oneOf(c.dice, "csv", "tsv", "jsonl")), counts[1], rightPlace)
}

// drawMatching draws the flags of a join whose sides have the same names.
func (c *drawing) drawMatching(left, right *input) *join {
	j := &join{left: side{columns: left.spread}, right: side{columns: right.spread}}
	on := oneOf(c.dice, []string{"user"}, []string{"user"}, []string{"code"}, []string{"id"}, []string{"user", "code"})
	if c.oneIn(4) {
		name := oneOf(c.dice, "qty", "id", "day", "at")
		c.add("--as-of", name)
		rightName := name
		if name == "qty" && c.oneIn(2) {
			rightName = "id"
			c.add("--right-as-of", rightName)
		}
		j.left.asOf, j.right.asOf = ordering{{expr: left.named(name)}}, ordering{{expr: right.named(rightName)}}
		on = oneOf(c.dice, on, on, nil)
	}
	if on != nil {
		c.add("--on", strings.Join(on, ", "))
	}
	j.left.key, j.right.key = mapped(on, left.named), mapped(on, right.named)
	c.drawHow(j)
	return j
}

func (c *drawing) drawHow(j *join) {
	j.how = oneOf(c.dice, "inner", "left", "semi", "anti", "full")
	// The manual leaves open where `mrx join --as-of` puts a lone right row among those of its key.
	if j.how == "full" && j.left.asOf != nil && c.Args[0] == "join" {
		j.how = "left"
	}
	c.add("--how", j.how)
	if j.how != "semi" && j.how != "anti" {
		j.rest = slices.DeleteFunc(slices.Clone(j.right.columns), func(x expr) bool { return placeOf(x, j.right.key) >= 0 })
	}
}

func placeOf(x expr, among []expr) int {
	return slices.IndexFunc(among, func(other expr) bool { return other.source == x.source })
}

// drawJoin draws `mrx join`, and applies it.
func (c *drawing) drawJoin(left, right *input) table {
	c.add("join")
	j := c.drawMatching(left, right)
	j.left.rows, j.right.rows = c.soundRows(left), c.soundRows(right)
	return j.table(j.pairs(&c.Stats))
}

func (c *drawing) soundRows(in *input) (rows []*row) {
	c.visit(in.rows, func(r *row) bool {
		rows = append(rows, r)
		return true
	})
	return rows
}

// drawStepJoin draws the --join of a step, and applies it to what the step is given.
func (c *drawing) drawStepJoin(given table, left, right *input) table {
	c.add("--join", right.paths[0])
	var j *join
	if given.whole {
		j = c.drawMatching(left, right)
	} else {
		key, found := c.scope(given.columns).column(wordRole, codeRole)
		if !found || key.form == computedForm {
			panic(discarded{})
		}
		rightKey := right.named(map[role]string{wordRole: "user", codeRole: "code"}[key.role])
		c.add("--on", key.source, "--right-on", rightKey.source)
		j = &join{left: side{columns: given.columns, key: []expr{key}}, right: side{columns: right.spread, key: []expr{rightKey}}}
		c.drawHow(j)
	}
	j.left.rows, j.right.rows = given.rows, right.rows
	// Rows keep the left side's order, and lone right rows come last.
	position := func(p pair) int {
		if p.left == nil {
			return len(given.rows) + p.right.index
		}
		return p.left.index
	}
	result := j.table(sortedStably(j.pairs(&c.Stats), func(a, b pair) int { return cmp.Compare(position(a), position(b)) }))
	result.keys = given.keys
	return result
}

// pairs are in the order of their keys, and then of --as-of.
func (j *join) pairs(stats *Stats) (pairs []pair) {
	isRight := map[*row]bool{}
	for _, r := range j.right.rows {
		isRight[r] = true
	}
	for _, group := range groupBy(slices.Concat(j.left.entries(j.right), j.right.entries(j.left)), byKey) {
		var lefts, rights []*entry
		group = sortedStably(group, j.left.asOf.byOrder)
		for i := range group {
			if e := &group[i]; isRight[e.row] {
				rights = append(rights, e)
			} else {
				lefts = append(lefts, e)
			}
		}
		if len(pairs)+len(lefts)*len(rights) > mostRows {
			panic(discarded{})
		}
		pairs = append(pairs, j.pairGroup(lefts, rights, stats)...)
	}
	return pairs
}

func (s side) entries(other side) (entries []entry) {
	for i, r := range s.rows {
		e := entry{row: r, index: i, order: s.asOf.of(r)}
		if len(e.order) > 0 && e.order[0].missing {
			e.order[0] = absent
		}
		for k, x := range s.key {
			// Between a table and JSON, keys are compared as text.
			if x.form != other.key[k].form {
				e.key = append(e.key, conventions{}.read(text(x.eval(r).asText().text)))
			} else {
				e.key = append(e.key, x.key(r))
			}
		}
		entries = append(entries, e)
	}
	return entries
}

func (j *join) pairGroup(lefts, rights []*entry, stats *Stats) (pairs []pair) {
	matched := map[*entry]bool{}
	for _, left := range lefts {
		partners := j.partners(left, rights)
		for _, right := range partners {
			if matched[right] = true; j.rest != nil {
				pairs = append(pairs, pair{left, right})
			}
		}
		if len(partners) == 0 {
			stats.UnmatchedLeft++
		}
		if len(partners) == 0 && j.how != "inner" && j.how != "semi" || len(partners) > 0 && j.how == "semi" {
			pairs = append(pairs, pair{left: left})
		}
	}
	for _, right := range rights {
		if matched[right] {
			continue
		}
		if stats.UnmatchedRight++; j.how == "full" {
			pairs = append(pairs, pair{right: right})
		}
	}
	return pairs
}

// partners chooses among the right rows of a left one's key.
func (j *join) partners(left *entry, rights []*entry) (partners []*entry) {
	switch {
	case slices.ContainsFunc(left.key, value.empty):
		return nil
	case j.left.asOf == nil:
		return rights
	}
	for _, right := range rights {
		if left.order[0].missing || right.order[0].missing || j.left.asOf.byOrder(*right, *left) > 0 {
			continue
		}
		if partners == nil || j.left.asOf.byOrder(*right, *partners[0]) >= 0 {
			partners = []*entry{right}
		}
	}
	return partners
}

func (j *join) table(pairs []pair) table {
	var columns []expr
	for i, x := range slices.Concat(j.left.columns, j.rest) {
		if i >= len(j.left.columns) && slices.ContainsFunc(columns, func(shown expr) bool { return shown.name == x.name }) {
			x.name += "_right"
			x.source = x.name
		}
		x.eval = reader(i)
		columns = append(columns, x)
	}
	return table{columns: columns, rows: mapped(pairs, j.row)}
}

func (j *join) row(p pair) *row {
	var values []value
	for _, x := range j.left.columns {
		switch k := placeOf(x, j.left.key); {
		case p.left != nil:
			values = append(values, x.eval(p.left.row))
		case k >= 0:
			v := j.right.key[k].eval(p.right.row)
			if x.form == plainForm && v.kind == literalKind {
				v.kind = textKind
			}
			values = append(values, v)
		default:
			values = append(values, absent)
		}
	}
	for _, x := range j.rest {
		if values = append(values, absent); p.right != nil {
			values[len(values)-1] = x.eval(p.right.row)
		}
	}
	return &row{values: values}
}
