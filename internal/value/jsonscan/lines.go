package jsonscan

import (
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

const (
	// These bound a group of lines, so that it stays in the first cache.
	mostInGroup = 128
	groupBytes  = 16 << 10
	// After a group in which few lines had the usual shape, backOffGroups are not matched.
	backOffGroups = 32
	// Of the lines that a group leaves, one in sampled is tried against all shapes, which shows those that are in use.
	sampled = 16
)

// A group is lines that are matched together, one step in all of them and then
// the next. Within a line each step has to wait for the one before, but the
// processor can overlap different lines.
type group struct {
	lines []string
	rows  []int32 // the lines that match so far, in any order
	// starts has for each step where it begins in each line.
	starts  []int32
	picked  [mostInGroup]bool
	backOff int // groups left until the next is matched
}

// PickLines is Pick for each line, whose row is its index. It tells refuse of the bad ones, in order.
func (p *Picker) PickLines(lines []string, into []*column.Vector, arena *column.Arena, refuse func(row int, err error)) {
	g := &p.group
	for first := 0; first < len(lines); first += len(g.lines) {
		n := mostInGroup
		if len(p.shapes) > 0 {
			n = min(n, groupBytes/len(p.shapes[0].model))
		}
		g.lines = lines[first:min(first+n, len(lines))]
		left := len(g.lines) - p.pickGroup(first, into, arena)
		for row := 0; left > 0; row++ {
			if g.picked[row] {
				continue
			}
			left--
			var err error
			if line := g.lines[row]; !hasWide || p.walker == nil || row%sampled == 0 || !canOverread(line) {
				err = p.Pick(word.Bytes(line), first+row, into, arena)
			} else {
				err = p.pickUnshaped(line, first+row, into, arena)
			}
			if err != nil {
				refuse(first+row, err)
			}
		}
	}
}

// pickGroup takes the group's lines that have a frequent shape, and returns how many.
func (p *Picker) pickGroup(first int, into []*column.Vector, arena *column.Arena) (picked int) {
	g := &p.group
	clear(g.picked[:])
	if g.backOff > 0 || !hasWide || len(p.shapes) == 0 {
		g.backOff = max(0, g.backOff-1)
		return 0
	}
	for _, sh := range p.shapes {
		g.match(sh)
		g.pick(sh, first, into, arena)
		// A line that drops out has cost as much as one that matches.
		if picked += len(g.rows); picked == len(g.lines) || 2*len(g.rows) < len(g.lines)-picked {
			break
		}
	}
	if 3*picked < len(g.lines) && p.walker != nil {
		g.backOff = backOffGroups
	}
	return picked
}

func (g *group) startsOf(step int) []int32 { return g.starts[step*len(g.lines):][:len(g.lines)] }

// match sets rows to lines that have the shape and are not yet picked. It may miss some.
func (g *group) match(sh *shape) {
	g.starts = column.Resize(g.starts, (len(sh.steps)+1)*len(g.lines))
	clear(g.startsOf(0))
	rows := column.Resize(g.rows, len(g.lines))[:0]
	for row, line := range g.lines {
		if !g.picked[row] && canOverread(line) && len(line) <= groupBytes {
			rows = append(rows, int32(row))
		}
	}
	for n := 0; n < len(sh.steps) && len(rows) > 0; n++ {
		s, last, from, to := &sh.steps[n], n == len(sh.steps)-1, g.startsOf(n), g.startsOf(n+1)
		for i := 0; ; {
			if i += passWide(s, last, g.lines, rows[i:], from, to); i == len(rows) {
				break
			}
			row := rows[i]
			end := s.pass(g.lines[row], int(from[row]), last)
			if end < 0 || last && end < len(g.lines[row]) {
				rows[i], rows = rows[len(rows)-1], rows[:len(rows)-1]
				continue
			}
			to[row] = int32(end)
			i++
		}
	}
	g.rows = rows
}

// pick sets the rows of the lines that matched, of which the group's first has the row first.
func (g *group) pick(sh *shape, first int, into []*column.Vector, arena *column.Arena) {
	sh.hits += len(g.rows)
	for _, row := range g.rows {
		g.picked[row] = true
	}
	for i, span := range sh.spans {
		starts, ends := g.startsOf(span.start.step), g.startsOf(span.end.step)
		texts, tags := into[i].Text[first:][:len(starts)], into[i].Tags[first:][:len(starts)]
		for _, row := range g.rows {
			texts[row], tags[row] = Decode(g.lines[row][int(starts[row])+span.start.offset:int(ends[row])+span.end.offset], arena)
		}
	}
}
