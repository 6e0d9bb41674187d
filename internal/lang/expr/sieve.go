package expr

import (
	"regexp"
	"strings"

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
	source, ok := lineSearch(n, scope)
	if !ok {
		return nil
	}
	p, _ := pattern.Compile(source, pattern.TestOnly) // Compile reports a mistake
	return p
}

// lineSearch returns a condition as a pattern, if it is searches of the line joined by or.
func lineSearch(n *Node, scope Scope) (source string, ok bool) {
	if n.Op == OpOperator && n.Func == "or" {
		sources := make([]string, len(n.Args))
		for i, arg := range n.Args {
			if sources[i], ok = lineSearch(arg, scope); !ok {
				return "", false
			}
		}
		return "(?:" + strings.Join(sources, ")|(?:") + ")", true
	}
	if n.Func != "~" && n.Func != "contains" || len(n.Args) != 2 || !isLine(n.Args[0], scope) || n.Args[1].Op != OpString {
		return "", false
	}
	source = n.Args[1].Value
	if n.Func == "contains" {
		source = regexp.QuoteMeta(source)
	}
	// A search beyond ASCII refuses lines that are not UTF-8, and \Q would quote what is joined to it.
	return source, word.IsASCII(source) && !pattern.NamesUnicode(source) && !strings.Contains(source, `\Q`)
}

func isLine(n *Node, scope Scope) bool {
	f := n.Field
	if n.Op == OpName && !scope.Has(f.Name) {
		f, _ = recordPart(f.Name)
	}
	return (n.Op == OpName || n.Op == OpField) && f.Kind == column.Line
}
