package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A transition is the offset of a state's row in the table, or one of these.
const (
	unknown = -iota
	matched
	failed
)

// stateOverhead is what a state takes in keys and states, besides its key's bytes.
const stateOverhead = 64

// A dfa is built as the text needs it, and starts again when it reaches its
// limit. So a character costs one look-up, or at worst one step of the NFA.
//
// A state's key is the kind of the character before it, in one byte, and then
// the instructions that threads have come to, in four bytes each.
type dfa struct {
	table  []int32 // row 0 is not used, so that no state is unknown
	keys   []string
	states map[string]int32
	starts [len(kinds)]int32
	size   int
	key    []byte
}

// kinds has one character of each kind that ^ and \b tell apart.
var kinds = [...]rune{noRune, '\n', 'a', ' '}

// kindOf tells only the kinds apart that the pattern does, to have fewer states.
func (p *Pattern) kindOf(r rune) byte {
	switch {
	case r == noRune:
		return 0
	case p.prog.asserts&syntax.EmptyBeginLine != 0 && r == '\n':
		return 1
	case p.prog.asserts&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0 && syntax.IsWordChar(r):
		return 2
	}
	return 3
}

// dfaLimit allows a few states for each instruction, which is what most patterns come to.
func (p *Pattern) dfaLimit() int { return min(4<<10+len(p.prog.insts)*512, 2<<20) }

// dfaMemory allows for slices that have grown past their need.
func (p *Pattern) dfaMemory() int { return p.dfaLimit() * 3 / 2 }

// start returns the state in which a search starts, after a character of some kind.
func (m *Matcher) start(kind byte) int32 {
	d := &m.dfa
	if d.starts[kind] == unknown {
		d.key = append(d.key[:0], kind)
		d.starts[kind] = m.intern()
	}
	return d.starts[kind]
}

// test reports whether a match starts at from or later.
func (m *Matcher) test(s string, from int) bool {
	d, columns := &m.dfa, &m.p.alphabet.ofByte
	state := m.start(m.p.kindOf(before(s, from)))
	for at := from; ; {
		state, at = d.follow(columns, state, s, at)
		if at < len(s) && s[at] >= utf8.RuneSelf {
			state, at = d.followWide(m.p.alphabet.decoder, state, s, at)
		}
		r, column := noRune, int32(endColumn)
		if at < len(s) {
			var size int
			r, size = utf8.DecodeRuneInString(s[at:])
			if column = int32(columns[s[at]]); column == wideColumn {
				column = m.p.alphabet.column(r)
			}
			at += size
		}
		next := d.table[state+column]
		if next == unknown {
			next = m.transition(state, column, r)
		}
		if next < unknown {
			return next == matched
		}
		state = next
	}
}

// follow takes known transitions from s[at] on, and returns where it finds none.
func (d *dfa) follow(columns *[256]uint8, state int32, s string, at int) (int32, int) {
	table, row := d.table, int(state)
	for ; at < len(s); at++ {
		// Slicing by the column first keeps the addition out of the chain of loads.
		next := int(table[columns[s[at]]:][row])
		if next <= unknown {
			break
		}
		row = next
	}
	return int32(row), at
}

// followWide is follow for text beyond ASCII. It stops at the start of a character.
func (d *dfa) followWide(decoder decoder, state int32, s string, at int) (int32, int) {
	table, row, entry := d.table, int(state), 0
	for ; at < len(s); at++ {
		decoded := int(decoder[s[at]:][entry&rowMask])
		next := int(table[uint8(decoded):][row])
		if next <= unknown {
			break
		}
		row, entry = next, decoded
	}
	return int32(row), characterStart(s, at, entry)
}

// characterStart goes back from at to the start of a character, if the decoder's latest entry left one unfinished.
func characterStart(s string, at, entry int) int {
	for inside := entry&rowMask != 0; inside; inside = !utf8.RuneStart(s[at]) {
		at--
	}
	return at
}

// transition works out where r leads from a state, and notes it in the table.
func (m *Matcher) transition(state, column int32, r rune) int32 {
	d, width := &m.dfa, m.p.alphabet.width
	key := d.keys[int(state)/width]
	threads, context := m.nfa.begin(), syntax.EmptyOpContext(kinds[key[0]], r)
	m.nfa.follow(threads, m.p.prog.start, 0, context, nil)
	for rest := []byte(key[1:]); len(rest) > 0; rest = rest[4:] {
		m.nfa.follow(threads, binary.LittleEndian.Uint32(rest), 0, context, nil)
	}
	reached := threads.pcs[:0]
	for _, pc := range threads.pcs {
		inst := m.p.prog.insts[pc]
		if inst.op == instMatch {
			d.table[state+column] = matched
			return matched
		}
		if m.p.prog.classes[inst.arg].has(r) {
			reached = append(reached, inst.out)
		}
	}
	if r == noRune || len(reached) == 0 && m.p.anchored {
		d.table[state+column] = failed
		return failed
	}
	slices.Sort(reached)
	d.key = append(d.key[:0], m.p.kindOf(r))
	for _, pc := range slices.Compact(reached) {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	if d.size > m.p.dfaLimit() {
		clear(d.states)
		clear(d.keys)
		*d = dfa{table: d.table[:0], keys: d.keys[:0], states: d.states, key: d.key}
		return m.intern()
	}
	next := m.intern()
	d.table[state+column] = next
	return next
}

// intern returns the state whose key is in m.dfa.key, and adds it if it is new.
func (m *Matcher) intern() int32 {
	d, width := &m.dfa, m.p.alphabet.width
	if state, ok := d.states[string(d.key)]; ok {
		return state
	}
	if d.states == nil {
		d.states = map[string]int32{}
	}
	if len(d.keys) == 0 {
		d.table, d.keys = append(d.table, make([]int32, width)...), append(d.keys, "")
	}
	state, key := int32(len(d.table)), string(d.key)
	d.table, d.keys = append(d.table, make([]int32, width)...), append(d.keys, key)
	d.states[key], d.table[state+partColumn] = state, state
	d.size += 4*width + len(key) + stateOverhead
	return state
}
