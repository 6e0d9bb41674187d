package words

import (
	"bytes"
	"math/bits"

	"mrx/internal/base/word"
)

// Key is the hash under which a word is listed, whatever its letter case. Four
// numbers joined by dots have a key too, as the parts of an IP address are too
// common to rule out a block.
type Key uint32

// Unlisted leads to the blocks that have too many words to list. No word has it.
const Unlisted Key = 0

// MaxKeys is the most keys that a block lists.
const MaxKeys = 320 << 10

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x, 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xd6e8feb86659fd93
}

// KeyOf returns the key of a word or an address.
func KeyOf(text string) Key {
	const lower = 0x20 * ones
	var hash uint64
	for ; len(text) > 8; text = text[8:] {
		hash = mix(hash ^ (word.Load(text) | lower))
	}
	return Key(mix(hash^(word.Load(text)|lower))>>32) | 1
}

// Collector gathers the keys of one block.
type Collector struct {
	keys []Key
	// recent keeps most repeats out. The ListWriter drops the rest.
	recent   [1 << 14]Key
	edges    []uint32
	overflow bool
}

// AddLine takes a text whose Edges are known.
func (c *Collector) AddLine(line []byte, edges []uint32) {
	text := word.String(line)
	dotted := 0 // the words in a row that start with a digit and are followed by a dot
	for i := 1; i < len(edges); i += 2 {
		start, end := int(edges[i-1]), int(edges[i])
		c.add(KeyOf(text[start:end]))
		if dotted > 0 && int(edges[i-2])+1 != start {
			dotted = 0
		}
		if dotted >= 3 && isAddress(text[edges[i-7]:end]) {
			c.add(KeyOf(text[edges[i-7]:end]))
		}
		dotted++
		if end == len(text) || text[end] != '.' || text[start] > '9' {
			dotted = 0
		}
	}
	if len(c.keys) > MaxKeys {
		c.keys, c.overflow = c.keys[:0], true
	}
}

func (c *Collector) add(key Key) {
	if slot := &c.recent[key>>18]; *slot != key {
		*slot = key
		c.keys = append(c.keys, key)
	}
}

func isAddress(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 && text[i] != '.' {
			return false
		}
	}
	return true
}

// AddText takes a text of any length, in pieces that cut no word or address.
func (c *Collector) AddText(text []byte) {
	const piece = 16 << 10
	for len(text) > 0 && !c.overflow {
		end := min(piece, len(text))
		for end < len(text) && (isPart[text[end]] || text[end] == '.') {
			end++
		}
		if end > 2*piece && bytes.Count(text[:end], []byte{'.'}) > piece {
			c.overflow = true
			return
		}
		c.edges = Edges(c.edges[:0], text[:end])
		c.AddLine(text[:end], c.edges)
		text = text[end:]
	}
}

// Take returns the keys, which are valid until the next Add, and empties the Collector.
func (c *Collector) Take() []Key {
	keys := c.keys
	if c.overflow {
		keys = append(keys[:0], Unlisted)
	}
	c.keys, c.overflow = keys[:0], false
	if len(keys) > len(c.recent)/16 || len(keys) == 1 {
		clear(c.recent[:])
		return keys
	}
	for _, key := range keys {
		c.recent[key>>18] = 0
	}
	return keys
}
