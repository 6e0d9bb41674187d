package agg

import (
	"mrx/internal/base/memory"
)

// Spool holds the packs that a group has too many of for memory. It is written
// once, and then read any number of times.
type Spool interface {
	Add(pack string)
	// Close frees the memory that writing takes. Packs does so too.
	Close()
	// Packs also reports the errors of writing. A pack is valid until the next.
	Packs(yield func(pack string, err error) bool)
	Drop()
}

// bag is the values of one reducer and group: in memory as far as they fit, and
// the others in a spool.
type bag struct {
	held     []byte
	sample   sample
	spool    Spool
	newSpool func() Spool
}

func (b *bag) add(pack string) {
	b.sample.add(pack)
	if len(b.held)+len(pack) <= cap(b.held) {
		b.held = append(b.held, pack...)
		return
	}
	if b.spool == nil {
		b.spool = b.newSpool()
	}
	b.spool.Add(pack)
}

func (b *bag) reset() {
	if b.spool != nil {
		b.spool.Drop()
	}
	b.held, b.sample, b.spool = b.held[:0], sample{items: b.sample.items[:0]}, nil
}

// workspace is the memory in which a task's reducers work on a group's values, one reducer at a time.
type workspace struct {
	region   *memory.Region
	bag      bag
	selector selector
	census   census
}

// newWorkspace takes up to about four times the longest record.
func newWorkspace(longest int, newSpool func() Spool) (*workspace, error) {
	// What is larger than the cache is no quicker than the spools.
	room := min(longest, 8<<20)
	sampled := max(room>>10, 2*leastSample)
	region, err := memory.NewRegion(room/4 + sampled*itemSize + selectorSize(room/2) + room/2 + longest + tallyOverhead + 512)
	if err != nil {
		return nil, err
	}
	return &workspace{
		region:   region,
		bag:      bag{held: memory.Slice[byte](region, room/4)[:0], sample: sample{items: memory.Slice[item](region, sampled)[:0]}, newSpool: newSpool},
		selector: newSelector(region, room/2),
		census:   census{tally: newTally(region, room/2, longest), fanOut: min(max(3*room/spoolMemory, 3), 128), newSpool: newSpool},
	}, nil
}

func (w *workspace) release() {
	w.bag.reset()
	dropParts(w.census.parts)
	w.region.Free()
}
