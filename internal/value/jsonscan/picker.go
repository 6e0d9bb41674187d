// Package jsonscan validates JSON records and picks values out of them in one
// pass, without building a tree. Work on a value as a whole is left to fastjson.
//
// The grammar is RFC 8259's, except that bytes which are not UTF-8 pass through
// strings unchanged. Of duplicate keys the last counts.
package jsonscan

import (
	"fmt"
	"slices"

	"mrx/internal/base/hint"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

const (
	// learnInterval is how many lines are scanned for each shape that is learned,
	// which costs as much as scanning a few.
	learnInterval = 256
	// mostShapes is how many shapes can be tried in less time than a scan takes.
	mostShapes = 6
	// mostTries is how many lines in a row may have no known shape, before none is tried until the next is learned.
	mostTries = 16
)

// A Picker takes the same paths from line after line, on one goroutine.
type Picker struct {
	scanner scanner
	root    node
	places  [][]*node // for each path, where it may be, the best reading first

	shapes []*shape // those in use lately, the most used first
	starts []int    // where each step began in the latest line; it has room for those of any shape
	misses int      // lines that had none of them
	tries  int      // those among them since a line last matched, or a shape was learned
	// walker takes those lines, once there have been enough to pay for it. It may stay nil.
	walker *walker
	group  group
}

// NewPicker makes a Picker for paths such as a.b and tags[0]. A key that itself
// holds dots or brackets matches too, and wins where a line has both. If
// complete is set, a line is bad unless it is an object whose keys are all paths.
func NewPicker(paths []string, complete bool) (*Picker, error) {
	p := &Picker{places: make([][]*node, len(paths))}
	for i, path := range paths {
		if countCuts(path) > MaxDepth {
			return nil, fmt.Errorf("the path %s is more than %d deep", hint.Value(path), MaxDepth)
		}
		p.places[i] = p.root.addPath(path)
	}
	if complete {
		p.scanner.closed = &p.root
	}
	return p, nil
}

// Pick validates line and sets Text[row] and Tags[row] in the vector of each
// path. The texts are views of line or of arena. A bad line sets nothing.
func (p *Picker) Pick(line []byte, row int, into []*column.Vector, arena *column.Arena) error {
	s := word.String(line)
	if p.tries < mostTries {
		if sh, end := p.matchFront(s, hasWide && canOverread(s)); end == len(s) {
			sh.pick(s, p.starts, row, into, arena)
			p.tries = 0
			return nil
		}
	}
	p.tries++
	return p.pickUnshaped(s, row, into, arena)
}

// matchFront returns a known shape that s starts with and its end, or a negative number.
// Records often differ only late, so the steps that shapes share are matched once.
func (p *Picker) matchFront(s string, wide bool) (_ *shape, end int) {
	reached := 0
	for _, sh := range p.shapes {
		if sh.shared > reached {
			continue
		}
		if end, reached = sh.match(s, p.starts, sh.shared, wide); end >= 0 {
			return sh, end
		}
	}
	return nil, -1
}

// pickUnshaped is Pick without a try of the known shapes.
func (p *Picker) pickUnshaped(s string, row int, into []*column.Vector, arena *column.Arena) error {
	if p.walker != nil && p.misses%learnInterval != 0 && p.walker.walk(s) {
		for i, v := range into[:len(p.places)] {
			v.Text[row], v.Tags[row] = Decode(p.walker.value(s, i), arena)
		}
		p.misses++
		return nil
	}
	if err := p.scanner.scan(s, &p.root); err != nil {
		return err
	}
	p.pickScanned(s, row, into, arena)
	return nil
}

// pickFirst is Pick for the value at s[0], whose end it returns. For a bad value
// that is ^position of the fault, and the error is nil if the syntax is to blame.
func (p *Picker) pickFirst(s string, row int, into []*column.Vector, arena *column.Arena) (int, error) {
	if len(s) > overread && isNested(s) {
		if sh, end := p.matchFront(s[:len(s)-overread], hasWide); end > 0 {
			sh.pick(s, p.starts, row, into, arena)
			return end, nil
		}
	}
	end, err := p.scanner.scanFirst(s, &p.root)
	if end >= 0 {
		p.pickScanned(s[:end], row, into, arena)
	}
	return end, err
}

// pickScanned takes the values from a line that has none of the known shapes.
func (p *Picker) pickScanned(s string, row int, into []*column.Vector, arena *column.Arena) {
	for i, places := range p.places {
		value := ""
		if n := firstCurrent(places); n != nil {
			value = s[n.start:n.end]
		}
		into[i].Text[row], into[i].Tags[row] = Decode(value, arena)
	}
	if p.misses%learnInterval == 0 && len(s) <= longestLearned {
		p.learn(s)
	}
	if p.misses == learnInterval && p.scanner.closed == nil && simd.MarksJSON() {
		p.walker = newWalker(&p.root, p.places)
	}
	p.misses++
}

// learn adds the shape of the line just scanned, in place of those that have
// not been used since the last time.
func (p *Picker) learn(line string) {
	slices.SortFunc(p.shapes, func(a, b *shape) int { return b.hits - a.hits })
	kept := 0
	for ; kept < min(len(p.shapes), mostShapes-1) && p.shapes[kept].hits > 0; kept++ {
		p.shapes[kept].hits = 0
	}
	if kept == len(p.shapes) {
		p.shapes = append(p.shapes, new(shape))
	}
	p.shapes, p.tries = p.shapes[:kept+1], 0
	p.starts = p.shapes[kept].learn(line, p.places, p.starts)
	p.starts = p.starts[:cap(p.starts)]
	before := new(shape)
	for _, sh := range p.shapes {
		sh.follow(before)
		before = sh
	}
}

func firstCurrent(places []*node) *node {
	for _, n := range places {
		if n.current() {
			return n
		}
	}
	return nil
}
