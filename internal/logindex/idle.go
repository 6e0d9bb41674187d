package logindex

import (
	"sync"
	"weak"
)

// A job reads an index in many short searches, and small logs share their blocks.
// So each search leaves its buffers, and the block that they hold, to the next.
var (
	idleScans  idle[scan]
	idleBlocks idle[cachedBlock]
)

// idle holds things until they are used again or collected. Unlike a sync.Pool, it keeps
// none alive, and never has more than were in use at once.
type idle[T any] struct {
	mu   sync.Mutex
	list []weak.Pointer[T]
}

// get returns the thing that was put last, or else a new one.
func (p *idle[T]) get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.list) > 0 {
		last := p.list[len(p.list)-1].Value()
		p.list = p.list[:len(p.list)-1]
		if last != nil {
			return last
		}
	}
	return new(T)
}

func (p *idle[T]) put(thing *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.list = append(p.list, weak.Make(thing))
}
