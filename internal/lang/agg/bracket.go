package agg

import "math"

const (
	// A bag's sample has the first sampledEntries of a pack, at first of one in about every firstSpacing bytes.
	sampledEntries = 4
	firstSpacing   = 1 << 10
	// leastSample is the size of a sample from which a bracket saves more than it costs.
	leastSample = 48
	// margin is in standard deviations of a rank in the sample. About one guess in a hundred misses.
	margin = 2.6
)

// sample is keys from all parts of a bag.
type sample struct {
	items    []item
	halvings int
	skip     int // bytes, until the next pack that is sampled
}

func (s *sample) add(pack string) {
	s.skip -= len(pack)
	if s.skip > 0 {
		return
	}
	for n := 0; n < sampledEntries && pack != ""; n++ {
		if len(s.items) == cap(s.items) {
			s.halve()
		}
		key, times, rest := cutEntry(pack)
		s.items, pack = append(s.items, item{firstWord(key), times}), rest
	}
	s.skip = firstSpacing << s.halvings
}

// halve drops every other key, and takes later ones half as often.
func (s *sample) halve() {
	half := s.items[:len(s.items)/2]
	for i := range half {
		half[i] = s.items[2*i]
	}
	s.items, s.halvings = half, s.halvings+1
}

// bracket guesses between which words the wanted rank lies, after Floyd and Rivest, so that
// a survey need store few. It makes no guess if entries often stand for several rows.
func (s *sample) bracket(rankIn func(count uint64) uint64, room []item) (low, high uint64) {
	low, high = 0, math.MaxUint64
	var rows uint64
	for _, it := range s.items {
		rows += it.times
	}
	if len(s.items) < leastSample || rows > uint64(len(s.items))*17/16 {
		return low, high
	}
	n, rank := float64(rows), float64(rankIn(rows))
	if rank >= n {
		return low, high
	}
	reach := margin*math.Sqrt(rank*(1-rank/n)) + 2
	if rank > reach {
		low, _, _ = selectWord(append(room[:0], s.items...), uint64(rank-reach))
	}
	if rank+reach < n {
		high, _, _ = selectWord(append(room[:0], s.items...), uint64(rank+reach))
	}
	return low, high
}
