package pattern

import (
	"cmp"
	"regexp/syntax"
	"slices"
)

// A branch of an alternation is a literal, which may be empty, and what follows it.
type branch struct {
	literal []rune
	rest    []*syntax.Regexp
}

// branchesOf returns the branches of an alternation, and the flags of their literals.
func branchesOf(tree *syntax.Regexp) (branches []branch, flags syntax.Flags) {
	branches = make([]branch, len(tree.Sub))
	known := false
	for i, sub := range tree.Sub {
		parts := tree.Sub[i : i+1]
		if sub.Op == syntax.OpConcat && len(sub.Sub) > 0 {
			parts = sub.Sub
		}
		branches[i].rest = parts
		if first := parts[0]; first.Op == syntax.OpLiteral && (!known || first.Flags&syntax.FoldCase == flags) {
			branches[i], flags, known = branch{first.Rune, parts[1:]}, first.Flags&syntax.FoldCase, true
		}
	}
	return branches, flags
}

// addBranches compiles an alternation as a trie, so that a list of a thousand
// words has a thread for each first letter rather than for each word.
func (b *programBuilder) addBranches(branches []branch, flags syntax.Flags, next uint32) uint32 {
	// Neighbours that start with different characters never compete, so they may change places.
	// The parser gives all cases of a character as the same rune.
	for from := 0; from < len(branches); {
		to := from
		for to < len(branches) && len(branches[to].literal) > 0 {
			to++
		}
		slices.SortStableFunc(branches[from:to], func(x, y branch) int { return cmp.Compare(x.literal[0], y.literal[0]) })
		from = to + 1
	}
	var starts []uint32
	for len(branches) > 0 {
		head, n := branches[0].literal, 1
		for len(head) > 0 && n < len(branches) && len(branches[n].literal) > 0 && branches[n].literal[0] == head[0] {
			n++
		}
		if n == 1 {
			starts = append(starts, b.addLiteral(head, flags, b.compileAll(branches[0].rest, next)))
		} else {
			common := cutCommon(branches[:n])
			starts = append(starts, b.addLiteral(common, flags, b.addBranches(branches[:n], flags, next)))
		}
		branches = branches[n:]
	}
	first := starts[len(starts)-1]
	for _, start := range slices.Backward(starts[:len(starts)-1]) {
		first = b.add(instSplit, start, first)
	}
	return first
}

// cutCommon removes and returns what the literals of all branches start with.
func cutCommon(branches []branch) []rune {
	common := branches[0].literal
	for _, other := range branches[1:] {
		n := 0
		for n < min(len(common), len(other.literal)) && common[n] == other.literal[n] {
			n++
		}
		common = common[:n]
	}
	for i := range branches {
		branches[i].literal = branches[i].literal[len(common):]
	}
	return common
}
