package oracle

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mathematical draws a root, a logarithm or a power of x.
func (s scope) mathematical(x expr) expr {
	switch s.IntN(3) {
	case 0:
		return computed(call("sqrt", x), func(r *row) value {
			if n := x.eval(r).asNumber(); n != nil && n.Sign() >= 0 {
				return root(n)
			}
			return absent
		})
	case 1:
		// The last digits of a logarithm are not promised.
		return rounded(ofNumber(call("ln", x), x, func(n *big.Rat) *big.Rat {
			f, _ := n.Float64()
			return new(big.Rat).SetFloat64(math.Log(f))
		}), 4)
	}
	square := arithmetic(x, "*", x, false)
	return computed(call("pow", x, "2"), func(r *row) value { return square.eval(r).settled() })
}

// extremeOf draws the least or the greatest of two values of one form, which are ranked as by min and max.
func (s scope) extremeOf(a, b expr) expr {
	name, like := "least", "min"
	if s.oneIn(2) {
		name, like = "greatest", "max"
	}
	first, second := extreme(like, a, byNumber), extreme(like, b, byNumber)
	return expr{source: call(name, a, b.source), role: amountRole, form: first.form, eval: func(r *row) value {
		return first.reduce([]sample{first.sample(r), second.sample(r)})
	}}
}

func (s scope) substitution(x expr) expr {
	rule := oneOf(s.dice, [2]string{`\d+`, ":id"}, [2]string{`(a)(\w)`, "${2}${1}"}, [2]string{`^.`, "<$0>"}, [2]string{`o*`, "_"})
	re := regexp.MustCompile(rule[0])
	return ofText(call("gsub", x, `"`+rule[0]+`"`, `"`+rule[1]+`"`), x, func(s string) string { return re.ReplaceAllString(s, rule[1]) })
}

// absence asks of a field only under --missing, since otherwise the whole column decides what NA is.
func (s scope) absence(depth int) condition {
	x := s.calculation(depth)
	if field, found := s.column(amountRole, codeRole); found && s.missing != nil {
		x = s.reading(field)
	}
	return condition{call("missing", x), func(r *row) bool { return x.eval(r).missing }}
}

// among draws `x in (...)` or `x not in (...)`, given how x is compared with one value.
func (s scope) among(x expr, values []string, test func(relation, value string) condition) condition {
	operator, relation, isIn := " not in (", "!=", s.oneIn(2)
	if isIn {
		operator, relation = " in (", "=="
	}
	values = mapped(s.Perm(len(values))[:1+s.IntN(len(values))], func(i int) string { return values[i] })
	tests := mapped(values, func(value string) condition { return test(relation, value) })
	return condition{x.source + operator + strings.Join(values, ", ") + ")", func(r *row) bool {
		return slices.ContainsFunc(tests, func(c condition) bool { return c.holds(r) == isIn }) == isIn
	}}
}

func (s scope) membership(depth int) condition {
	if s.oneIn(2) {
		x := s.amount(depth)
		return s.among(x, strings.Fields("0 1 2 3 7 2.50"), func(relation, n string) condition { return byValue(x, relation, constant(n)) })
	}
	x := s.prose(depth)
	return s.among(x, strings.Fields(`"" "a" "ada" "Ada" "bo"`), func(relation, quoted string) condition {
		return textTest("", x, func(s string) bool { return related(relation, strings.Compare(strconv.Quote(s), quoted)) })
	})
}

// correlation is Pearson's r, whose square is rational.
func correlation(x, y expr) reducer {
	take := func(r *row) sample {
		return sample{value{rat: x.eval(r).settled().asNumber()}, value{rat: y.eval(r).settled().asNumber()}}
	}
	return reducer{expr: computed(call("corr", x, y.source), nil), sample: take, reduce: func(all []sample) value {
		var xs, ys []*big.Rat
		for _, s := range all {
			if s.x.rat != nil && s.by.rat != nil {
				xs, ys = append(xs, s.x.rat), append(ys, s.by.rat)
			}
		}
		both, spreads := comoment(xs, ys), new(big.Rat).Mul(comoment(xs, xs), comoment(ys, ys))
		if spreads.Sign() == 0 {
			return absent
		}
		r := root(spreads.Quo(new(big.Rat).Mul(both, both), spreads))
		return number(r.rat.Mul(r.rat, big.NewRat(int64(both.Sign()), 1)))
	}}
}

// comoment is n Σxy - Σx Σy.
func comoment(xs, ys []*big.Rat) *big.Rat {
	var x, y, xy, product big.Rat
	for i := range xs {
		x.Add(&x, xs[i])
		y.Add(&y, ys[i])
		xy.Add(&xy, product.Mul(xs[i], ys[i]))
	}
	return xy.Sub(xy.Mul(&xy, integer(len(xs)).rat), x.Mul(&x, &y))
}
