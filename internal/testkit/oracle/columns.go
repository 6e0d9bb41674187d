package oracle

import (
	"regexp"
	"slices"
	"strings"
)

var plainName = regexp.MustCompile(`^[a-z]\w*$`)

// allColumns is what `*` stands for. It is nil for JSON's records, which stay objects, and for
// columns that could not all be told by their names once they have moved.
func allColumns(given table, in *input) []expr {
	columns := given.columns
	if given.whole {
		columns = in.spread
	}
	if given.whole && (in.name == "jsonl" || in.shown == 0) {
		return nil
	}
	for i, x := range columns {
		if !plainName.MatchString(x.name) || slices.ContainsFunc(columns[:i], func(other expr) bool { return other.name == x.name }) {
			return nil
		}
	}
	return columns
}

// placed returns columns that read rows of these values, by their names.
func placed(values []expr) []expr {
	columns := make([]expr, len(values))
	for i, x := range values {
		columns[i] = expr{source: x.name, name: x.name, role: x.role, form: x.form, eval: reader(i)}
	}
	return columns
}

// addStar spells a --map that has `*` before or after the step's values, of which the first may replace a column.
func (c *drawing) addStar(s *step, all []expr) []expr {
	all, replaces := slices.Clone(all), len(s.values) > len(s.windows) && c.oneIn(3)
	var items []string
	var added []expr
	for i, x := range s.values {
		if at := c.IntN(len(all)); i == 0 && replaces {
			x.name = all[at].name
			all[at] = x
		} else {
			x.name = c.newName()
			added = append(added, x)
		}
		items, c.namesColumns = append(items, x.name+" = "+x.source), true
	}
	shift := len(added) - len(s.values)
	if c.oneIn(3) {
		items, s.values = append(items, "*"), append(added, all...)
	} else {
		items, s.values, shift = append([]string{"*"}, items...), append(all, added...), shift+len(all)
	}
	for i := range s.windows {
		s.windows[i].column += shift
	}
	c.add("--map", strings.Join(items, ", "))
	return placed(s.values)
}

// drawReshaping may draw --drop and --rename for a step's result, and applies them.
func (c *drawing) drawReshaping(result table, in *input) table {
	columns := slices.Clone(allColumns(result, in))
	if len(columns) < 2 || !c.oneIn(5) {
		return result
	}
	drops := !c.oneIn(3)
	if at := c.IntN(len(columns)); drops {
		c.add("--drop", columns[at].name)
		if columns = slices.Delete(columns, at, at+1); at < result.keys {
			result.keys--
		}
	}
	if x := &columns[c.IntN(len(columns))]; !drops || c.oneIn(2) {
		name := c.newName()
		c.add("--rename", name+" = "+x.name)
		x.name = name
	}
	rows := mapped(result.rows, func(r *row) *row { return &row{values: mapped(columns, func(x expr) value { return x.eval(r) })} })
	return table{columns: placed(columns), rows: rows, keys: result.keys}
}
