package oracle

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// role is what a column holds, so that a drawn job asks sensible things of it.
type role uint8

const (
	wordRole     role = iota // letters, and perhaps digits after them
	codeRole                 // numbers in many spellings, among words
	amountRole               // numbers, missing values, and now and then a bad one
	dateRole                 // dates that start with a year
	timeRole                 // what time() reads
	quantityRole             // numbers with units
	sentenceRole             // words and punctuation
	listRole                 // words between semicolons
	arrayRole                // JSON arrays
	opaqueRole               // anything, which is only passed on or taken as bytes
)

// form says which values of an expression are the same key.
type form uint8

const (
	plainForm    form = iota // those with the same text
	jsonForm                 // those with the same text and kind
	computedForm             // numbers and times
)

// expr is an expression as mrx reads it, together with its meaning.
type expr struct {
	source                  string
	name                    string // of its column, if that is not its source
	role                    role
	form                    form
	isCondition, isConstant bool
	eval                    func(*row) value
}

type condition struct {
	source string
	holds  func(*row) bool
}

// key is the expression's value as a group's.
func (e expr) key(r *row) value {
	v := e.eval(r)
	if e.form == plainForm && v.text == "" {
		return value{kind: textKind, missing: true}
	}
	return v.settled()
}

func constant(source string) expr {
	v := number(parseNumber(source))
	return expr{source: source, role: amountRole, form: computedForm, isConstant: true, eval: func(*row) value { return v }}
}

func computed(source string, eval func(*row) value) expr {
	return expr{source: source, role: amountRole, form: computedForm, eval: eval}
}

// call spells a function whose first argument is x.
func call(name string, x expr, more ...string) string {
	return name + "(" + strings.Join(append([]string{x.source}, more...), ", ") + ")"
}

// arithmetic leaves a quotient exact if its operands are reducers' results.
func arithmetic(a expr, op string, b expr, exact bool) expr {
	return computed("("+a.source+" "+op+" "+b.source+")", func(r *row) value {
		left, right := a.eval(r), b.eval(r)
		x, y, z := left.asNumber(), right.asNumber(), new(big.Rat)
		switch {
		case x == nil || y == nil || y.Sign() == 0 && (op == "/" || op == "%"):
			return absent
		case op == "+":
			z.Add(x, y)
		case op == "-":
			z.Sub(x, y)
		case op == "*":
			z.Mul(x, y)
		case op == "%":
			z.Sub(x, z.Mul(y, truncate(z.Quo(x, y))))
		case exact:
			return quotient(z.Quo(x, y))
		default:
			return quotient(z.Quo(x, y)).settled()
		}
		if left.kind == quotientKind || right.kind == quotientKind {
			return quotient(z)
		}
		return number(z)
	})
}

func ofNumber(source string, x expr, f func(*big.Rat) *big.Rat) expr {
	return computed(source, func(r *row) value {
		if n := x.eval(r).asNumber(); n != nil {
			return number(f(n))
		}
		return absent
	})
}

func rounded(x expr, digits int) expr {
	return ofNumber(call("round", x, strconv.Itoa(digits)), x, func(n *big.Rat) *big.Rat { return round(n, digits) })
}

func fixed(x expr, digits int) expr {
	return expr{source: call("fixed", x, strconv.Itoa(digits)), role: amountRole, eval: func(r *row) value {
		if n := x.eval(r).asNumber(); n != nil {
			return text(round(n, digits).FloatString(digits))
		}
		return absent
	}}
}

func length(x expr) expr {
	return computed(call("len", x), func(r *row) value { return integer(utf8.RuneCountInString(x.eval(r).asText().text)) })
}

// ofText is a function that leaves an absent value absent.
func ofText(source string, x expr, f func(string) string) expr {
	return expr{source: source, role: x.role, eval: func(r *row) value {
		v := x.eval(r).asText()
		if !utf8.ValidString(v.text) {
			panic(discarded{})
		}
		if v.kind == absentKind {
			return absent
		}
		return text(f(v.text))
	}}
}

func substring(x expr, from, count int) expr {
	return ofText(call("substr", x, strconv.Itoa(from), strconv.Itoa(count)), x, func(s string) string {
		characters := []rune(s)
		return string(characters[min(from-1, len(characters)):min(from-1+count, len(characters))])
	})
}

