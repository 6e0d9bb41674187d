package oracle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// table is the input of a step, or the job's result.
type table struct {
	columns []expr
	rows    []*row
	// whole says that the rows are still the input's records.
	whole bool
	// keys is the number of leading columns that are a group's key, in which null is its own text.
	keys int
}

// reader reads the column at a place in a row.
func reader(place int) func(*row) value { return func(r *row) value { return r.values[place] } }

// drawRun draws the steps of `mrx run`, and applies them.
func (c *drawing) drawRun(in *input) table {
	c.add("run")
	return c.drawSteps(c.drawFirstStep(in), in)
}

// drawJoiningRun is drawRun with a --join in the first step or the second.
func (c *drawing) drawJoiningRun(left, right *input) table {
	c.add("run")
	result := table{columns: left.columns, rows: left.rows, whole: true}
	if c.oneIn(3) {
		result = c.drawFirstStep(left)
		c.add("then")
		c.stage++
	} else {
		c.In = len(left.rows)
	}
	read := c.In + len(right.rows)
	result = c.drawStepJoin(result, left, right)
	s, columns := c.drawStep(result, left)
	result = c.drawSteps(c.applyStep(s, columns, result, left), left)
	// The manual leaves open how a joined row is blamed, and how far a join runs ahead of a limit.
	if c.In = read; c.Skipped > 0 || s.stops() {
		panic(discarded{})
	}
	return result
}

func (c *drawing) drawFirstStep(in *input) table {
	records := table{columns: in.columns, rows: in.rows, whole: true}
	s, columns := c.drawStep(records, in)
	return c.applyStep(s, columns, records, in)
}

// drawSteps may add steps to those that gave the result.
func (c *drawing) drawSteps(result table, in *input) table {
	for c.stage < 3 && c.oneIn(4) {
		c.add("then")
		c.stage++
		s, columns := c.drawStep(result, in)
		result = c.applyStep(s, columns, result, in)
	}
	return result
}

func (c *drawing) applyStep(s *step, columns []expr, given table, in *input) table {
	result := given
	result.rows = s.apply(given.rows, &c.tally)
	if columns != nil {
		result.columns, result.whole, result.keys = columns, false, 0
	}
	if s.reducers != nil {
		result.keys = len(s.key)
	}
	return c.drawReshaping(result, in)
}

// drawStep returns the columns that the step makes, or nil if it passes rows on whole.
func (c *drawing) drawStep(before table, in *input) (s *step, columns []expr) {
	given := before.columns
	s = &step{perKey: noLimit, limit: noLimit, counters: map[string]condition{}}
	from := c.scope(given)
	c.drawFilters(s, from, in)
	shape := oneOf(c.dice, "map", "map", "arrange", "arrange", "window", "window", "reduce", "reduce", "reduce", "reduce")
	if c.oneIn(5) {
		s.explosion = from.explosion()
	}
	if s.explosion != nil {
		s.explosion.piece = c.reading(s.explosion.piece)
	}
	// An explosion happens only if its piece is used, so it comes first.
	draw := func(most int) (drawn []expr) {
		if s.explosion != nil && len(from.columns) == len(given) {
			drawn, from.columns = []expr{s.explosion.piece}, append(slices.Clone(given), s.explosion.piece)
		}
		for range c.IntN(most+1) - len(drawn) {
			drawn = append(drawn, from.anything())
		}
		return drawn
	}
	if shape != "map" {
		s.key = draw(oneOf(c.dice, 1, 2, 2, 3))
		if s.key == nil && c.oneIn(2) {
			s.key = []expr{from.anything()}
		}
		columns = c.addColumns("--key", s.key, 0)
		if c.oneIn(3) || shape == "window" && c.oneIn(2) {
			s.sortValues = c.addOrdering("--sort-values", from, from.anything)
		}
	}
	if shape == "reduce" {
		c.drawReducers(s, from)
		columns = append(columns, c.addColumns("--reduce", s.results, len(columns))...)
	} else {
		s.values = draw(3)
		if shape == "window" {
			c.drawWindows(s, from)
		}
		if all := allColumns(before, in); all != nil && c.oneIn(3) {
			columns = c.addStar(s, all)
		} else {
			columns = c.addColumns("--map", s.values, 0)
		}
	}
	if shape == "arrange" && c.oneIn(2) || shape == "window" && c.oneIn(4) {
		s.perKey = oneOf(c.dice, 1, 1, 2, 5, 1500)
		c.add("--per-key", strconv.Itoa(s.perKey))
	}

	result := c.scope(given)
	if columns != nil {
		result.columns = columns
	}
	switch c.IntN(6) {
	case 0:
		s.byInput = true
		c.add("--order", "input")
	case 1, 2:
		s.order = c.addOrdering("--order", result, func() expr { return oneOf(c.dice, result.columns...) })
	}
	if c.oneIn(4) {
		s.limit = oneOf(c.dice, 0, 1, 2, 10, 100, 1025, 30000)
		c.add("--limit", strconv.Itoa(s.limit))
	}
	return s, columns
}

