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
	// starts[i] is where steps[i] began in the latest line that matched.
	starts []int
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
func (sh *shape) learn(line string, places [][]*node) {
	sh.model = append(sh.model[:0], line...)
	line = word.String(sh.model)
	sh.steps, sh.spans, sh.starts = sh.steps[:0], sh.spans[:0], append(sh.starts[:0], 0)
	sh.hits = 0
	start := 0
	for i := 0; i < len(line); {
		if strings.IndexByte("{}[]:, \t\r\n", line[i]) >= 0 {
			i++
			continue
		}
		end := skipScalar(line, i)
		if isKey := at(line, skipSpace(line, end)) == ':'; !isKey {
			sh.steps, sh.starts, start = append(sh.steps, newStep(line[start:i])), append(sh.starts, end), end
		}
		i = end
	}
	sh.steps = append(sh.steps, newStep(line[start:]))
	for _, candidates := range places {
		var s span
		if n := firstCurrent(candidates); n != nil {
			s = span{sh.placeOf(n.start), sh.placeOf(n.end)}
		}
		sh.spans = append(sh.spans, s)
	}
}

func newStep(text string) step {
	s := step{text: text}
	s.mask = 1<<copy(s.head[:], text) - 1
	return s
}

func (sh *shape) placeOf(position int) place {
	i, exact := slices.BinarySearch(sh.starts, position)
	if !exact {
		i--
	}
	return place{i, position - sh.starts[i]}
}

// value is the source of a span in the line that matched.
func (sh *shape) value(line string, s span) string {
	return line[sh.starts[s.start.step]+s.start.offset : sh.starts[s.end.step]+s.end.offset]
}

// pick sets a row from the line that matched.
func (sh *shape) pick(line string, row int, into []*column.Vector, arena *column.Arena) {
	sh.hits++
	for i, span := range sh.spans {
		v := into[i]
		v.Text[row], v.Tags[row] = Decode(sh.value(line, span), arena)
	}
}

// match reports whether line has the shape.
func (sh *shape) match(line string) bool {
	return sh.matchSteps(line, hasWide && canOverread(line)) == len(line)
}

// matchFront returns the length of the array or object with the shape that s
// starts with, or a negative number. It does not look at the last overread bytes.
func (sh *shape) matchFront(s string) int {
	return sh.matchSteps(s[:len(s)-overread], hasWide)
}

// matchSteps returns where the shape ends in line, or a negative number. It leaves the plain
// steps to matchWide if wide is set.
func (sh *shape) matchSteps(line string, wide bool) int {
	for n := 0; ; n++ {
		if wide {
			if n = matchWide(line, sh.steps, sh.starts, n); n == len(sh.steps) {
				return len(line)
			}
		}
		last := n == len(sh.steps)-1
		end := sh.steps[n].pass(line, sh.starts[n], last)
		if last || end < 0 {
			return end
		}
		sh.starts[n+1] = end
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
