package oracle

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// dice is the source of every choice in a draw.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// scope draws expressions over some columns.
type scope struct {
	dice
	conventions
	columns []expr
}

func (c *drawing) scope(columns []expr) scope { return scope{c.dice, c.conventions, columns} }

// column picks one that has any of the roles.
func (s scope) column(roles ...role) (_ expr, found bool) {
	fitting := slices.DeleteFunc(slices.Clone(s.columns), func(c expr) bool { return !slices.Contains(roles, c.role) })
	if len(fitting) == 0 {
		return expr{}, false
	}
	return oneOf(s.dice, fitting...), true
}

// amount draws a column of numbers, or a calculation.
func (s scope) amount(depth int) expr {
	if c, found := s.column(amountRole); found && (depth == 0 || s.oneIn(2)) {
		return c
	}
	return s.calculation(depth)
}

func (s scope) calculation(depth int) expr {
	if depth == 0 {
		return length(oneOf(s.dice, s.columns...))
	}
	if x, found := s.column(quantityRole); found && s.oneIn(8) {
		return quantity(x)
	}
	x := s.amount(depth - 1)
	switch s.IntN(17) {
	case 14, 15:
		return s.mathematical(x)
	case 16:
		return s.extremeOf(s.calculation(depth-1), s.calculation(depth-1))
	case 0:
		return computed(call("abs", x), func(r *row) value {
			v := x.eval(r)
			if v.asNumber() == nil {
				return absent
			}
			return v.with(new(big.Rat).Abs(v.rat))
		})
	case 1:
		return ofNumber(call("floor", x), x, floor)
	case 2:
		return ofNumber(call("ceil", x), x, func(n *big.Rat) *big.Rat {
			return new(big.Rat).Neg(floor(new(big.Rat).Neg(n)))
		})
	case 3:
		return rounded(x, s.IntN(4))
	case 4:
		if code, found := s.column(codeRole); found {
			x = code
		}
		return computed(call("num", x), func(r *row) value {
			if v := s.read(x.eval(r)); !v.missing {
				return v.with(v.rat)
			}
			return absent
		})
	case 5:
		return choice(s.condition(depth-1), s.calculation(depth-1), s.calculation(depth-1))
	case 6:
		return length(oneOf(s.dice, s.columns...))
	case 7, 8, 9:
		return arithmetic(x, oneOf(s.dice, "+", "-", "*", "/", "%"), s.constant(), false)
	}
	return arithmetic(x, oneOf(s.dice, "+", "-", "*", "/", "%"), s.amount(depth-1), false)
}

func (s scope) constant() expr {
	return constant(oneOf(s.dice, "0", "1", "2", "3", "7", "0.1", "2.50", "100"))
}

// prose draws text that is not wanted as a number.
func (s scope) prose(depth int) expr {
	x, found := s.column(wordRole, sentenceRole)
	if !found {
		x = oneOf(s.dice, s.columns...)
		return expr{source: fmt.Sprintf(`concat("x", %s)`, x.source), role: opaqueRole, eval: func(r *row) value {
			return text("x" + x.eval(r).asText().text)
		}}
	}
	if depth == 0 {
		return x
	}
	x = s.prose(depth - 1)
	switch s.IntN(10) {
	case 9:
		return s.substitution(x)
	case 0:
		return ofText(call("lower", x), x, strings.ToLower)
	case 1:
		return ofText(call("upper", x), x, strings.ToUpper)
	case 2:
		return ofText(call("trim", x), x, strings.TrimSpace)
	case 3:
		return substring(x, 1+s.IntN(4), s.IntN(9))
	case 4:
		return ofText(call("replace", x, `"a"`, `"éé"`), x, func(s string) string { return strings.ReplaceAll(s, "a", "éé") })
	case 5:
		y := oneOf(s.dice, s.columns...)
		return expr{source: call("concat", x, `"_"`, y.source), role: sentenceRole, eval: func(r *row) value {
			return text(x.eval(r).asText().text + "_" + y.eval(r).asText().text)
		}}
	case 6:
		y := s.prose(depth - 1)
		picked := choice(s.condition(depth-1), ofText(call("lower", x), x, strings.ToLower), ofText(call("trim", y), y, strings.TrimSpace))
		picked.role = sentenceRole
		return picked
	}
	return x
}

func (s scope) time() (_ expr, found bool) {
	x, found := s.column(timeRole, dateRole)
	if !found {
		return x, false
	}
	t := s.ofTime(call("time", x), x, instant)
	if s.oneIn(2) {
		return t, true
	}
	width := oneOf(s.dice, "15m", "1h", "1d")
	step := map[string]time.Duration{"15m": 15 * time.Minute, "1h": time.Hour, "1d": 24 * time.Hour}[width]
	return s.ofTime(call("bucket", t, strconv.Quote(width)), t, func(t time.Time) value { return s.instant(s.bucket(t, step)) }), true
}

