package plan

import (
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
)

// describeSteps are mrx describe, written as a job. The names in capitals stand
// for the functions on cells.
func describeSteps(missingGiven bool) []job.Step {
	// In a column of text, NA is a value, unless the user has said what is missing.
	isValue := `(kind != "" or na == "true")`
	if missingGiven {
		isValue = `(kind != "")`
	}
	return []job.Step{
		// Equal cells are counted first, so that each different value is looked at once.
		{Key: []string{"cell = CELLS()"}, Reduce: []string{"n = count"}},
		{
			Key: []string{`place = PLACE(cell), kind = typeof(VALUE(cell)), na = VALUE(cell) == "NA"`},
			Reduce: []string{
				"cells = sum(n), values = count, low_text = min(text(VALUE(cell))), high_text = max(text(VALUE(cell)))",
				"low = argmin(VALUE(cell), RANK(VALUE(cell))), high = argmax(VALUE(cell), RANK(VALUE(cell)))",
				"amount = sum(num(RANK(VALUE(cell))) * n)",
			},
		},
		// Each type that a column's values have is now one row.
		{Key: []string{"place"}, Reduce: []string{
			"all_cells = sum(cells), first_kind = min(text(kind)), last_kind = max(text(kind))",
			`type = if(first_kind == last_kind, first_kind, if(first_kind == "decimal" and last_kind == "integer", "decimal", "text"))`,
			`present = if(type == "text", sum(if(` + isValue + `, cells, 0)), sum(if(kind != "", cells, 0)))`,
			`different = if(type == "text", sum(if(` + isValue + `, values, 0)), sum(if(kind != "", values, 0)))`,
			`lowest = if(type == "text", min(text(if(` + isValue + `, low_text, ""))), argmin(low, RANK(low)))`,
			`highest = if(type == "text", max(text(if(` + isValue + `, high_text, ""))), argmax(high, RANK(high)))`,
			// num leaves out an infinity, with which there is no mean.
			`average = if(type in ("integer", "decimal") and not missing(num(RANK(lowest)) + num(RANK(highest))), sum(amount) / present, num(""))`,
		}},
		{Map: []string{"*, records = total(max(all_cells))"}},
		{Where: []string{`place != ""`}, Map: []string{
			"column = NAME(place), type, count = present, missing = records - present, distinct = different",
			"min = TYPED(lowest, type), max = TYPED(highest, type), mean = average",
		}},
	}
}

var cellFunctions = map[string]string{
	"cells": expr.Cells, "place": expr.CellColumn, "value": expr.CellValue, "name": expr.CellName, "rank": expr.CellRank, "typed": expr.CellTyped,
}

// describe plans those steps for the input's columns.
func (b *builder) describe() {
	cells, names := b.cells()
	parse := func(sources []string) (items []expr.Item) {
		for _, source := range sources {
			items = append(items, must(expr.ParseList(source))...)
		}
		for i := range items {
			items[i].Expr = withCells(items[i].Expr, cells, names)
		}
		return items
	}
	query := *b.query
	b.query, query.steps = &query, nil
	for _, s := range describeSteps(b.Job.MissingGiven) {
		parsed := step{Step: job.Step{PerKey: job.NoLimit, Limit: job.NoLimit}, key: parse(s.Key), values: parse(s.Map), reduce: parse(s.Reduce)}
		for _, where := range parse(s.Where) {
			parsed.where = where.Expr
		}
		query.steps = append(query.steps, parsed)
	}
	for i := range query.steps {
		b.step(i)
	}
	if cells.Func == expr.Cells && len(b.first().Names) > 0 {
		b.Stages[0].Finish.Padding = emptyCellKeys(len(names))
	}
}

// emptyCellKeys give each column a row, also in a table with no records. Counted zero times, they change no figure.
func emptyCellKeys(columns int) []string {
	cells := &column.Vector{Type: column.Bytes}
	for place := range columns {
		cells.Text = append(cells.Text, expr.EmptyCell(place))
	}
	return new(sortkey.Encoder).Group(cells)
}

// withCells puts the functions on cells in the place of their short names.
func withCells(n, cells *expr.Node, names []string) *expr.Node {
	return rewrite(n, func(part *expr.Node) *expr.Node {
		name, isShort := cellFunctions[part.Func]
		if !isShort {
			return nil
		}
		call := callNode(name)
		for _, arg := range part.Args {
			call.Args = append(call.Args, withCells(arg, cells, names))
		}
		switch name {
		case expr.Cells:
			return cells
		case expr.CellName:
			call.Args = append(call.Args, expr.NameList(names))
		case expr.CellRank:
			call.Args = append(call.Args, callNode("typeof", call.Args[0]))
		}
		return call
	})
}

// cells returns the expression that cuts a record into cells, and the names that it knows.
func (b *builder) cells() (_ *expr.Node, names []string) {
	in, record := b.side.Input, lineNode()
	switch layout := b.first(); layout.Format {
	case job.JSONL:
		// The values of an object stand together, at its place.
		for _, key := range layout.Names {
			names = append(names, key)
			names = append(names, slices.DeleteFunc(slices.Clone(layout.Paths), func(path string) bool { return !strings.HasPrefix(path, key+".") })...)
		}
		return callNode(expr.JSONCells, record, expr.NameList(names)), names
	case job.Logfmt:
		return callNode(expr.LogfmtCells, record, expr.NameList(layout.Names)), layout.Names
	}
	b.admitColumns(in.spreadWidth())
	items := in.spread(false)
	if len(items) == 0 {
		items = []expr.Item{{Name: "line", Expr: record}} // of a table with no lines
	}
	for _, item := range items {
		names = append(names, item.Name)
	}
	return callNode(expr.Cells, nodesOf(items)...), names
}

func callNode(name string, args ...*expr.Node) *expr.Node {
	return &expr.Node{Op: expr.OpCall, Func: name, Text: strings.TrimPrefix(name, "#"), Args: args}
}
