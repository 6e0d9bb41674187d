package agg

import (
	"encoding/binary"

	"mrx/internal/base/memory"
	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

const (
	// CollectorSize is the number of region bytes that a group takes in a Collector.
	CollectorSize = 16
	// CollectorOverhead is what a Collector takes besides, and besides its room.
	CollectorOverhead = 256

	// A chunk starts with where the group's chunk before it starts and ends.
	linkSize   = 8
	firstChunk = 48
	// shortValue is the length up to which a value is copied as two words.
	shortValue = 16
	// cachedGroups is the number whose latest chunks stay in the cache.
	cachedGroups = 2000
)

// Collector gathers the values of each group in the map, so that they travel as
// a few records of the group and not as one each.
type Collector struct {
	chains []chain
	active []uint32 // the groups that have values
	data   []byte
	tails  []uint32 // where the values of a batch go
}

// chain is the latest of a group's chunks of entries. Its zero value has none.
type chain struct{ start, at, end uint32 }

// NewCollector takes capacity*CollectorSize+room+CollectorOverhead bytes from r.
func NewCollector(r *memory.Region, capacity, room int) *Collector {
	return &Collector{chains: memory.Slice[chain](r, capacity), active: memory.Slice[uint32](r, capacity)[:0], data: memory.Slice[byte](r, room)[:0]}
}

// Add gives each value to its group, until one does not fit. It returns how many it took.
func (c *Collector) Add(groups []uint32, values []string) int {
	if len(c.active) > cachedGroups {
		c.tails = column.Resize(c.tails, len(groups))
		for i, group := range groups {
			c.tails[i] = c.chains[group].at
		}
		processor.PrefetchAt(c.data[:cap(c.data)], c.tails)
	}
	for i := 0; ; i++ {
		if i += c.addPlain(groups[i:], values[i:]); i == len(groups) {
			return i
		}
		ch, need := &c.chains[groups[i]], binary.MaxVarintLen32+len(values[i])
		if int(ch.end-ch.at) < max(need, 1+shortValue) && !c.extend(groups[i], need) {
			return i
		}
		ch.at = uint32(len(appendEntry(c.data[:ch.at], values[i], 1)))
	}
}

// addPlain adds values until one needs a longer head or a new chunk.
func (c *Collector) addPlain(groups []uint32, values []string) int {
	chains, data, values := c.chains, c.data, values[:len(groups)]
	for i, group := range groups {
		ch, value := &chains[group], values[i]
		if len(value) > longestPlain || int(ch.end-ch.at) <= max(len(value), shortValue) {
			return i
		}
		entry := (*[1 + shortValue]byte)(data[ch.at:])
		entry[0] = byte(2 * len(value))
		if len(value) <= shortValue {
			word.Copy16((*[shortValue]byte)(entry[1:]), value)
		} else {
			copy(data[ch.at+1:], value)
		}
		ch.at += 1 + uint32(len(value))
	}
	return len(groups)
}

// extend gives a group a chunk with room for need bytes, if there is one.
func (c *Collector) extend(group uint32, need int) bool {
	ch, start := &c.chains[group], len(c.data)
	size := max(firstChunk, min(2*int(ch.end-ch.start), usualPack), linkSize+need)
	if start+size > cap(c.data) {
		return false
	}
	if ch.end == 0 {
		c.active = append(c.active, group)
	}
	c.data = c.data[:start+size]
	binary.LittleEndian.PutUint64(c.data[start:], uint64(ch.start)|uint64(ch.at)<<32)
	*ch = chain{uint32(start), uint32(start + linkSize), uint32(start + size)}
	return true
}

// Groups lists those that have values.
func (c *Collector) Groups() []uint32 { return c.active }

// previous returns the entries of a chunk, and the chunk before it.
func (c *Collector) previous(ch chain) (pack string, before chain) {
	link := binary.LittleEndian.Uint64(c.data[ch.start:])
	return word.String(c.data[ch.start+linkSize : ch.at]), chain{start: uint32(link), at: uint32(link >> 32)}
}

// Reset forgets all values.
func (c *Collector) Reset() {
	for _, group := range c.active {
		c.chains[group] = chain{}
	}
	c.active, c.data = c.active[:0], c.data[:0]
}

const (
	// After trialEntries have been counted and fewer than half were repeats,
	// backOffBytes of entries go uncounted.
	trialEntries = 1 << 13
	backOffBytes = 4 << 20
)

// Packer makes records of a reducer's values, as its Streamer wants them: the
// key that follows the section, and the value. Where equal values are frequent
// enough, it sends them once with their count.
type Packer struct {
	tally *tally
	// asKeys says that the reducer needs its values sorted, and not their counts.
	asKeys bool
	pack   []byte
	emit   func(key, value string)

	counted, kept int // entries, in this trial
	backOff       int

	heads []string
	arena column.Arena
}

// PackerOverhead is what a Packer takes beyond its room.
const PackerOverhead = tallyOverhead

// NewPacker takes room+PackerOverhead bytes from r.
func (c Call) NewPacker(r *memory.Region, room int) *Packer {
	return &Packer{tally: newTally(r, room/2, room/2), asKeys: c.Def.kind == kindSet}
}

// Singles returns a record for each value. The value of that record is a head and then a tail; either may be nil.
func (p *Packer) Singles(values []string) (keys, heads, tails []string) {
	if p.asKeys {
		return values, nil, nil
	}
	p.arena.Reset()
	p.heads = column.Resize(p.heads, len(values))
	for i, value := range values {
		p.heads[i] = p.arena.Keep(binary.AppendUvarint(p.arena.Tail(binary.MaxVarintLen32), uint64(2*len(value))))
	}
	return nil, p.heads, values
}

// Group hands emit the records of a group's values. They are valid only during the call.
func (p *Packer) Group(c *Collector, group uint32, emit func(key, value string)) {
	p.emit = emit
	ch := c.chains[group]
	few := ch.end-ch.start == firstChunk
	for ch.at != 0 {
		var pack string
		pack, ch = c.previous(ch)
		if !few && p.backOff <= 0 {
			pack = p.count(pack)
		}
		p.pass(pack)
	}
	p.drain()
	p.endPack()
}

// count returns the entries that are too long to be counted.
func (p *Packer) count(pack string) (left string) {
	if left = p.tally.add(pack); left != "" {
		p.drain()
		left = p.tally.add(left)
	}
	return left
}

func (p *Packer) pass(pack string) {
	if p.asKeys {
		for pack != "" {
			var value string
			value, _, pack = cutEntry(pack)
			p.emit(value, "")
		}
		return
	}
	p.backOff -= len(pack)
	if len(p.pack)+len(pack) > usualPack {
		p.endPack()
	}
	if len(pack) > usualPack/2 {
		p.emit("", pack)
	} else {
		p.pack = append(p.pack, pack...)
	}
}

// drain sends on what has been counted.
func (p *Packer) drain() {
	if p.tally.added == 0 {
		return
	}
	for value, times := range p.tally.all {
		if p.asKeys {
			p.emit(value, "")
			continue
		}
		if len(p.pack)+len(value) > usualPack {
			p.endPack()
		}
		p.pack = appendEntry(p.pack, value, times)
	}
	p.counted, p.kept = p.counted+p.tally.added, p.kept+p.tally.size()
	if p.counted >= trialEntries {
		// To sort a value costs so much more than to count it that any repeats pay.
		if 2*p.kept > p.counted && !p.asKeys {
			p.backOff = max(backOffBytes, 64*p.counted)
		}
		p.counted, p.kept = 0, 0
	}
	p.tally.reset()
}

func (p *Packer) endPack() {
	if len(p.pack) > 0 {
		p.emit("", word.String(p.pack))
	}
	p.pack = emptied(p.pack)
}
