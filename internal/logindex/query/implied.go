package query

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"mrx/internal/logindex/words"
)

// impliedBy returns the texts that a line must have to match a valid pattern:
// for `Socket.*(Timeout|Closed)`, '*socket*' and '*timeout*' OR '*closed*'.
func impliedBy(source string) (clauses []Clause) {
	const maxUseful = 4
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	all := required(tree)
	for _, terms := range all[:min(len(all), maxUseful)] {
		clauses = append(clauses, Clause{{Terms: newTerms(terms)}})
	}
	return clauses
}

// required returns lists of terms, the most telling first. Each match holds one term of each list.
func required(tree *syntax.Regexp) (all [][]Term) {
	switch tree.Op {
	case syntax.OpLiteral:
		all = literalTerms(tree, false, false)
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0])
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return required(tree.Sub[0])
		}
	case syntax.OpConcat:
		isBorder := func(i int) bool { return 0 <= i && i < len(tree.Sub) && tree.Sub[i].Op == syntax.OpWordBoundary }
		for i, sub := range tree.Sub {
			if sub.Op == syntax.OpLiteral {
				all = append(all, literalTerms(sub, isBorder(i-1), isBorder(i+1))...)
			} else {
				all = append(all, required(sub)...)
			}
		}
	case syntax.OpAlternate:
		var either []Term
		for _, sub := range tree.Sub {
			branch := required(sub)
			if len(branch) == 0 {
				return nil
			}
			either = append(either, branch[0]...)
		}
		return [][]Term{either}
	}
	slices.SortStableFunc(all, func(a, b []Term) int { return shortestOf(b) - shortestOf(a) })
	return all
}

// literalTerms returns the stretches of a literal that have one spelling but for ASCII letter case.
func literalTerms(literal *syntax.Regexp, afterBorder, beforeBorder bool) (all [][]Term) {
	isPlain := func(r rune) bool {
		// Under (?i), k also matches the Kelvin sign, and s the long s.
		folded := unicode.SimpleFold(r)
		return r < utf8.RuneSelf && r != '\n' && (literal.Flags&syntax.FoldCase == 0 || max(folded, unicode.SimpleFold(folded)) < utf8.RuneSelf)
	}
	var to int
	for from := 0; from < len(literal.Rune); from = to + 1 {
		for to = from; to < len(literal.Rune) && isPlain(literal.Rune[to]); {
			to++
		}
		if text := lower(string(literal.Rune[from:to])); text != "" {
			all = append(all, []Term{{
				Text:      text,
				OpenStart: from > 0 || !afterBorder || !words.IsPart(text[0]),
				OpenEnd:   to < len(literal.Rune) || !beforeBorder || !words.IsPart(text[len(text)-1]),
			}})
		}
	}
	return all
}
