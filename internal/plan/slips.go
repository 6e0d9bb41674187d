package plan

import (
	"slices"

	"mrx/internal/lang/expr"
)

// A slip is an expression that is valid, but was surely meant as the column that
// it spells: sum(2020), or net-sales. It would give a wrong answer without a word.

// checkKeys refuses a constant that is a column's name, among items without names of their own.
func (in *Input) checkKeys(items []expr.Item) error {
	for _, item := range items {
		if item.Name != "" {
			continue
		}
		if err := in.checkConstants(item.Expr); err != nil {
			return err
		}
	}
	return nil
}

// checkConstants looks at an expression where only a column makes sense. If it
// reads none, no constant in it may be the name of one.
func (in *Input) checkConstants(n *expr.Node) error {
	if !n.IsConstant() || n.Func == "time" || n.Func == "quantity" {
		return nil
	}
	if len(n.Args) == 0 {
		return in.checkConstant(n)
	}
	for _, arg := range n.Args {
		if err := in.checkConstants(arg); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) checkConstant(n *expr.Node) error {
	name := n.Text
	if n.Op == expr.OpString {
		name = n.Value
		// So that the input is read by its names, if it has this one.
		if source := in.source(); in.names == nil && name != "" && !slices.Contains(source.bareParts, name) {
			source.bareParts = append(source.bareParts, name)
		}
	}
	if name != "" && in.Has(name) {
		return n.Errorf("%s is a constant; for the column, write field(%q)", n.Text, name)
	}
	return nil
}

// checkSlips looks at the parts of an expression.
func (in *Input) checkSlips(root *expr.Node) error {
	for n := range expr.Parts(root) {
		for name := range n.Unspaced() {
			if in.hasWritten(name) {
				return n.Errorf("%s would be computed; for the column, write field(%[1]q), and to compute, put blanks around the %s", name, n.Func)
			}
		}
		if err := in.checkOperands(n); err != nil {
			return err
		}
	}
	return nil
}

// hasWritten reports whether the input has a column or path of this name, other
// than one that a stage before has computed by just this expression.
func (in *Input) hasWritten(name string) bool {
	if at := slices.Index(in.names, name); at >= 0 && in.made[at] {
		return false
	}
	return in.Has(name) || in.names == nil && slices.Contains(in.layout.Paths, name)
}

// checkOperands refuses the operands that make n a constant, where no one would write one.
func (in *Input) checkOperands(n *expr.Node) error {
	isColumn := func(arg *expr.Node) bool { return arg.Op == expr.OpNumber && in.Has(arg.Text) }
	switch n.Func {
	case "", "and", "or", "not", "if", "concat":
		return nil
	case "+", "-", "*", "/", "%":
		// n * 2020 and 60 * 60 make sense, but "2020" * n and 2020 - 2019 do not.
		for _, arg := range n.Args {
			if arg.Op == expr.OpString && in.Has(arg.Value) && n.Args[0].Func != "time" {
				return in.checkConstant(arg)
			}
		}
		if len(n.Args) == 1 || !isColumn(n.Args[0]) || !isColumn(n.Args[1]) || n.Args[0].Equal(n.Args[1]) {
			return nil
		}
	}
	if slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return len(arg.Args) > 0 }) {
		return nil // each is looked at for itself
	}
	return in.checkConstants(n)
}
