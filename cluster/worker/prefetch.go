package worker

import (
	"context"
	"sync"

	"mrx/spill"
)

// copyOverhead is the memory that it takes to keep track of a copy.
const copyOverhead = 512

// Prefetch copies as many of the inputs as it can keep track of.
func (l *Local) Prefetch(ctx context.Context, inputs []Input) error {
	o := newOrder(ctx)
	o.early = true
	return l.fetch(o, l.worthCopying(inputs), nil, l.budget.Runs)
}

// worthCopying returns those inputs that may be fetched before a task needs them.
func (l *Local) worthCopying(inputs []Input) (wanted []Input) {
	room := int(l.budget.Index/copyOverhead) - l.prefetched.count()
	for _, in := range inputs {
		// A long record would need memory that the running tasks count on.
		if in.Worker != l.Index && in.Worker != Coordinator && len(wanted) < room && in.Run.LongestBlock <= spill.OutputBlock && !l.prefetched.has(in) {
			wanted = append(wanted, in)
		}
	}
	return wanted
}

// origin is what a copy was made from. A run that is made again has another
// identity, so no copy is ever out of date.
type origin struct {
	worker int
	run    spill.RunID
	keys   spill.Range
}

func originOf(in Input) origin { return origin{in.Worker, in.Run.ID, in.Range} }

// copies waits for the tasks that will read them. Each is given out once, so an
// attempt that finds one damaged leaves the next to fetch it anew.
type copies struct {
	mu   sync.Mutex
	kept map[origin]Copy
}

func (c *copies) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.kept)
}

func (c *copies) has(in Input) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, found := c.kept[originOf(in)]
	return found
}

// put returns false if there is such a copy already.
func (c *copies) put(in Input, copied Copy) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, found := c.kept[originOf(in)]
	if !found {
		c.kept[originOf(in)] = copied
	}
	return !found
}

func (c *copies) take(in Input) (Copy, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	copied, found := c.kept[originOf(in)]
	delete(c.kept, originOf(in))
	return copied, found
}
