package oracle

import (
	"math/big"
	"slices"
	"strings"
)

// reducer makes one value of a group. Each record gives it a sample.
type reducer struct {
	expr // without eval
	// sorted says that it follows --sort-values.
	sorted bool
	// doubtsNA says that it stops at a column in which NA may be a value.
	doubtsNA bool
	sample   func(*row) sample
	reduce   func([]sample) value
}

func (r reducer) is(name string) bool { return strings.HasPrefix(r.source, name+"(") }

type sample struct{ x, by value }

// Reducers lists those that a draw may use.
var Reducers = strings.Fields("count sum min max mean variance stddev corr median quantile distinct mode first last list set argmax argmin")

func (s scope) reducer() reducer {
	switch name := oneOf(s.dice, Reducers...); name {
	case "count":
		if s.oneIn(2) {
			return countRecords
		}
		x := s.anything()
		if x.isCondition {
			return countWhere(s.condition(1))
		}
		return reducer{expr: computed(call(name, x), nil), doubtsNA: s.missing == nil, sample: func(r *row) sample { return sample{x: x.eval(r)} }, reduce: func(all []sample) value {
			return integer(len(slices.DeleteFunc(all, func(s sample) bool { return s.x.missing })))
		}}
	case "sum", "mean", "variance", "stddev", "median":
		return statistic(name, s.amount(2), "0.5")
	case "corr":
		return correlation(s.amount(1), s.amount(1))
	case "quantile":
		return statistic(name, s.amount(1), oneOf(s.dice, "0", "0.25", "0.333", "0.95", "1"))
	case "min", "max":
		x, rank := s.ranked()
		return extreme(name, x, rank)
	case "argmin", "argmax":
		x := s.anything()
		by, rank := s.ranked()
		return reducer{
			expr:   expr{source: call(name, x, by.source), role: x.role, form: x.form},
			sample: func(r *row) sample { return sample{x.eval(r), rank(by.eval(r))} },
			reduce: func(all []sample) value { return best(all, name == "argmax") },
		}
	default:
		return ofValues(name, s.anything())
	}
}

var countRecords = reducer{
	expr:   computed("count", nil),
	sample: func(*row) sample { return sample{} },
	reduce: func(all []sample) value { return integer(len(all)) },
}

// countWhere is the sum of a condition.
func countWhere(c condition) reducer {
	return statistic("sum", expr{source: c.source, eval: func(r *row) value {
		if c.holds(r) {
			return integer(1)
		}
		return integer(0)
	}}, "")
}

// ranked draws something that has a least and a greatest, and how it is ranked.
func (s scope) ranked() (x expr, rank func(value) value) {
	if date, found := s.column(dateRole); found && s.oneIn(5) {
		return date, s.asTime
	}
	if t, found := s.time(); found && s.oneIn(5) {
		return t, s.asTime
	}
	if s.oneIn(5) {
		return retyped(s.prose(0), bytesKind), func(v value) value { return v }
	}
	return s.amount(1), byNumber
}

func byNumber(v value) value { return number(v.settled().asBound()) }

func extreme(name string, x expr, rank func(value) value) reducer {
	result := expr{source: call(name, x), role: x.role, form: x.form}
	if x.form == plainForm && x.role != opaqueRole {
		result.form = jsonForm
	}
	return reducer{
		expr: result,
		sample: func(r *row) sample {
			v := x.eval(r).settled()
			by := rank(v)
			switch {
			case by.kind != numberKind || x.form == computedForm:
			case v.rat == nil:
				v = text(map[int]string{1: "Inf", -1: "-Inf"}[by.rat.Sign()])
			default:
				v = literal(by.text)
			}
			return sample{v, by}
		},
		reduce: func(all []sample) value { return best(all, name == "max") },
	}
}

// best is x of the earliest sample whose by is least, or greatest.
func best(all []sample, greatest bool) value {
	all = slices.DeleteFunc(all, func(s sample) bool { return s.by.empty() })
	if len(all) == 0 {
		return absent
	}
	return slices.MinFunc(all, func(a, b sample) int { return compare(a.by, b.by, greatest) }).x
}

