package pattern

import (
	"regexp/syntax"
	"slices"
)

type instOp uint8

const (
	instMatch  instOp = iota
	instClass         // take a character of the class numbered arg
	instSplit         // go on at out, and less gladly at arg
	instSave          // note the position in the slot arg
	instAssert        // go on only where the syntax.EmptyOp arg holds
)

type inst struct {
	op       instOp
	out, arg uint32
}

// A program is what the NFA and the DFA run. Its loops have the shape that
// syntax.Compile gives, on which the answers depend if a round may be empty. But that
// function allocates 200 bytes for each instruction, too many for a long list of words.
type program struct {
	insts   []inst
	start   uint32
	classes []class
	asserts syntax.EmptyOp // all that it uses
}

type programBuilder struct {
	program
	slots   int
	numbers map[classKey]uint32
}

// A classKey is the address of a class, which the copies of a repeat share, or one character.
type classKey struct {
	ranges *rune
	single rune
	folds  bool
}

// programOf compiles a simplified expression, of about size instructions.
func programOf(tree *syntax.Regexp, size, slots int) *program {
	b := &programBuilder{slots: slots, numbers: map[classKey]uint32{}}
	b.insts = make([]inst, 0, size+1)
	b.start = b.compile(tree, b.add(instMatch, 0, 0))
	return new(b.program)
}

func (b *programBuilder) add(op instOp, out, arg uint32) uint32 {
	b.insts = append(b.insts, inst{op, out, arg})
	return uint32(len(b.insts) - 1)
}

func (b *programBuilder) addClass(key classKey, build func() class, next uint32) uint32 {
	number, known := b.numbers[key]
	if !known {
		number = uint32(len(b.classes))
		b.numbers[key], b.classes = number, append(b.classes, slices.Clone(build()))
	}
	return b.add(instClass, next, number)
}

func (b *programBuilder) addLiteral(runes []rune, flags syntax.Flags, next uint32) uint32 {
	for _, r := range slices.Backward(runes) {
		key := classKey{single: r, folds: flags&syntax.FoldCase != 0}
		next = b.addClass(key, func() class { return classOfRune(r, flags) }, next)
	}
	return next
}

func (b *programBuilder) compileAll(sequence []*syntax.Regexp, next uint32) uint32 {
	for _, tree := range slices.Backward(sequence) {
		next = b.compile(tree, next)
	}
	return next
}

// compile returns the first of the instructions that match tree and then go on at next.
func (b *programBuilder) compile(tree *syntax.Regexp, next uint32) uint32 {
	// choice is the split between one more round of a repeat and what follows it.
	choice := func(round uint32) inst {
		if tree.Flags&syntax.NonGreedy != 0 {
			return inst{instSplit, next, round}
		}
		return inst{instSplit, round, next}
	}
	switch tree.Op {
	case syntax.OpLiteral:
		return b.addLiteral(tree.Rune, tree.Flags, next)
	case syntax.OpConcat, syntax.OpEmptyMatch:
		return b.compileAll(tree.Sub, next)
	case syntax.OpAlternate:
		branches, flags := branchesOf(tree)
		return b.addBranches(branches, flags, next)
	case syntax.OpCapture:
		if slot := 2 * tree.Cap; slot < b.slots {
			return b.add(instSave, b.compile(tree.Sub[0], b.add(instSave, next, uint32(slot+1))), uint32(slot))
		}
		return b.compile(tree.Sub[0], next)
	case syntax.OpQuest:
		split := choice(b.compile(tree.Sub[0], next))
		return b.add(instSplit, split.out, split.arg)
	case syntax.OpStar, syntax.OpPlus:
		loop := b.add(instSplit, 0, 0)
		round := b.compile(tree.Sub[0], loop)
		b.insts[loop] = choice(round)
		switch {
		case tree.Op == syntax.OpPlus:
			return round
		case mayBeEmpty(tree.Sub[0]):
			// As (x+)?, an empty round can still come to the loop's exit.
			return b.add(instSplit, b.insts[loop].out, b.insts[loop].arg)
		}
		return loop
	}
	if context, ok := assertions[tree.Op]; ok {
		b.asserts |= context
		return b.add(instAssert, next, uint32(context))
	}
	c, _ := classOf(tree) // empty for OpNoMatch
	key := classKey{single: noRune}
	if len(c) > 0 {
		key.ranges = &c[0]
	}
	return b.addClass(key, func() class { return c }, next)
}

// bytes returns at least those that a match may hold.
func (p *program) bytes() (set byteSet) {
	for _, c := range p.classes {
		ascii, wide := c.split()
		if set.addAll(ascii); wide != nil {
			set.addAll(highBytes)
		}
	}
	return set
}

func (p *program) memory() int {
	size := bytesOf(p.insts) + bytesOf(p.classes)
	for _, c := range p.classes {
		size += bytesOf(c)
	}
	return size
}
