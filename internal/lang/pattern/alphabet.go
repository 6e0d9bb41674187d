package pattern

import (
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// The first columns of the DFA's table stand for no character.
const (
	wideColumn = iota // a byte beyond ASCII; its transition stays unknown, so that it is decoded
	endColumn         // the end of the text
	partColumn        // a byte that does not end its character, and leaves the state as it is
	firstColumn
)

// An alphabet gives one column of the DFA's table to each set of characters that
// a program cannot tell apart.
type alphabet struct {
	ofByte  [256]uint8
	decoder decoder // nil if the pattern needs no automaton
	// The characters from starts[i] up to starts[i+1] have columns[i].
	starts  []rune
	columns []int32
	width   int
}

func alphabetOf(prog *program) *alphabet {
	// ^, $ and \b tell the first two from the rest.
	classes := append([]class{{'\n', '\n'}, {'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}}, prog.classes...)
	starts := map[rune]bool{0: true}
	for _, c := range classes {
		for i := 0; i < len(c); i += 2 {
			starts[c[i]], starts[c[i+1]+1] = true, true
		}
	}
	delete(starts, unicode.MaxRune+1)
	a := &alphabet{starts: slices.Sorted(maps.Keys(starts)), columns: make([]int32, len(starts))}

	// Each class splits each set into the characters that it has and the rest.
	sets, last := make([]int, len(a.starts)), 0
	for _, c := range classes {
		inside := map[int]int{}
		for i := 0; i < len(c); i += 2 {
			for j := a.interval(c[i]); j < len(sets) && a.starts[j] <= c[i+1]; j++ {
				if inside[sets[j]] == 0 {
					last++
					inside[sets[j]] = last
				}
				sets[j] = inside[sets[j]]
			}
		}
	}
	// Numbering them in order gives ASCII the columns that fit in a byte.
	columns := map[int]int32{}
	for i, set := range sets {
		if columns[set] == 0 {
			columns[set] = int32(firstColumn + len(columns))
		}
		a.columns[i] = columns[set]
	}
	a.width = firstColumn + len(columns)
	for r := range rune(utf8.RuneSelf) {
		a.ofByte[r] = uint8(a.column(r))
	}
	return a
}

func (a *alphabet) interval(r rune) int {
	after, _ := slices.BinarySearch(a.starts, r+1)
	return after - 1
}

func (a *alphabet) column(r rune) int32 { return a.columns[a.interval(r)] }

func (a *alphabet) memory() int {
	return int(unsafe.Sizeof(*a)) + bytesOf(a.starts) + bytesOf(a.columns) + bytesOf(a.decoder)
}
