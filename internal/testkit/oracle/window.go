package oracle

import (
	"slices"
	"strconv"
)

// mostRunning bounds a group whose every prefix is reduced anew.
const mostRunning = 400

// window is an item of --map that needs the row's group. Each record gives it a sample, as to a reducer.
type window struct {
	reducer // its reduce is unused
	column  int
	over    func(g group) []value
}

// group is the rows of one key, as one window sees them.
type group struct {
	inInput, sorted []sample
	ranks           []int
}

// each computes a value for each row.
func (g group) each(f func(i int) value) []value {
	values := make([]value, len(g.sorted))
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// drawWindows adds some to the step's values.
func (c *drawing) drawWindows(s *step, from scope) {
	for range 1 + c.IntN(3) {
		w := c.drawWindow(s, from)
		item := w.expr
		item.eval = func(*row) value { return absent }
		w.column, s.values = len(s.values), append(s.values, item)
		s.windows = append(s.windows, w)
	}
}

func (c *drawing) drawWindow(s *step, from scope) window {
	counting := countRecords
	switch n := oneOf(c.dice, 1, 1, 2, 7); c.IntN(8) {
	case 0:
		counting.source = "row_number()"
		if s.sortValues == nil {
			return window{reducer: counting, over: func(g group) []value { return g.each(func(i int) value { return integer(i + 1) }) }}
		}
		counting.source = "rank()"
		return window{reducer: counting, over: func(g group) []value { return mapped(g.ranks, integer) }}
	case 1:
		return shifted("lag", from.anything(), -oneOf(c.dice, n, n, 1500))
	case 2:
		return shifted("lead", from.anything(), oneOf(c.dice, n, n, 1500))
	case 3:
		return runningSum(from.amount(1))
	case 4, 5:
		red := from.reducer()
		for slices.ContainsFunc([]string{"median", "quantile", "distinct", "mode", "list", "set"}, red.is) {
			red = from.reducer()
		}
		if c.size <= Small && c.oneIn(2) {
			return framed(call("running", red.expr), red, mostRows)
		}
		return framed(call("moving", red.expr, strconv.Itoa(n)), red, n)
	}
	red := from.reducer()
	w := window{reducer: red, over: func(g group) []value {
		samples := g.inInput
		if red.sorted {
			samples = g.sorted
		}
		whole := red.reduce(slices.Clone(samples))
		if len(whole.text)*len(samples) > mostCarried>>4 {
			panic(discarded{})
		}
		return g.each(func(int) value { return whole })
	}}
	w.source = call("total", red.expr)
	return w
}

func shifted(name string, x expr, by int) window {
	item := expr{source: call(name, x, strconv.Itoa(max(by, -by))), role: x.role, form: x.form}
	return window{reducer: reducer{expr: item, sample: func(r *row) sample { return sample{x: x.eval(r)} }}, over: func(g group) []value {
		return g.each(func(i int) value {
			if i+by < 0 || i+by >= len(g.sorted) {
				return absent
			}
			return g.sorted[i+by].x
		})
	}}
}

// framed reduces each row and the rows - 1 before it.
func framed(source string, red reducer, rows int) window {
	red.source = source
	return window{reducer: red, over: func(g group) []value {
		if min(rows, len(g.sorted)) > mostRunning {
			panic(discarded{})
		}
		return g.each(func(i int) value { return red.reduce(slices.Clone(g.sorted[max(0, i+1-rows) : i+1])) })
	}}
}

// runningSum carries its sum along, so that it suits a group of any size.
func runningSum(x expr) window {
	sum := statistic("sum", x, "")
	sum.source = call("running", sum.expr)
	return window{reducer: sum, over: func(g group) []value {
		soFar := absent
		return g.each(func(i int) value {
			soFar = sum.reduce([]sample{{x: soFar}, g.sorted[i]})
			return soFar
		})
	}}
}

// fillWindows gives the rows of one key their windows' values.
func (s *step) fillWindows(inInput, sorted []entry) {
	ranks := make([]int, len(sorted))
	for i := range sorted {
		if ranks[i] = i + 1; i > 0 && s.sortValues.byOrder(sorted[i-1], sorted[i]) == 0 {
			ranks[i] = ranks[i-1]
		}
	}
	for k, w := range s.windows {
		own := func(e entry) sample { return e.samples[k] }
		for i, v := range w.over(group{mapped(inInput, own), mapped(sorted, own), ranks}) {
			sorted[i].values[w.column] = v
		}
	}
}
