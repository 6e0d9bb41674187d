package expr

import (
	"regexp"

	"mrx/internal/base/word"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

// LinePattern returns a pattern such that a record whose line lacks it is dropped
// by Where, and is neither bad nor counted. It is nil if none is known.
func LinePattern(spec Spec, scope Scope) *pattern.Pattern {
	n := spec.Where
	if n == nil || len(spec.Counters) > 0 {
		return nil
	}
	for n.Op == OpOperator && n.Func == "and" {
		n = n.Args[0]
	}
	if n.Func != "~" && n.Func != "contains" || len(n.Args) != 2 || !isLine(n.Args[0], scope) || n.Args[1].Op != OpString {
		return nil
	}
	source := n.Args[1].Value
	if n.Func == "contains" {
		source = regexp.QuoteMeta(source)
	}
	// A search beyond ASCII refuses lines that are not UTF-8.
	if !word.IsASCII(source) || pattern.NamesUnicode(source) {
		return nil
	}
	p, _ := pattern.Compile(source, pattern.TestOnly) // Compile reports a mistake
	return p
}

func isLine(n *Node, scope Scope) bool {
	f := n.Field
	if n.Op == OpName && !scope.Has(f.Name) {
		f, _ = recordPart(f.Name)
	}
	return (n.Op == OpName || n.Op == OpField) && f.Kind == column.Line
}
