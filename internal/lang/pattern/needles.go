package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	maxNeedles      = 64
	maxNeedleLength = 32
	// maxSpelled is the most characters beyond ASCII that a class may have and be spelled out.
	maxSpelled = 8
	// maxInnerTries bounds the places in a pattern where needles are looked for.
	maxInnerTries = 64
)

// A needle is a text with a set of bytes at each place, such as [Ee][Rr][Rr] or \d\.\d.
type needle struct {
	sets  []byteSet
	cut   bool // it stops short of what it stands for, so nothing may be appended
	loose bool // it also fits texts that the expression does not match
}

// prefixes returns needles such that each match of the sequence starts with one.
func prefixes(sequence ...*syntax.Regexp) []needle { return extendAll([]needle{{}}, sequence) }

func extendAll(needles []needle, sequence []*syntax.Regexp) []needle {
	for _, tree := range sequence {
		needles = extend(needles, tree)
	}
	return needles
}

// extend appends the starts of a simplified expression to the needles that are not cut.
func extend(needles []needle, tree *syntax.Regexp) []needle {
	if !slices.ContainsFunc(needles, func(n needle) bool { return !n.cut }) {
		return needles
	}
	var open, done []needle
	for _, n := range needles {
		if n.cut || len(n.sets) >= maxNeedleLength {
			done = append(done, needle{n.sets, true, true})
		} else {
			open = append(open, n)
		}
	}
	if open == nil {
		return done
	}
	if longer := extendOpen(open, tree); len(done)+len(longer) <= maxNeedles {
		return append(done, longer...)
	}
	return cut(needles...)
}

func extendOpen(open []needle, tree *syntax.Regexp) (longer []needle) {
	if c, ok := classOf(tree); ok {
		for _, next := range spellings(c) {
			for _, n := range open {
				longer = append(longer, needle{slices.Concat(n.sets, next.sets), next.cut, n.loose || next.loose})
			}
		}
		return longer
	}
	switch tree.Op {
	case syntax.OpLiteral:
		for i := range min(len(tree.Rune), maxNeedleLength+1) {
			open = extend(open, &syntax.Regexp{Op: syntax.OpLiteral, Flags: tree.Flags, Rune: tree.Rune[i : i+1]})
		}
		return open
	case syntax.OpConcat, syntax.OpCapture, syntax.OpEmptyMatch:
		return extendAll(open, tree.Sub)
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			if len(longer) <= maxNeedles {
				longer = append(longer, extend(open, sub)...)
			}
		}
		return longer
	case syntax.OpQuest:
		return append(extend(open, tree.Sub[0]), open...)
	case syntax.OpStar:
		return append(cut(extend(open, tree.Sub[0])...), open...)
	case syntax.OpPlus:
		return cut(extend(open, tree.Sub[0])...)
	}
	// What is left, such as \b, takes no text.
	for i := range open {
		open[i].loose = true
	}
	return open
}

func cut(needles ...needle) []needle {
	needles = slices.Clone(needles)
	for i := range needles {
		needles[i].cut, needles[i].loose = true, true
	}
	return needles
}

// spellings returns a needle for each length of a class's characters in UTF-8.
func spellings(c class) (needles []needle) {
	ascii, wide := c.split()
	if ascii != (byteSet{}) {
		needles = append(needles, needle{sets: []byteSet{ascii}})
	}
	var byLength [utf8.UTFMax + 1]needle
	count := 0
	for i := 0; i < len(wide); i += 2 {
		for r := max(wide[i], utf8.RuneSelf); r <= wide[i+1]; r++ {
			count++
			if count > maxSpelled || !hasOneSpelling(r) {
				ascii.addAll(highBytes)
				return cut(needle{sets: []byteSet{ascii}})
			}
			encoded := string(r)
			n := &byLength[len(encoded)]
			if n.sets == nil {
				n.sets = make([]byteSet, len(encoded))
			} else {
				n.loose = true
			}
			for j := range n.sets {
				n.sets[j].add(encoded[j])
			}
		}
	}
	return append(needles, slices.DeleteFunc(byLength[:], func(n needle) bool { return n.sets == nil })...)
}

// innerSearch looks for needles that each match holds somewhere after its prefix.
type innerSearch struct{ tries int }

// best returns the better of the given prefilter, which may be nil, and those that it finds.
func (s *innerSearch) best(sequence []*syntax.Regexp, best *prefilter) *prefilter {
	for i, tree := range sequence {
		if s.tries >= maxInnerTries {
			break
		}
		// Needles run on through a part of fixed length, so there is no new start in it.
		if tree.Op != syntax.OpQuest && !slices.ContainsFunc(prefixes(tree), func(n needle) bool { return n.cut }) {
			continue
		}
		s.tries++
		rest := sequence[i+1:]
		best = better(best, newPrefilter(prefixes(rest...)))
		switch tree.Op {
		case syntax.OpPlus:
			// The last round is followed by the rest: \d+\.\d+ holds \d\.\d.
			best = better(best, newPrefilter(extendAll(prefixes(tree.Sub[0]), rest)))
		case syntax.OpAlternate:
			best = better(best, s.ofBranches(tree.Sub))
		}
	}
	return best
}

// ofBranches returns a prefilter with the best needles of each branch, or nil.
func (s *innerSearch) ofBranches(branches []*syntax.Regexp) *prefilter {
	var needles []needle
	for _, branch := range branches {
		f := s.best(sequenceOf(branch), newPrefilter(prefixes(branch)))
		if f == nil || len(needles)+len(f.needles) > maxNeedles {
			return nil
		}
		needles = append(needles, f.needles...)
	}
	return newPrefilter(needles)
}
