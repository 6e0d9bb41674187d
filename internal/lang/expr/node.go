// Package expr parses the job language and compiles it to typed loops over
// batches. A loop runs on a selection of rows, so that what a record does not
// need is never computed and cannot make it a bad record.
package expr

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// Op is the kind of a Node.
type Op uint8

const (
	// OpField is $3, field(3), field("unit price"), line(), file() or offset().
	OpField Op = iota
	// OpName is a bare word, whose meaning the Scope decides.
	OpName
	// OpCall is a call of Func, which is in lower case and may be unknown.
	OpCall
	// OpOperator applies the operator Func to one or two Args, or for `in`, to a value and a list.
	OpOperator
	// OpNumber is the constant Number.
	OpNumber
	// OpString is the constant Value.
	OpString
	// OpTruth is the constant whose Value is "true" or "false".
	OpTruth
	// OpInput is the batch's column Index, whose values are of Type.
	OpInput
	// OpStar is the item * of a list. It has no value, and must not be compiled.
	OpStar
)

// Node is an expression. It may be copied, and the copy given other Args.
type Node struct {
	Op     Op
	Text   string // as written
	Field  column.Field
	Func   string
	Args   []*Node
	Number decimal.Num
	Value  string
	Index  int
	Type   column.Type

	source string
	at     int // where in source an error points
	height int
}

// Item is one entry of a list of expressions.
type Item struct {
	Name string // from `name =`, else empty
	Expr *Node
	Desc bool
}

// recordParts are the fields that are written as calls without arguments.
var recordParts = [...]string{column.Line: "line", column.File: "file", column.Offset: "offset"}

// IsRecordPart reports whether a bare name is line, file or offset, which is a
// column only if the input has one of that name.
func IsRecordPart(name string) bool {
	_, ok := recordPart(name)
	return ok
}

func recordPart(name string) (column.Field, bool) {
	for kind, part := range recordParts {
		if part != "" && strings.EqualFold(part, name) {
			return column.Field{Kind: column.FieldKind(kind)}, true
		}
	}
	return column.Field{}, false
}

// FieldNode returns an expression that reads f.
func FieldNode(f column.Field) *Node {
	n := &Node{Op: OpField, Field: f}
	n.Text = n.String()
	return n
}

// Reading returns an expression that reads f, and whose errors point at n.
func (n *Node) Reading(f column.Field) *Node {
	reading := FieldNode(f)
	reading.source, reading.at = n.source, n.at
	return reading
}

// InputNode returns an expression that reads a batch's column without asking
// the Scope.
func InputNode(index int, t column.Type) *Node {
	return &Node{Op: OpInput, Index: index, Type: t}
}

// Parts yields the roots and what they are made of. A node that several others
// share comes once for each of them, but its own parts come only once.
func Parts(roots ...*Node) iter.Seq[*Node] { return partsWith(nil, roots) }

// partsWith is Parts, but takes each of the lists to be made of its one subject.
func partsWith(lists map[*Node]*Node, roots []*Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		opened := map[*Node]bool{}
		var stops func(n *Node) bool
		stops = func(n *Node) bool {
			if !yield(n) {
				return true
			}
			if len(n.Args) == 0 || opened[n] {
				return false
			}
			opened[n] = true
			if subject, isList := lists[n]; isList {
				return stops(subject)
			}
			return slices.ContainsFunc(n.Args, stops)
		}
		_ = slices.ContainsFunc(roots, stops)
	}
}

// Equal reports whether String would spell n and m alike.
func (n *Node) Equal(m *Node) bool {
	if n == m || len(n.Args) == 0 && len(m.Args) == 0 {
		return n == m || n.String() == m.String()
	}
	return n.Func == m.Func && slices.EqualFunc(n.Args, m.Args, (*Node).Equal)
}

// String spells the expression in one way, however it was written.
func (n *Node) String() string { return string(n.appendTo(nil)) }

