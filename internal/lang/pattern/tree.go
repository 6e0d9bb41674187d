package pattern

import (
	"regexp/syntax"
	"slices"
)

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

func mayBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return tree.Min == 0 || mayBeEmpty(tree.Sub[0])
	}
	return true
}

// sizeOf counts characters and operators, with repeats written out.
func sizeOf(tree *syntax.Regexp) (size int) {
	for _, sub := range tree.Sub {
		size += sizeOf(sub)
	}
	switch tree.Op {
	case syntax.OpLiteral:
		return len(tree.Rune)
	case syntax.OpConcat:
		return size
	case syntax.OpAlternate, syntax.OpCapture:
		return size + max(len(tree.Sub), 2)
	case syntax.OpRepeat:
		return size*max(tree.Min, tree.Max, 1) + max(tree.Max-tree.Min, 1)
	}
	return size + 1
}

// sequenceOf returns the parts that an expression matches one after another.
func sequenceOf(tree *syntax.Regexp) (sequence []*syntax.Regexp) {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return []*syntax.Regexp{tree}
	}
	for _, sub := range tree.Sub {
		sequence = append(sequence, sequenceOf(sub)...)
	}
	return sequence
}