func (s scope) condition(depth int) condition {
	if depth > 0 && s.oneIn(2) {
		a, b := s.condition(depth-1), s.condition(depth-1)
		return oneOf(s.dice,
			condition{"(" + a.source + " and " + b.source + ")", func(r *row) bool { return a.holds(r) && b.holds(r) }},
			condition{"(" + a.source + " or " + b.source + ")", func(r *row) bool { return a.holds(r) || b.holds(r) }},
			condition{"(not " + a.source + ")", func(r *row) bool { return !a.holds(r) }})
	}
	x, part, relation := s.prose(depth), oneOf(s.dice, "a", "b", "1", "ada", "m"), oneOf(s.dice, relations...)
	quoted := strconv.Quote(part)
	switch s.IntN(17) {
	case 14, 15:
		return s.membership(depth)
	case 16:
		return s.absence(depth)
	case 6, 7:
		if date, found := s.column(dateRole, timeRole); found {
			return s.besideDate(date, relation, oneOf(s.dice, "2023-12-25", "2024-01-20", "2024/03/10", "2023-12-25 01:00:00", "2024-03-10T05:00:00+02:00"))
		}
	case 8:
		if c, found := s.ofTwoFields(relation); found {
			return c
		}
	case 9:
		if code, found := s.column(codeRole); found && code.form != computedForm {
			return equalsAccent(code)
		}
	case 0:
		return textTest(x.source+" "+relation+" "+quoted, x, func(s string) bool { return related(relation, strings.Compare(s, part)) })
	case 1:
		name := oneOf(s.dice, "contains", "starts", "ends")
		test := map[string]func(s, part string) bool{"contains": strings.Contains, "starts": strings.HasPrefix, "ends": strings.HasSuffix}[name]
		return textTest(call(name, x, quoted), x, func(s string) bool { return test(s, part) })
	case 2:
		pattern := oneOf(s.dice, `[02468]$`, `^[a-m]`, `\d\d`, `o|e`)
		return textTest(x.source+` ~ "`+pattern+`"`, x, regexp.MustCompile(pattern).MatchString)
	case 3:
		return byValue(s.amount(depth), relation, s.calculation(depth))
	case 4:
		return s.list(func(relation string) condition {
			value := oneOf(s.dice, "", "a", "b", "1", "ada", "Ada", "bob")
			return textTest(x.source+" "+relation+" "+strconv.Quote(value), x, func(s string) bool { return related(relation, strings.Compare(s, value)) })
		})
	case 5:
		amount := s.amount(depth)
		return s.list(func(relation string) condition { return byValue(amount, relation, s.constant()) })
	}
	return byValue(s.amount(depth), relation, s.constant())
}

func (s scope) ofTwoFields(relation string) (_ condition, found bool) {
	roles, rank := []role{amountRole}, value.asBound
	if s.oneIn(3) {
		roles, rank = []role{dateRole, timeRole}, func(v value) *big.Rat { return s.asTime(v).rat }
	}
	a, found := s.column(roles...)
	b, _ := s.column(roles...)
	return betweenFields(a, relation, b, rank), found && a.form != computedForm && b.form != computedForm
}

// list draws a chain of tests for being among some values or none of them, now and then with another between.
func (s scope) list(test func(relation string) condition) condition {
	among := s.oneIn(2)
	junction, relation := " and ", "!="
	if among {
		junction, relation = " or ", "=="
	}
	tests, sources := make([]condition, 3+s.IntN(6)), []string(nil)
	for i := range tests {
		if tests[i] = test(relation); s.oneIn(10) {
			tests[i] = s.condition(0)
		}
		sources = append(sources, tests[i].source)
	}
	return condition{"(" + strings.Join(sources, junction) + ")", func(r *row) bool {
		return slices.ContainsFunc(tests, func(c condition) bool { return c.holds(r) == among }) == among
	}}
}

// anything draws an expression of any type.
func (s scope) anything() expr { return s.reading(s.unread()) }

func (s scope) unread() expr {
	switch s.IntN(18) {
	case 13:
		if a, b := s.amount(0), s.amount(0); a.form == b.form {
			return s.extremeOf(a, b)
		}
	case 12:
		if c, found := s.column(wordRole, codeRole); found && c.form != computedForm {
			return s.orNone(s.reading(c))
		}
	case 0, 1:
		return s.calculation(1 + s.IntN(2))
	case 2, 3:
		return s.prose(1 + s.IntN(2))
	case 4:
		if t, found := s.time(); found {
			return t
		}
	case 5:
		if t, found := s.time(); found {
			spelling := oneOf(s.dice, [2]string{`"%H"`, "15"}, [2]string{`"%Y-%m"`, "2006-01"})
			e := s.ofTime(call("strftime", t, spelling[0]), t, func(t time.Time) value { return text(t.Format(spelling[1])) })
			e.role, e.form = codeRole, plainForm
			return e
		}
	case 6:
		return oneOf(s.dice, fixed(s.amount(1), s.IntN(4)), orZero(s.amount(1)), firstMatch(s.prose(0), oneOf(s.dice, `(\d+)`, `([a-e])\w`)))
	case 7:
		return retyped(oneOf(s.dice, s.columns...), oneOf(s.dice, bytesKind, naturalKind))
	case 8:
		c := s.condition(1)
		return expr{source: "(" + c.source + ")", role: opaqueRole, form: jsonForm, isCondition: true, eval: func(r *row) value { return literal(strconv.FormatBool(c.holds(r))) }}
	case 9, 10, 11:
		if c, found := s.column(wordRole, codeRole); found {
			return c
		}
	}
	return oneOf(s.dice, s.columns...)
}