func (n *Node) appendTo(b []byte) []byte {
	switch n.Op {
	case OpField:
		return appendField(b, n.Field)
	case OpName:
		return append(b, n.Field.Name...)
	case OpNumber:
		return n.Number.Append(b)
	case OpString:
		return strconv.AppendQuote(b, n.Value)
	case OpTruth:
		return append(b, n.Value...)
	case OpStar:
		return append(b, '*')
	case OpInput:
		return fmt.Appendf(b, "#%d", n.Index)
	case OpOperator:
		if strings.HasSuffix(n.Func, "in") {
			break // it has a list, as a call does
		}
		b = append(b, '(')
		if len(n.Args) == 2 {
			b = append(n.Args[0].appendTo(b), ' ')
		}
		b = append(append(b, n.Func...), ' ')
		return append(n.Args[len(n.Args)-1].appendTo(b), ')')
	}
	b = append(append(b, n.Func...), '(')
	for i, arg := range n.Args {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = arg.appendTo(b)
	}
	return append(b, ')')
}

func appendField(b []byte, f column.Field) []byte {
	switch f.Kind {
	case column.Position, column.Joined:
		return fmt.Appendf(b, "field(%d)", f.Position)
	case column.Name:
		return fmt.Appendf(b, "field(%q)", f.Name)
	case column.Cells:
		return append(b, '*')
	case column.Record:
		return append(b, "#record"...)
	}
	return append(append(b, recordParts[f.Kind]...), "()"...)
}

// Errorf returns an *Error that points at n.
func (n *Node) Errorf(format string, args ...any) error {
	return &Error{Err: fmt.Errorf(format, args...), Source: n.source, Offset: n.at}
}

// Error is a mistake in an expression.
type Error struct {
	Err    error
	Source string
	Offset int
}

func (e *Error) Unwrap() error { return e.Err }

// Error gives the cause, and below it the source with a caret.
func (e *Error) Error() string {
	if e.Source == "" {
		return e.Err.Error()
	}
	const context = 60
	before, after := e.Source[:e.Offset], e.Source[e.Offset:]
	if cut := len(before) - context; cut > 0 {
		before = "..." + strings.ToValidUTF8(before[cut:], "")
	}
	if len(after) > context {
		after = strings.ToValidUTF8(after[:context], "") + "..."
	}
	before = printable(before)
	indent := strings.Repeat(" ", (&runewidth.Condition{StrictEmojiNeutral: true}).StringWidth(before))
	return fmt.Sprintf("%v\n  %s%s\n  %s^", e.Err, before, printable(after), indent)
}

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == utf8.RuneError {
			return ' '
		}
		return r
	}, s)
}

// IsConstant reports whether n reads nothing of the record.
func (n *Node) IsConstant() bool {
	for part := range Parts(n) {
		if part.Op == OpField || part.Op == OpName || part.Op == OpInput {
			return false
		}
	}
	return true
}

// Unspaced yields, for an operator that is written without blanks, each stretch
// of the source around it that could be a name: net-sales for the - in 2*net-sales.
func (n *Node) Unspaced() iter.Seq[string] {
	const longest, signs = 64, "+-*/%"
	inName := func(r rune) bool { return wordLen(string(r)) > 0 || strings.ContainsRune(signs, r) }
	isSign := func(at int) bool { return strings.IndexByte(signs, n.source[at]) >= 0 }
	return func(yield func(string) bool) {
		if n.Op != OpOperator || len(n.Args) != 2 || n.source == "" || !isSign(n.at) {
			return
		}
		from := max(0, n.at-longest)
		from += len(strings.TrimRightFunc(n.source[from:n.at], inName))
		to := min(len(n.source), n.at+longest)
		to -= len(strings.TrimLeftFunc(n.source[n.at:to], inName))
		for start := from; start < n.at; start++ {
			for end := to; end > n.at+1 && (start == from || isSign(start-1)); end-- {
				if (end == to || isSign(end)) && !yield(n.source[start:end]) {
					return
				}
			}
		}
	}
}
