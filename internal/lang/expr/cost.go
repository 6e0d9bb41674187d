package expr

import (
	"regexp/syntax"
	"slices"

	"mrx/internal/base/memory"
)

// PatternCost is the memory of regular expressions.
type PatternCost struct {
	Compiled memory.Size // for each copy
	Matching memory.Size // for each goroutine that uses one
}

// CostOfPattern foretells what the regexp package will take. A source that it
// refuses costs nothing.
func CostOfPattern(source string) PatternCost {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return PatternCost{}
	}
	return costOf(tree)
}

func costOf(tree *syntax.Regexp) PatternCost {
	const (
		// An instruction takes 40 bytes, in a slice that is copied as it grows.
		perInstruction = 80
		// A match has two queues with a place for each instruction, and threads
		// that each have the bounds of all groups.
		perPlace, perThread, perGroup = 40, 48, 16
		// A short pattern for the whole text gets a table for each instruction.
		mostTabled, perTabledRune = 1000, 6
	)
	s := shapeOf(tree)
	compiled, threads := s.instructions*perInstruction+s.held*4, s.leaves
	if tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText {
		threads = s.abreast
		if s.instructions < mostTabled && slices.ContainsFunc(tree.Sub, func(t *syntax.Regexp) bool { return t.Op == syntax.OpEndText }) {
			compiled += s.tabled * perTabledRune
		}
	}
	return PatternCost{memory.Size(compiled), memory.Size(s.instructions*perPlace + threads*(perThread+perGroup*tree.MaxCap()))}
}

// shape measures a regular expression, with its repeats written out.
type shape struct {
	instructions int
	held, tabled int // runes: in the tree, and in the tables of all instructions
	// A match may be under way in every leaf, or if it has one start, in about
	// as many as are abreast.
	leaves, abreast int
}

func shapeOf(tree *syntax.Regexp) (s shape) {
	if len(tree.Sub) == 0 {
		s = shape{instructions: 1, held: cap(tree.Rune), tabled: len(tree.Rune), leaves: 1, abreast: 1}
		if tree.Op == syntax.OpLiteral {
			s.instructions = len(tree.Rune)
		}
		return s
	}
	for _, sub := range tree.Sub {
		part := shapeOf(sub)
		if tree.Op == syntax.OpAlternate {
			part.abreast += s.abreast
		}
		s = shape{s.instructions + part.instructions, s.held + part.held, s.tabled + part.tabled, s.leaves + part.leaves, max(s.abreast, part.abreast)}
	}
	switch tree.Op {
	case syntax.OpConcat:
	case syntax.OpCapture:
		s.instructions += 2
	case syntax.OpRepeat:
		copies, optional := max(tree.Min, tree.Max, 1), max(tree.Max-tree.Min, 0)
		s.instructions, s.tabled, s.leaves = copies*s.instructions+optional, (copies+optional)*s.tabled, copies*s.leaves
	default:
		s.instructions += len(tree.Sub)
	}
	return s
}
