package words

import "mrx/internal/base/memory"

const (
	pairSize = 2 * (8 + 2) // a key and a block, and the sort's second copy
	// leastPairs holds the words of all but a contrived block, and more than
	// mostPairs would only leave the processor's cache.
	leastPairs, mostPairs = 40 << 10, 512 << 10
	recentBits            = 13
)

// Collector gathers the keys of a series of blocks in a fixed amount of memory.
type Collector struct {
	region            *memory.Region
	keys, spareKeys   []Key
	blocks, spareNums []uint16
	// recent keeps most of a block's repeated keys out. The page writer drops the rest.
	recent *[1 << recentBits]Key
	found  []Key
}

// NewCollector returns a Collector that takes about room bytes, but 1 MB at least.
func NewCollector(room int) (*Collector, error) {
	n := min(max(room/pairSize, leastPairs), mostPairs) &^ 63
	region, err := memory.NewRegion(n * pairSize)
	if err != nil {
		return nil, err
	}
	return &Collector{
		region: region, recent: new([1 << recentBits]Key),
		keys: memory.Slice[Key](region, n)[:0], spareKeys: memory.Slice[Key](region, n),
		blocks: memory.Slice[uint16](region, n)[:0], spareNums: memory.Slice[uint16](region, n),
	}, nil
}

// Free ends the Collector.
func (c *Collector) Free() { c.region.Free() }

// Add lists the words of a block, whose text is in lower case. If they do not
// fit, it adds nothing and returns false.
func (c *Collector) Add(block uint16, text []byte) bool {
	clear(c.recent[:])
	keys, n := c.keys[:cap(c.keys)], len(c.keys)
	for s, more := NewScanner(text), true; more; {
		if c.found, more = s.Next(c.found[:0]); n+len(c.found) >= len(keys) {
			return false
		}
		for _, key := range c.found {
			slot := &c.recent[(key^key>>32)*0x9e3779b97f4a7c15>>(64-recentBits)]
			keys[n] = key
			if *slot != key {
				n++
			}
			*slot = key
		}
	}
	for c.keys = keys[:n]; len(c.blocks) < n; {
		c.blocks = append(c.blocks, block)
	}
	return true
}

// AddUnlisted notes a block whose words did not fit in an empty Collector.
func (c *Collector) AddUnlisted(block uint16) {
	c.keys, c.blocks = append(c.keys, Unlisted), append(c.blocks, block)
}

// Drain writes what was gathered, and empties the Collector.
func (c *Collector) Drain(w *PageWriter) error {
	c.sort()
	keys, blocks := c.keys, c.blocks
	c.keys, c.blocks = keys[:0], blocks[:0]
	for from, to := 0, 0; from < len(keys); from = to {
		for to < len(keys) && keys[to] == keys[from] {
			to++
		}
		if err := w.Add(keys[from], blocks[from:to]); err != nil {
			return err
		}
	}
	return w.Flush()
}

// sort is a stable radix sort, so each key's blocks stay in order.
func (c *Collector) sort() {
	var counts [8][256]uint32
	for _, key := range c.keys {
		for digit := range counts {
			counts[digit][byte(key>>(8*digit))]++
		}
	}
	for digit := range counts {
		places, sum := &counts[digit], uint32(0)
		for i, n := range places {
			places[i], sum = sum, sum+n
		}
		keys, blocks := c.spareKeys[:len(c.keys)], c.spareNums[:len(c.keys)]
		for i, key := range c.keys {
			place := &places[byte(key>>(8*digit&63))]
			keys[*place], blocks[*place] = key, c.blocks[i]
			*place++
		}
		c.keys, c.spareKeys, c.blocks, c.spareNums = keys, c.keys, blocks, c.blocks
	}
}
