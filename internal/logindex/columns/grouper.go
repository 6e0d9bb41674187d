package columns

import (
	"encoding/binary"
	"slices"

	"mrx/internal/base/word"
)

const (
	// MaxGroupedLine is the longest line that is not always loose.
	MaxGroupedLine = 16 << 10
	// These bound the work on a block whose lines are all unlike.
	maxCandidates, maxSampleWords = 2048, 48 << 10
	// A group of fewer than leastRows lines is not worth its template.
	leastRows = 12
)

// candidate is the lines that have one skeleton: their text with each word replaced by a 0.
type candidate struct {
	// Its first line is the sample, which lies from start to end of the block.
	start, end int
	words      []sampleWord
	rows       int
	number     int // of its group from 1, or 0 if its lines are loose
}

type sampleWord struct {
	front         uint64 // its first eight bytes
	start, length uint32
	varies        bool
}

// grouper sorts the lines of a block into candidates for groups.
type grouper struct {
	bySkeleton map[string]uint16
	candidates []candidate
	samples    []sampleWord
	skeleton   []byte
	// For each line, starts has its offset and owners its candidate from 1, or 0.
	starts []uint32
	owners []uint16
	words  int
}

func (g *grouper) reset() {
	clear(g.bySkeleton)
	g.candidates, g.samples, g.starts, g.owners, g.words = g.candidates[:0], g.samples[:0], g.starts[:0], g.owners[:0], 0
}

// Full reports whether the block must end before it takes another line.
func (g *grouper) Full() bool {
	return len(g.starts) == MaxLines || g.words > maxWords-MaxGroupedLine/2
}

// Add takes the next line of the block, which is its text from start on. The
// edges are those of the line's words, or nil for a line that is to be loose.
func (g *grouper) Add(text []byte, start int, edges []uint32) {
	owner := uint16(0)
	if len(edges) > 0 {
		owner = g.ownerOf(text, start, edges)
	}
	g.starts, g.owners = append(g.starts, uint32(start)), append(g.owners, owner)
	if owner == 0 {
		return
	}
	c := &g.candidates[owner-1]
	c.rows++
	g.words += len(c.words)
	all := word.String(text)
	for i := range c.words {
		w := &c.words[i]
		if w.varies {
			continue
		}
		own := all[start+int(edges[2*i]) : start+int(edges[2*i+1])]
		if len(own) != int(w.length) || word.Load(own) != w.front || len(own) > 8 && own != all[w.start:w.start+w.length] {
			w.varies = true
		}
	}
}

func (g *grouper) ownerOf(text []byte, start int, edges []uint32) uint16 {
	line := word.String(text[start:])
	g.skeleton = slices.Grow(g.skeleton[:0], len(line)+8)
	skeleton, size, from := g.skeleton[:cap(g.skeleton)], 0, 0
	for i := 1; i < len(edges); i += 2 {
		if gap := int(edges[i-1]) - from; gap <= 8 {
			binary.LittleEndian.PutUint64(skeleton[size:], word.Load(line[from:]))
			size += gap
		} else {
			size += copy(skeleton[size:], line[from:from+gap])
		}
		skeleton[size] = '0'
		size, from = size+1, int(edges[i])
	}
	size += copy(skeleton[size:], line[from:])
	if owner, ok := g.bySkeleton[string(skeleton[:size])]; ok {
		return owner
	}
	if len(g.candidates) == maxCandidates || len(g.samples)+len(edges)/2 > maxSampleWords {
		return 0
	}
	first := len(g.samples)
	for i := 1; i < len(edges); i += 2 {
		own := line[edges[i-1]:edges[i]]
		g.samples = append(g.samples, sampleWord{front: word.Load(own), start: uint32(start) + edges[i-1], length: uint32(len(own))})
	}
	g.candidates = append(g.candidates, candidate{start: start, end: len(text), words: g.samples[first:]})
	if g.bySkeleton == nil {
		g.bySkeleton = map[string]uint16{}
	}
	g.bySkeleton[string(skeleton[:size])] = uint16(len(g.candidates))
	return uint16(len(g.candidates))
}

// choose numbers the candidates that become groups, and returns them.
func (g *grouper) choose() (groups []*candidate) {
	for i := range g.candidates {
		if c := &g.candidates[i]; c.rows >= leastRows {
			groups = append(groups, c)
		}
	}
	slices.SortStableFunc(groups, func(a, b *candidate) int { return b.rows - a.rows })
	groups = groups[:min(len(groups), maxGroups)]
	for i, c := range groups {
		c.number = i + 1
	}
	return groups
}