func (c *drawing) drawFilters(s *step, from scope, in *input) {
	if c.stage == 1 && in.guard != nil {
		s.where = append(s.where, *in.guard)
	}
	for range oneOf(c.dice, 0, 0, 0, 0, 1, 1, 2) {
		s.where = append(s.where, from.condition(c.IntN(3)))
	}
	for _, where := range s.where {
		c.add("--where", where.source)
	}
	for c.oneIn(5) {
		name := c.newName()
		s.counters[name] = from.condition(1)
		c.add("--counter", name+" = "+s.counters[name].source)
	}
}

func (c *drawing) drawReducers(s *step, from scope) {
	add := func(red reducer) expr {
		red.eval = reader(len(s.reducers))
		s.reducers = append(s.reducers, red)
		return red.expr
	}
	if c.oneIn(6) {
		x, name := from.amount(1), oneOf(c.dice, "sum", "mean", "median")
		bare := statistic(name, x, "0.5")
		bare.source = name
		s.results = append(s.results, add(bare))
		c.add("--map", x.source)
	}
	for range 1 + c.IntN(4) {
		red := from.reducer()
		x := add(red)
		if x.role == amountRole && x.form == computedForm && !red.is("stddev") && !red.is("corr") && c.oneIn(3) {
			if c.oneIn(2) {
				other := add(oneOf(c.dice, countRecords, statistic("sum", from.amount(0), "")))
				x = arithmetic(x, oneOf(c.dice, "+", "-", "*", "/"), other, true)
			}
			x = oneOf(c.dice, x, rounded(x, c.IntN(3)), fixed(x, 2))
		}
		s.results = append(s.results, x)
	}
}

// addColumns spells a flag's list, and returns how later steps read its columns,
// which stand behind so many others.
func (c *drawing) addColumns(flag string, list []expr, before int) (columns []expr) {
	var items []string
	for _, x := range list {
		c.written = append(c.written, x.source)
	}
	for i, x := range list {
		column := expr{source: fmt.Sprintf("field(%d)", before+i+1), name: cmp.Or(x.name, x.source), role: x.role, form: x.form, eval: reader(before + i)}
		// A column's own text has its outer brackets taken off, and counts before another's position.
		taken := slices.Contains(c.written, column.source) || slices.Contains(c.written, fmt.Sprintf("$%d", before+i+1))
		if x.source[0] == '(' || taken || !c.oneIn(4) {
			column.name, c.namesColumns = c.newName(), true
			column.source, x.source = column.name, column.name+" = "+x.source
		}
		items, columns = append(items, x.source), append(columns, column)
	}
	if items != nil {
		c.add(flag, strings.Join(items, ", "))
	}
	return columns
}

func (c *drawing) addOrdering(flag string, from scope, draw func() expr) (o ordering) {
	for range 1 + c.IntN(2) {
		x := draw()
		if x.role == opaqueRole && !strings.HasPrefix(x.source, "natural(") {
			x = retyped(x, bytesKind)
		}
		o = append(o, orderItem{x, from.oneIn(2)})
	}
	c.add(flag, strings.Join(mapped(o, func(item orderItem) string {
		if item.desc {
			return item.source + " desc"
		}
		return item.source
	}), ", "))
	return o
}
