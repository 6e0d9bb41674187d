package logindex

import (
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/logindex/bitset"
	"mrx/internal/logindex/query"
	"mrx/internal/logindex/words"
)

// candidates returns the blocks of a segment that may hold a line which matches q.
func (p *pager) candidates(q *query.Query) (result bitset.Set, err error) {
	result.Fill(p.blocks)
	if p.keyBits == 0 || q.All() {
		return result, nil
	}
	for _, clause := range slices.Concat(q.Clauses, q.Implied) {
		if len(clause) == 1 && !clause[0].Not {
			if err := p.narrow(result, clause[0].List); err != nil {
				return nil, err
			}
		}
	}
	return result, p.addBlocksWith(result, words.Unlisted)
}

// narrow removes from set the blocks that have none of the terms.
func (p *pager) narrow(set bitset.Set, terms []query.Term) error {
	if p.keys == nil {
		p.keys = new(words.Collector)
	}
	without := slices.Clone(set)
	var possible, with bitset.Set
	for t := 0; t < len(terms) && !without.Empty(); t++ {
		possible = append(possible[:0], without...)
		p.keys.AddText(word.Bytes(terms[t].Closed()))
		// An address comes after its parts, and rules out more than they do.
		for _, key := range slices.Backward(p.keys.Take()) {
			if key == words.Unlisted || possible.Empty() {
				break
			}
			with.Reset(p.blocks)
			if err := p.addBlocksWith(with, key); err != nil {
				return err
			}
			possible.And(with)
		}
		without.AndNot(possible)
	}
	set.AndNot(without)
	return nil
}
