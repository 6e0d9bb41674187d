package plan

import (
	"slices"

	"mrx/internal/lang/expr"
)

// A slip is an expression that is valid, but was surely meant as the column that
// it spells: sum(2020), or net-sales. It would give a wrong answer without a word.

// checkKeys refuses a constant that is a column's name, among items without names of their own.
func (in *Input) checkKeys(items []expr.Item) {
	for _, item := range items {
		if item.Name == "" {
			in.checkConstants(item.Expr)
		}
	}
}

// checkConstants looks at an expression where only a column makes sense.
func (in *Input) checkConstants(n *expr.Node) {
	for _, constant := range constantsOf(n) {
		name := constant.Text
		if constant.Op == expr.OpString {
			name = constant.Value
		}
		if name != "" && in.Has(name) {
			rejectConstant(constant, name)
		}
	}
}

func rejectConstant(n *expr.Node, name string) {
	reject(n, "%s is a constant; for the column, write field(%q)", n.Text, name)
}

// constantsOf lists what an expression that reads no column is made of, less
// the text that time and quantity read.
func constantsOf(n *expr.Node) (constants []*expr.Node) {
	if !n.IsConstant() || n.Func == "time" || n.Func == "quantity" {
		return nil
	}
	if len(n.Args) == 0 {
		return []*expr.Node{n}
	}
	for _, arg := range n.Args {
		constants = append(constants, constantsOf(arg)...)
	}
	return constants
}

// checkSlips looks at the parts of an expression.
func (in *Input) checkSlips(root *expr.Node) {
	for n := range expr.Parts(root) {
		for name := range n.Unspaced() {
			if in.hasWritten(name) {
				reject(n, "%s would be computed; for the column, write field(%[1]q), and to compute, put blanks around the %s", name, n.Func)
			}
		}
		if wantsColumn(n) {
			in.checkConstants(n)
		} else if isArithmetic(n) {
			in.checkOperands(n)
		}
	}
}

// hasWritten reports whether the input has a column or path of this name, other
// than one that a stage before has computed by just this expression.
func (in *Input) hasWritten(name string) bool {
	if at := slices.Index(in.names, name); at >= 0 && in.computed[at] {
		return false
	}
	return in.Has(name) || in.names == nil && slices.Contains(in.layout.Paths, name)
}

// checkOperands refuses constants in arithmetic where no one would write them:
// n * 2020 and 60 * 60 make sense, but "2020" * n and 2020 - 2019 do not.
func (in *Input) checkOperands(n *expr.Node) {
	columns := 0
	for _, arg := range n.Args {
		if arg.Op == expr.OpString && n.Args[0].Func != "time" {
			in.checkConstants(arg)
		}
		if arg.Op == expr.OpNumber && in.Has(arg.Text) {
			columns++
		}
	}
	if columns == 2 && !n.Args[0].Equal(n.Args[1]) {
		in.checkConstants(n.Args[0])
	}
}

func isArithmetic(n *expr.Node) bool {
	return n.Op == expr.OpOperator && slices.Contains([]string{"+", "-", "*", "/", "%"}, n.Func)
}

// wantsColumn reports whether n compares or transforms plain operands, which makes no sense if all are constants.
func wantsColumn(n *expr.Node) bool {
	return len(n.Args) > 0 && !isArithmetic(n) && !slices.Contains([]string{"and", "or", "not", "if", "concat"}, n.Func) &&
		!slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return len(arg.Args) > 0 })
}
