package oracle

import "slices"

// drawSort draws `mrx sort`, and applies it.
func (c *drawing) drawSort(in *input) table {
	c.add("sort")
	from := c.scope(in.columns)
	by := ordering{{expr: retyped(in.line, bytesKind)}}
	if !in.sortsByBytes || !c.oneIn(4) {
		by = c.addOrdering("--by", from, from.anything)
	}
	var entries []entry
	c.visit(in.rows, func(r *row) bool {
		entries = append(entries, entry{row: r, order: by.of(r)})
		return true
	})
	c.judgeOrder(by, entries)
	entries = sortedStably(entries, by.byOrder)
	if c.oneIn(3) {
		c.add("-u")
		entries = slices.CompactFunc(entries, func(a, b entry) bool { return by.byOrder(a, b) == 0 })
	}
	return table{columns: in.columns, rows: rowsOf(entries), whole: true}
}

// drawBuiltIn draws `mrx run --job`, and applies it.
func (c *drawing) drawBuiltIn(in *input) table {
	name := oneOf(c.dice, "wordcount", "uniq", "inverted-index")
	c.add("run", "--job", name)
	key, red := in.line, countRecords
	s := step{perKey: noLimit, limit: noLimit}
	if name != "uniq" {
		s.explosion = cutting(call("words", in.line), in.line, words)
		key = c.reading(s.explosion.piece)
	}
	if name == "inverted-index" {
		red = ofValues("set", in.file)
	}
	s.key, s.reducers, s.results = []expr{key}, []reducer{red}, []expr{{eval: reader(0)}}
	columns := []expr{
		{source: "field(1)", name: key.source, role: key.role, eval: reader(0)},
		{source: "field(2)", name: red.source, role: red.role, eval: reader(1)},
	}
	return table{columns: columns, rows: s.apply(in.rows, &c.tally), keys: 1}
}
