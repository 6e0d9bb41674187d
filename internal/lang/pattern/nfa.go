package pattern

import (
	"regexp/syntax"
	"unicode/utf8"
)

// noRune stands for what lies before and after the text.
const noRune rune = -1

// An nfa runs all the threads of a program side by side, as Pike's machine does.
// It is the slowest engine, and the one that can answer everything.
type nfa struct {
	prog *program
	// lists take turns: the threads of one step to fill the other.
	lists   [2]threads
	step    uint32
	reached []uint32 // by instruction, the step that last came to it
	pending []pending
	fresh   []int // the bounds of a thread that starts
}

// threads wait at instructions that take a character or match, the preferred one first.
type threads struct {
	pcs    []uint32
	bounds []int // those of each thread in turn
}

// pending is an instruction to follow, or if slot is set, a bound to restore.
type pending struct {
	pc, slot uint32
	bound    int
}

func (p *Pattern) nfaMemory() int {
	const perInst, perBranch, perThread, perSlot = 4, 16, 4, 8
	size := 0
	for _, inst := range p.prog.insts {
		size += perInst
		if inst.op == instClass {
			size += 2 * (perThread + perSlot*p.slots)
		} else {
			size += perBranch
		}
	}
	return size
}

// begin starts a step, and returns its empty list.
func (n *nfa) begin() *threads {
	n.step++
	if n.reached == nil || n.step == 0 {
		n.reached, n.step = make([]uint32, len(n.prog.insts)), 2
	}
	list := &n.lists[n.step%2]
	list.pcs, list.bounds = list.pcs[:0], list.bounds[:0]
	return list
}

// follow adds the threads that pc leads to without taking a character. It leaves bounds as they were.
func (n *nfa) follow(list *threads, pc uint32, at int, context syntax.EmptyOp, bounds []int) {
	stack := append(n.pending, pending{pc: pc})
	for len(stack) > 0 {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top.slot != 0 {
			bounds[top.slot] = top.bound
			continue
		}
	chain:
		for pc := top.pc; n.reached[pc] != n.step; pc = n.prog.insts[pc].out {
			n.reached[pc] = n.step
			switch inst := n.prog.insts[pc]; inst.op {
			case instSplit:
				stack = append(stack, pending{pc: inst.arg})
			case instAssert:
				if syntax.EmptyOp(inst.arg)&^context != 0 {
					break chain
				}
			case instSave:
				if int(inst.arg) < len(bounds) {
					stack = append(stack, pending{slot: inst.arg, bound: bounds[inst.arg]})
					bounds[inst.arg] = at
				}
			default:
				list.pcs, list.bounds = append(list.pcs, pc), append(list.bounds, bounds...)
				break chain
			}
		}
	}
	n.pending = stack
}

// find sets bounds to the leftmost match that starts at from or later.
func (n *nfa) find(s string, from int, anchored bool, bounds []int) (found bool) {
	slots := len(bounds)
	n.fresh = append(n.fresh[:0], bounds...)
	unset(n.fresh)
	list, context := n.begin(), contextAt(s, from)
	for at := from; ; {
		if !found {
			n.fresh[0] = at
			n.follow(list, n.prog.start, at, context, n.fresh)
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		next := n.begin()
		context = contextAt(s, at+size)
		for i, pc := range list.pcs {
			inst, own := n.prog.insts[pc], list.bounds[i*slots:][:slots]
			if inst.op == instMatch {
				copy(bounds, own)
				bounds[1], found = at, true
				break
			}
			if size > 0 && n.prog.classes[inst.arg].has(r) {
				n.follow(next, inst.out, at+size, context, own)
			}
		}
		if size == 0 || len(next.pcs) == 0 && (found || anchored) {
			return found
		}
		list, at = next, at+size
	}
}

func unset(bounds []int) {
	for i := range bounds {
		bounds[i] = -1
	}
}

// before returns the byte before s[at]. That is all that ^ and \b need of a
// character, as the newline and those of words are ASCII.
func before(s string, at int) rune {
	if at == 0 {
		return noRune
	}
	return rune(s[at-1])
}

func contextAt(s string, at int) syntax.EmptyOp {
	after := noRune
	if at < len(s) {
		after = rune(s[at])
	}
	return syntax.EmptyOpContext(before(s, at), after)
}
