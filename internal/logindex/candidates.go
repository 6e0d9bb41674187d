package logindex

import (
	"math/bits"
	"slices"

	"mrx/internal/logindex/query"
	"mrx/internal/logindex/words"
)

// blockSet has a bit for each block of a segment.
type blockSet []uint64

func noBlocks(count int) blockSet { return make(blockSet, (count+63)/64) }

func allBlocks(count int) blockSet {
	set := noBlocks(count)
	for i := range set {
		set[i] = 1<<min(64, count-64*i) - 1
	}
	return set
}

func (s blockSet) empty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

func (s blockSet) keep(other blockSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s blockSet) add(other blockSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s blockSet) each(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (p *pager) blocksWith(keys words.Range) (blockSet, error) {
	set := noBlocks(p.blocks)
	return set, p.eachWord(keys, func(_ words.Key, blocks []uint16) error {
		for _, block := range blocks {
			set[block/64] |= 1 << (block % 64)
		}
		return nil
	})
}

// candidates returns the blocks that may hold a line which matches q.
func (p *pager) candidates(q query.Query) (blockSet, error) {
	result := allBlocks(p.blocks)
	for _, clause := range q {
		either := noBlocks(p.blocks)
		for _, term := range clause {
			set, err := p.narrow(slices.Clone(result), term)
			if err != nil {
				return nil, err
			}
			either.add(set)
		}
		result = either
	}
	unlisted, err := p.blocksWith(words.Range{First: words.Unlisted, Last: words.Unlisted})
	result.add(unlisted)
	return result, err
}

// narrow removes from set the blocks in which no line can match term.
func (p *pager) narrow(set blockSet, term query.Term) (blockSet, error) {
	if term.Not {
		return set, nil
	}
	// An address comes after its parts, and rules out more than they do.
	for _, keys := range slices.Backward(words.Needed(term.Text, term.Prefix)) {
		if set.empty() {
			break
		}
		with, err := p.blocksWith(keys)
		if err != nil {
			return nil, err
		}
		set.keep(with)
	}
	return set, nil
}
