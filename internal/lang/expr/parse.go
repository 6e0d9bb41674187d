package expr

import (
	"slices"
	"strconv"
	"strings"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// MaxNesting is the most brackets, calls and operators around any one value.
const MaxNesting = 200

// Parse reads one expression.
func Parse(src string) (n *Node, err error) {
	defer catch(&err)
	p := newParser(src)
	parsed := p.expression()
	p.finish()
	return parsed, nil
}

// ParseList reads `[name =] E, ...`, where an item may also be `*`.
func ParseList(src string) ([]Item, error) {
	return parseItems(src, func(p *parser) (item Item) {
		if p.sees("*") {
			star := p.advance()
			return Item{Expr: p.node(star.start, star.start, Node{Op: OpStar})}
		}
		if p.next.kind == tokenWord || p.next.kind == tokenString {
			if after := lex(src, p.next.end); after.kind == tokenSymbol && after.value == "=" {
				item.Name = p.advance().value
				p.advance()
			}
		}
		item.Expr = p.expression()
		return item
	})
}

// ParseOrder reads `E [asc|desc], ...`.
func ParseOrder(src string) ([]Item, error) {
	return parseItems(src, func(p *parser) Item {
		item := Item{Expr: p.expression()}
		if way := strings.ToLower(p.next.value); p.next.kind == tokenWord && (way == "asc" || way == "desc") {
			item.Desc = way == "desc"
			p.advance()
		}
		return item
	})
}

func parseItems(src string, item func(*parser) Item) (_ []Item, err error) {
	defer catch(&err)
	p := newParser(src)
	items := []Item{item(p)}
	for p.accept(",") {
		items = append(items, item(p))
	}
	p.finish()
	return items, nil
}

type parser struct {
	src   string
	next  token
	end   int // of the last token taken
	depth int
}

func newParser(src string) *parser { return &parser{src: src, next: lex(src, 0)} }

func (p *parser) advance() token {
	t := p.next
	p.end, p.next = t.end, lex(p.src, t.end)
	return t
}

func (p *parser) sees(symbols ...string) bool {
	return p.next.kind == tokenSymbol && slices.Contains(symbols, p.next.value)
}

func (p *parser) accept(symbol string) bool {
	if !p.sees(symbol) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) finish() {
	if p.next.kind != tokenEnd {
		panic(p.expected("an operator or the end"))
	}
}

func (p *parser) closeBracket() {
	if !p.accept(")") {
		panic(p.expected("a closing bracket"))
	}
}

func (p *parser) expected(what string) *Error {
	t := p.next
	switch {
	case t.kind == tokenEnd:
		return syntaxError(p.src, t.start, "expected %s, but the expression ends", what)
	case t.kind == tokenPath:
		return syntaxError(p.src, t.start, "a path starts at a name or at json(s); write json(each(a)).p, or name the value and add a stage")
	case p.sees("="):
		return syntaxError(p.src, t.start, "a single = only names a column; to compare, write ==")
	case t.kind == tokenWord && strings.HasSuffix(strings.ToLower(p.src[:p.end]), "count(distinct"):
		return syntaxError(p.src, t.start, "to count different values, write distinct(x)")
	case t.kind == tokenWord && sqlHabit(t.value) != "":
		return syntaxError(p.src, t.start, "expected %s, not %s; %s", what, t.value, sqlHabit(t.value))
	case t.kind == tokenWord:
		return syntaxError(p.src, t.start, `expected %s, not %s; a name with blanks is written field("unit price")`, what, clip(t.value))
	}
	return syntaxError(p.src, t.start, "expected %s, not %s", what, clip(p.src[t.start:t.end]))
}

func (p *parser) checkNesting(depth, at int) {
	if depth > MaxNesting {
		fail(p.src, at, "the expression is nested too deeply: the limit is %d brackets, calls and operators", MaxNesting)
	}
}

// node completes n, whose text runs from start to the last token taken.
func (p *parser) node(start, at int, n Node) *Node {
	n.Text, n.source, n.at = p.src[start:p.end], p.src, at
	for _, arg := range n.Args {
		n.height = max(n.height, arg.height+1)
	}
	p.checkNesting(n.height, at)
	return &n
}

// The levels of precedence, from the loosest.
const (
	levelOr = iota
	levelAnd
	levelCompare
	levelSum
	levelProduct
	levelSign
)

var operatorsAt = [...][]string{
	levelOr:      {"or"},
	levelAnd:     {"and"},
	levelCompare: {"==", "!=", "<", "<=", ">", ">=", "~", "!~"},
	levelSum:     {"+", "-"},
	levelProduct: {"*", "/", "%"},
}

func (p *parser) expression() *Node { return p.nested(levelOr) }

func (p *parser) nested(level int) *Node {
	p.checkNesting(p.depth, p.next.start)
	p.depth++
	n := p.binary(level)
	p.depth--
	return n
}

func (p *parser) binary(level int) *Node {
	start := p.next.start
	switch {
	case level == levelCompare && p.sees("not"), level == levelSign && p.sees("-", "+"):
		return p.prefixed(level)
	case level == levelSign:
		return p.primary()
	case level <= levelAnd:
		return p.chain(level)
	}
	left := p.binary(level + 1)
	if level == levelCompare && p.seesIn() {
		return p.membership(start, left)
	}
	for p.sees(operatorsAt[level]...) {
		op := p.advance()
		right := p.binary(level + 1)
		left = p.node(start, op.start, Node{Op: OpOperator, Func: op.value, Args: []*Node{left, right}})
		if level == levelCompare && p.sees(operatorsAt[level]...) {
			fail(p.src, p.next.start, "comparisons do not chain; write a < b and b < c")
		}
	}
	return left
}

// seesIn reports whether `in (` or `not in (` is next.
func (p *parser) seesIn() bool {
	t := p.next
	if p.sees("not") {
		t = lex(p.src, t.end)
	}
	return t.kind == tokenWord && strings.EqualFold(t.value, "in")
}

// membership reads what follows x in `x in (a, b)` or `x not in (a, b)`.
func (p *parser) membership(start int, x *Node) *Node {
	at, name := p.next.start, "in"
	if p.accept("not") {
		name = "not in"
	}
	p.advance()
	if !p.accept("(") {
		panic(p.expected(`a list in brackets, as in x in ("a", "b")`))
	}
	args := []*Node{x}
	for more := true; more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	p.closeBracket()
	return p.node(start, at, Node{Op: OpOperator, Func: name, Args: args})
}

func (p *parser) prefixed(level int) *Node {
	op := p.advance()
	arg := p.nested(level)
	if arg.Op == OpNumber && op.value == "-" {
		return p.node(op.start, op.start, Node{Op: OpNumber, Number: arg.Number.Neg()})
	}
	return p.node(op.start, op.start, Node{Op: OpOperator, Func: op.value, Args: []*Node{arg}})
}

func (p *parser) primary() *Node {
	if p.accept("(") {
		n := p.expression()
		p.closeBracket()
		return n
	}
	if p.next.kind == tokenEnd || p.next.kind == tokenSymbol || p.next.kind == tokenPath {
		panic(p.expected("a value"))
	}
	t := p.advance()
	var n Node
	switch lower := strings.ToLower(t.value); {
	case t.kind == tokenString:
		n = Node{Op: OpString, Value: t.value}
	case t.kind == tokenNumber:
		number, status := decimal.Parse(t.value, decimal.Point)
		if status != decimal.OK {
			fail(p.src, t.start, "%w", decimal.Explain(t.value, status))
		}
		n = Node{Op: OpNumber, Number: number}
	case t.kind == tokenDollar:
		n = p.position(t.value[1:], t.start)
	case p.accept("("):
		n = p.call(lower, t.start)
	case lower == "true" || lower == "false":
		n = Node{Op: OpTruth, Value: lower}
	default:
		n = Node{Op: OpName, Field: column.Field{Kind: column.Name, Name: t.value}}
	}
	return p.node(t.start, t.start, n)
}

func (p *parser) position(digits string, at int) Node {
	const most = 1 << 24
	position, err := strconv.Atoi(digits)
	if digits == "NF" {
		fail(p.src, at, "the last field is field(-1)")
	}
	if err != nil || position == 0 || position < -most || position > most {
		fail(p.src, at, "a field is asked for by its place from 1, as $3 or field(3), from the end, as field(-1), or by its bare name; the whole record is line()")
	}
	return Node{Op: OpField, Field: column.Field{Kind: column.Position, Position: position}}
}

// call reads what follows a call's opening bracket.
func (p *parser) call(name string, at int) Node {
	var args []*Node
	if p.sees("*") && name == "count" {
		p.advance()
	} else if !p.sees(")") {
		for more := true; more; more = p.accept(",") {
			args = append(args, p.expression())
		}
	}
	p.closeBracket()
	if part, ok := recordPart(name); ok {
		if len(args) > 0 {
			fail(p.src, at, "%s() takes no arguments", name)
		}
		return Node{Op: OpField, Field: part}
	}
	if name == "json" && len(args) == 1 && p.next.kind == tokenPath {
		path := p.advance()
		args = append(args, p.node(path.start, path.start, Node{Op: OpString, Value: strings.TrimPrefix(path.value, ".")}))
	}
	switch {
	case name != "field":
		return Node{Op: OpCall, Func: name, Args: args}
	case len(args) == 1 && args[0].Op == OpString:
		return Node{Op: OpField, Field: column.Field{Kind: column.Name, Name: args[0].Value}}
	case len(args) == 1 && args[0].Op == OpNumber:
		return p.position(args[0].Number.String(), at)
	}
	panic(syntaxError(p.src, at, `field takes a place or a quoted name, as in field(3) or field("unit price")`))
}