// statistic is a reducer of numbers. Only a median or a quantile looks at p.
func statistic(name string, x expr, p string) reducer {
	source := call(name, x)
	if name == "quantile" {
		source = call(name, x, p)
	}
	reduce := func(all []sample) value {
		var numbers []*big.Rat
		sum := new(big.Rat)
		for _, s := range all {
			if s.x.rat != nil {
				numbers = append(numbers, s.x.rat)
				sum.Add(sum, s.x.rat)
			}
		}
		if len(numbers) == 0 {
			return absent
		}
		mean := new(big.Rat).Quo(sum, integer(len(numbers)).rat)
		switch name {
		case "sum":
			return number(sum)
		case "mean":
			return quotient(mean)
		case "variance":
			return quotient(variance(numbers, mean))
		case "stddev":
			return root(variance(numbers, mean))
		}
		return number(quantile(numbers, parseNumber(p)))
	}
	return reducer{expr: computed(source, nil), reduce: reduce, sample: func(r *row) sample { return sample{x: value{rat: x.eval(r).settled().asNumber()}} }}
}

func variance(numbers []*big.Rat, mean *big.Rat) *big.Rat {
	if len(numbers) < 2 {
		return nil
	}
	squares := new(big.Rat)
	for _, n := range numbers {
		off := new(big.Rat).Sub(n, mean)
		squares.Add(squares, off.Mul(off, off))
	}
	return squares.Quo(squares, integer(len(numbers)-1).rat)
}

func root(n *big.Rat) value {
	if n == nil {
		return absent
	}
	f := new(big.Float).SetPrec(1024).SetRat(n)
	nearly, _ := f.Sqrt(f).Rat(nil)
	return quotient(nearly).settled()
}

func quantile(numbers []*big.Rat, p *big.Rat) *big.Rat {
	slices.SortFunc(numbers, (*big.Rat).Cmp)
	place := new(big.Rat).Mul(p, integer(len(numbers)-1).rat)
	below := int(floor(place).Num().Int64())
	step := new(big.Rat).Sub(numbers[min(below+1, len(numbers)-1)], numbers[below])
	return step.Add(numbers[below], step.Mul(step, place.Sub(place, floor(place))))
}

// ofValues is a reducer of the values that are not empty, whatever they are.
func ofValues(name string, x expr) reducer {
	red := reducer{
		expr:   expr{source: call(name, x), role: x.role, form: x.form},
		sorted: name == "first" || name == "last" || name == "list",
		sample: func(r *row) sample { return sample{x: x.eval(r)} },
	}
	switch name {
	case "distinct":
		red.role, red.form = amountRole, computedForm
	case "list", "set":
		red.role, red.form = opaqueRole, plainForm
	}
	red.reduce = func(all []sample) value {
		var values []value
		for _, s := range all {
			if !s.x.empty() {
				values = append(values, s.x)
			}
		}
		if !red.sorted {
			return ofDifferent(name, groupBy(mapped(values, value.settled), compareKeys))
		}
		switch {
		case len(values) == 0:
			return absent
		case name == "first":
			return values[0]
		case name == "last":
			return values[len(values)-1]
		}
		return joined(values)
	}
	return red
}

func ofDifferent(name string, groups [][]value) value {
	switch {
	case name == "distinct":
		return integer(len(groups))
	case len(groups) == 0:
		return absent
	case name == "mode":
		return slices.MaxFunc(groups, func(a, b []value) int { return len(a) - len(b) })[0]
	}
	return joined(mapped(groups, func(group []value) value { return group[0] }))
}

func joined(values []value) value {
	return text(strings.Join(mapped(values, func(v value) string { return v.text }), ","))
}

// groupBy returns the equal items together and in their order, the least first.
func groupBy[T any](items []T, compare func(a, b T) int) (groups [][]T) {
	items = sortedStably(items, compare)
	start := 0
	for i := range items {
		if i+1 == len(items) || compare(items[i], items[i+1]) != 0 {
			groups, start = append(groups, items[start:i+1]), i+1
		}
	}
	return groups
}

func sortedStably[T any](items []T, compare func(a, b T) int) []T {
	return slices.SortedStableFunc(slices.Values(items), compare)
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
