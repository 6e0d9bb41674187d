package agg

import (
	"hash/maphash"

	"mrx/internal/base/word"
)

const (
	// spoolMemory is what a spool takes while it is written to a file.
	spoolMemory = 320 << 10
	// Up to fewValues are compared with each other, if they take at most fewBytes.
	fewValues, fewBytes = 8, 256
)

// census finds the different values of a group, and how often each occurs. If they
// are too many for its tally, it partitions them by hash and takes a part at a time.
type census struct {
	few   []byte // entries, while they are short
	tally *tally

	parts    []part
	seed     maphash.Seed
	fanOut   int
	newSpool func() Spool
}

type part struct {
	pack  []byte // not yet in the spool
	spool Spool
}

// counted takes the different values of a group, some at a time.
type counted interface {
	takeOne(value string, times uint64)
	takeAll(t *tally)
}

func (c *census) add(pack string) {
	if len(c.few)+len(pack) <= fewBytes {
		c.few = append(c.few, pack...)
	} else {
		c.count(pack)
	}
}

func (c *census) count(pack string) {
	if c.parts == nil {
		if pack = c.tally.add(pack); pack == "" {
			return
		}
		c.parts, c.seed = make([]part, c.fanOut), maphash.MakeSeed()
		for value, times := range c.tally.all {
			c.route(value, times)
		}
		c.tally.reset()
	}
	for pack != "" {
		value, times, rest := cutEntry(pack)
		c.route(value, times)
		pack = rest
	}
}

func (c *census) route(value string, times uint64) {
	p := &c.parts[maphash.String(c.seed, value)>>32*uint64(len(c.parts))>>32]
	p.pack = appendEntry(p.pack, value, times)
	if len(p.pack) < usualPack {
		return
	}
	if p.spool == nil {
		p.spool = c.newSpool()
	}
	p.spool.Add(word.String(p.pack))
	p.pack = emptied(p.pack)
}

// finish hands on each different value once, and forgets them.
func (c *census) finish(to counted) error {
	few := word.String(c.few)
	c.few = c.few[:0]
	if c.parts == nil && c.tally.added == 0 && countFew(few, to) {
		return nil
	}
	c.count(few)
	if c.parts == nil {
		to.takeAll(c.tally)
		c.tally.reset()
		return nil
	}
	parts := c.parts
	c.parts = nil
	defer dropParts(parts)
	for _, p := range parts {
		if p.spool != nil {
			p.spool.Close()
		}
	}
	for i := range parts {
		if err := c.finishPart(parts[i], to); err != nil {
			return err
		}
		dropParts(parts[i : i+1])
	}
	return nil
}

func (c *census) finishPart(p part, to counted) error {
	c.add(word.String(p.pack))
	if p.spool != nil {
		for pack, err := range p.spool.Packs {
			if err != nil {
				return err
			}
			c.count(pack)
		}
	}
	return c.finish(to)
}

func dropParts(parts []part) {
	for _, p := range parts {
		if p.spool != nil {
			p.spool.Drop()
		}
	}
	clear(parts)
}

// countFew is finish for a pack of few entries, and reports whether this was one.
func countFew(pack string, to counted) bool {
	var values [fewValues]string
	var times [fewValues]uint64
	n := 0
	for read := 0; pack != ""; read++ {
		if read == fewValues {
			return false
		}
		value, count, rest := cutEntry(pack)
		i := 0
		for i < n && values[i] != value {
			i++
		}
		values[i], times[i], n, pack = value, times[i]+count, max(n, i+1), rest
	}
	for i := range n {
		to.takeOne(values[i], times[i])
	}
	return true
}
