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

// A Picker takes the same paths from line after line, on one goroutine.
type Picker struct {
	scanner scanner
	root    node
	places  [][]*node // for each path, where it may be, the best reading first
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
	if err := p.scanner.scan(s, &p.root); err != nil {
		return err
	}
	for i, places := range p.places {
		text, tag := "", column.Absent
		if n := firstCurrent(places); n != nil {
			text, tag = decode(s[n.start:n.end], arena)
		}
		into[i].Text[row], into[i].Tags[row] = text, tag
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