func firstMatch(x expr, pattern string) expr {
	re := regexp.MustCompile(pattern)
	return expr{source: call("match", x, `"`+pattern+`"`), role: codeRole, eval: func(r *row) value {
		if groups := re.FindStringSubmatch(x.eval(r).asText().text); groups != nil {
			return text(groups[1])
		}
		return absent
	}}
}

// retyped is text(x) or natural(x).
func retyped(x expr, k kind) expr {
	name := map[kind]string{bytesKind: "text", naturalKind: "natural"}[k]
	return expr{source: call(name, x), role: opaqueRole, eval: func(r *row) value {
		if v := x.eval(r).asText(); v.kind != absentKind {
			return value{kind: k, text: v.text, missing: x.eval(r).missing}
		}
		return absent
	}}
}

func choice(c condition, a, b expr) expr {
	return expr{source: fmt.Sprintf("if(%s, %s, %s)", c.source, a.source, b.source), role: a.role, form: a.form, eval: func(r *row) value {
		if c.holds(r) {
			return a.eval(r)
		}
		return b.eval(r)
	}}
}

// orZero is coalesce(x, 0), whose 0 takes the form of x.
func orZero(x expr) expr {
	zero := map[form]value{plainForm: text("0"), jsonForm: literal("0"), computedForm: integer(0)}[x.form]
	return expr{source: call("coalesce", x, "0"), role: x.role, form: x.form, eval: func(r *row) value {
		if v := x.eval(r); !v.missing {
			return v
		}
		return zero
	}}
}

// orNone is coalesce(x, "none"), which keeps an NA that no flag has called missing.
func (c conventions) orNone(x expr) expr {
	return expr{source: call("coalesce", x, `"none"`), role: x.role, form: x.form, eval: func(r *row) value {
		if v := x.eval(r); !v.missing || v.text == "NA" && c.missing == nil {
			return v
		}
		return text("none")
	}}
}

var relations = []string{"==", "!=", "<", "<=", ">", ">="}

func related(relation string, order int) bool {
	switch {
	case relation == "!=":
		return order != 0
	case order == 0:
		return strings.Contains(relation, "=")
	case order < 0:
		return relation[0] == '<'
	}
	return relation[0] == '>'
}

func byValue(a expr, relation string, b expr) condition {
	return condition{a.source + " " + relation + " " + b.source, func(r *row) bool {
		x, y := a.eval(r).asBound(), b.eval(r).asBound()
		if x == nil || y == nil {
			return relation == "!=" && x != y && !b.isConstant
		}
		return related(relation, x.Cmp(y))
	}}
}

// betweenFields compares two fields whose values rank turns into numbers, or into nil if they are missing.
func betweenFields(a expr, relation string, b expr, rank func(value) *big.Rat) condition {
	return condition{a.source + " " + relation + " " + b.source, func(r *row) bool {
		var x, y *big.Rat
		if !survives[badRecord](func() { x, y = rank(a.eval(r)), rank(b.eval(r)) }) {
			panic(discarded{})
		}
		if x == nil && y == nil && relation != "!=" {
			panic(discarded{})
		}
		if x == nil || y == nil {
			return relation == "!=" && x != y
		}
		return related(relation, x.Cmp(y))
	}}
}

// besideDate compares a field with a quoted date or time.
func (c conventions) besideDate(x expr, relation, date string) condition {
	bound := c.asTime(text(date)).rat
	return condition{x.source + " " + relation + " " + strconv.Quote(date), func(r *row) bool {
		var t value
		switch isTime := survives[badRecord](func() { t = c.asTime(x.eval(r)) }); {
		case !isTime && relation != "==" && relation != "!=":
			panic(badRecord{})
		case t.rat == nil:
			return relation == "!="
		}
		return related(relation, t.rat.Cmp(bound))
	}}
}

// equalsAccent compares with text that is not ASCII, which bytes of another encoding could spell too.
func equalsAccent(x expr) condition {
	return textTest(x.source+` == "é"`, x, func(s string) bool {
		if !utf8.ValidString(s) {
			panic(badRecord{})
		}
		return s == "é"
	})
}

func textTest(source string, x expr, test func(string) bool) condition {
	return condition{source, func(r *row) bool { return test(x.eval(r).asText().text) }}
}
