// Package jsonscan validates lines of JSON and picks values out of them in one
// pass, without building a tree.
//
// The grammar is RFC 8259's, except that bytes which are not UTF-8 pass through
// strings unchanged. Of duplicate keys the last counts.
package jsonscan

import (
	"fmt"

	"mrx/internal/column"
	"mrx/internal/hint"
	"mrx/internal/word"
)

// patience is by how many lines a shape's misses must outnumber its hits before
// another is learned, which costs as much as scanning a few lines.
const patience = 128

// A Picker takes the same paths from line after line, on one goroutine.
type Picker struct {
	scanner scanner
	root    node
	places  [][]*node // for each path, where it may be, the best reading first

	shape  shape
	misses int // lines that lacked the shape, lately
}

// NewPicker makes a Picker for paths such as a.b and tags[0]. A key that itself
// holds dots or brackets matches too, and wins where a line has both. If
// complete is set, a top-level key that starts no path makes a line bad.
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
	if !p.shape.match(s) {
		return p.pickUnforeseen(s, row, into, arena)
	}
	p.misses = max(p.misses-1, 0)
	for i, span := range p.shape.spans {
		v := into[i]
		v.Text[row], v.Tags[row] = decode(p.shape.value(s, span), arena)
	}
	return nil
}

func (p *Picker) pickUnforeseen(s string, row int, into []*column.Vector, arena *column.Arena) error {
	if err := p.scanner.scan(s, &p.root); err != nil {
		return err
	}
	for i, places := range p.places {
		value := ""
		if n := firstCurrent(places); n != nil {
			value = s[n.start:n.end]
		}
		into[i].Text[row], into[i].Tags[row] = decode(value, arena)
	}
	if p.misses++; len(s) <= longestLearned && (p.misses >= patience || len(p.shape.steps) == 0) {
		p.shape.learn(s, p.places)
		p.misses = 0
	}
	return nil
}

func firstCurrent(places []*node) *node {
	for _, n := range places {
		if n.current() {
			return n
		}
	}
	return nil
}
