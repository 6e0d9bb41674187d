package jsonscan

import (
	"slices"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// longestLearned bounds the lines whose shapes are learned, and so their memory.
const longestLearned = 4 << 10

// overread is how many bytes matchWide and a walker may read past the end of a line.
const overread = 32

func canOverread(s string) bool { return word.CanOverread(s, overread) }

// A shape is a valid line less its scalars (strings, numbers, true, false and
// null). Any line that is the same text around valid scalars is valid too, and
// has each path in the same place, so its keys need not be read one by one.
type shape struct {
	model []byte // the line learned from
	steps []step
	spans []span // one for each path
	// shared is how many leading steps it has in common with the shape that is tried before it.
	shared int
	hits   int // lines that matched, lately
}

// A step is fixed text, and then a scalar unless it is the last.
type step struct {
	text string
	head [32]byte // the start of text
	mask uint32   // a bit for each byte of text in head
}

// A place is some bytes into a step.
type place struct{ step, offset int }

// A span bounds a path's value. It is the zero span if the path is absent.
type span struct{ start, end place }

// learn takes the shape of a valid line that was just scanned for places.
// It returns where each step began, in the memory of starts.
func (sh *shape) learn(line string, places [][]*node, starts []int) []int {
	sh.model = append(sh.model[:0], line...)
	line = word.String(sh.model)
	sh.steps, sh.spans, starts = sh.steps[:0], sh.spans[:0], append(starts[:0], 0)
	sh.hits = 0
	start := 0
	for i := 0; i < len(line); {
		if strings.IndexByte("{}[]:, \t\r\n", line[i]) >= 0 {
			i++
			continue
		}
		end := skipScalar(line, i)
		if isKey := at(line, skipSpace(line, end)) == ':'; !isKey {
			sh.steps, starts, start = append(sh.steps, newStep(line[start:i])), append(starts, end), end
		}
		i = end
	}
	sh.steps = append(sh.steps, newStep(line[start:]))
	for _, candidates := range places {
		var s span
		if n := firstCurrent(candidates); n != nil {
			s = span{placeOf(starts, n.start), placeOf(starts, n.end)}
		}
		sh.spans = append(sh.spans, s)
	}
	return starts
}

func newStep(text string) step {
	s := step{text: text}
	s.mask = 1<<copy(s.head[:], text) - 1
	return s
}

func placeOf(starts []int, position int) place {
	i, exact := slices.BinarySearch(starts, position)
	if !exact {
		i--
	}
	return place{i, position - starts[i]}
}

// follow notes that the shape is tried after another.
func (sh *shape) follow(before *shape) {
	sh.shared = 0
	for sh.shared < min(len(sh.steps), len(before.steps))-1 && sh.steps[sh.shared].text == before.steps[sh.shared].text {
		sh.shared++
	}
}

// pick sets a row from a line that matched, in which each step began at starts.
func (sh *shape) pick(line string, starts []int, row int, into []*column.Vector, arena *column.Arena) {
	sh.hits++
	for i, s := range sh.spans {
		v := into[i]
		v.Text[row], v.Tags[row] = Decode(line[starts[s.start.step]+s.start.offset:starts[s.end.step]+s.end.offset], arena)
	}
}

// match goes on from step n, and returns where the shape ends in line, or a negative number, and
// the step that it came to. It leaves the plain steps to matchWide if wide is set.
func (sh *shape) match(line string, starts []int, n int, wide bool) (end, reached int) {
	for ; ; n++ {
		if wide {
			if n = matchWide(line, sh.steps, starts, n); n == len(sh.steps) {
				return len(line), n
			}
		}
		last := n == len(sh.steps)-1
		end := sh.steps[n].pass(line, starts[n], last)
		if last || end < 0 {
			return end, n
		}
		starts[n+1] = end
	}
}

// pass returns where a step that starts at line[i] ends, or a negative number.
func (s *step) pass(line string, i int, last bool) int {
	switch {
	case !strings.HasPrefix(line[i:], s.text):
		return -1
	case last:
		return i + len(s.text)
	}
	return skipScalar(line, i+len(s.text))
}
