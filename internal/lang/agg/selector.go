package agg

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
	"mrx/internal/value/sortkey"
)

// selector finds the number of a given rank among sort keys, without sorting
// them. It settles eight bytes of the key at a time, by radix selection: it counts
// the keys in each of many ranges, and goes on with the range that holds the rank.
type selector struct {
	items  []item
	counts []uint64 // for ranges of keys that are too many for items
	rank   uint64   // that was last asked for

	// The keys still in question start with prefix, and their next word is from low to high.
	prefix    []byte
	low, high uint64
	found     []item // those keys, or nil if they are too many
	// Of all the rows that have the prefix, some lie below those keys, and some have them.
	all, below, within uint64
	batch              [256]item
}

// item is eight bytes of a key, big-endian and padded with zeros.
type item struct{ word, times uint64 }

const (
	itemSize = 16
	// fewItems is the number up to which an insertion sort is quicker than counting.
	fewItems = 12
)

func rangesFor(room int) int { return 1 << min(16, bits.Len(uint(room/32))) }

func selectorSize(room int) int { return room + 8*rangesFor(room) + 128 }

func newSelector(r *memory.Region, room int) selector {
	return selector{items: memory.Slice[item](r, room/itemSize), counts: memory.Slice[uint64](r, rangesFor(room))}
}

// find returns the number in a bag whose rank, from 0, is what rankIn makes of their
// count. It is missing if there are none. next is the number of the next rank if that
// was found on the way, and otherwise missing.
func (s *selector) find(b *bag, rankIn func(count uint64) uint64) (found, next decimal.Num, _ error) {
	s.prefix = s.prefix[:0]
	s.low, s.high = b.sample.bracket(rankIn, s.items)
	var rank uint64 // among the keys that have the prefix
	for {
		if err := s.survey(b); err != nil || s.all == 0 {
			return found, next, err
		}
		if len(s.prefix) == 0 {
			rank = rankIn(s.all)
			s.rank = rank
		}
		var after uint64
		switch {
		case rank < s.below || rank >= s.below+s.within: // the bracket has missed
			s.low, s.high = 0, math.MaxUint64
			continue
		case s.found != nil:
			s.low, after, rank = selectWord(s.found, rank-s.below)
		default:
			tied := s.narrow(rank - s.below)
			if s.low < s.high {
				continue
			}
			rank = tied
		}
		found, next = s.numberAt(s.low), decimal.Num{}
		if !found.Missing() {
			if after == s.low {
				next = found
			} else if after != 0 {
				next = s.numberAt(after)
			}
			return found, next, nil
		}
		s.prefix, s.low, s.high = binary.BigEndian.AppendUint64(s.prefix, s.low), 0, math.MaxUint64
	}
}

// numberAt is the number whose key is the prefix and at most one word, or missing if that is not all of a key.
func (s *selector) numberAt(next uint64) (n decimal.Num) {
	whole := binary.BigEndian.AppendUint64(s.prefix, next)
	s.prefix = whole[:len(s.prefix)]
	if key := word.String(whole); sortkey.NumberLen(key) > 0 {
		n, _ = sortkey.DecodeNumber(key)
	}
	return n
}

// shift takes a word's distance from low to its range in counts.
func (s *selector) shift() int {
	return max(0, bits.Len64(s.high-s.low)-bits.Len(uint(len(s.counts)-1)))
}

// survey reads the keys in question into found, or if they are too many, into counts.
func (s *selector) survey(b *bag) error {
	s.found, s.all, s.below, s.within = s.items[:0], 0, 0, 0
	s.surveyPack(word.String(b.held))
	if b.spool == nil {
		return nil
	}
	return s.surveySpool(b.spool)
}

// surveySpool stands apart because its loop allocates.
func (s *selector) surveySpool(spool Spool) error {
	for pack, err := range spool.Packs {
		if err != nil {
			return err
		}
		s.surveyPack(pack)
	}
	return nil
}

func (s *selector) surveyPack(pack string) {
	for pack != "" {
		if s.found != nil && cap(s.found)-len(s.found) < len(s.batch) {
			clear(s.counts)
			s.countRanges(s.found)
			s.found = nil
		}
		var some []item
		if s.found == nil {
			some, pack = s.read(s.batch[:], pack)
			s.countRanges(some)
		} else {
			some, pack = s.read(s.found[len(s.found):cap(s.found)], pack)
			s.found = s.found[:len(s.found)+len(some)]
		}
		for _, it := range some {
			s.within += it.times
		}
	}
}

// read fills into with the keys in question at the front of a pack, and counts the rows that it passes.
func (s *selector) read(into []item, pack string) (_ []item, rest string) {
	n, prefix := 0, word.String(s.prefix)
	for pack != "" && n < len(into) {
		if prefix == "" && isPlain(pack[0]) && len(pack) > 8 {
			kept, used := s.readPlain(into[n:], word.Bytes(pack))
			n, pack = n+kept, pack[used:]
			continue
		}
		key, times, rest := cutEntry(pack)
		pack = rest
		if key, ok := strings.CutPrefix(key, prefix); ok {
			first := firstWord(key)
			into[n], n = item{first, times}, n+word.OneIf(first-s.low <= s.high-s.low)
			s.all, s.below = s.all+times, s.below+times*uint64(word.OneIf(first < s.low))
		}
	}
	return into[:n], pack
}

// readPlain is read for the leading plain entries, without a prefix. No branch depends on a key.
//
//go:noinline
func (s *selector) readPlain(into []item, pack []byte) (kept, used int) {
	low, span, all, below := s.low, s.high-s.low, s.all, s.below
	for ; used < len(pack)-8 && kept < len(into); all++ {
		entry := pack[used : used+9 : used+9]
		if !isPlain(entry[0]) {
			break
		}
		first := binary.BigEndian.Uint64(entry[1:]) & keyBytes[entry[0]]
		into[kept] = item{first, 1}
		kept, below, used = kept+word.OneIf(first-low <= span), below+uint64(word.OneIf(first < low)), used+1+int(uint(entry[0])/2)
	}
	s.all, s.below = all, below
	return kept, used
}

// firstWord is the word of a key's item.
func firstWord(key string) uint64 { return bits.ReverseBytes64(word.Load(key)) }

// keyBytes has, for a plain entry's head, the bytes of a word that belong to its key.
var keyBytes = func() (masks [256]uint64) {
	for head := range masks {
		masks[head] = ^(uint64(math.MaxUint64) >> (4 * head))
	}
	return masks
}()

func (s *selector) countRanges(items []item) {
	counts, low, shift := s.counts, s.low, s.shift()&63
	for _, it := range items {
		counts[(it.word-low)>>shift] += it.times
	}
}

// narrow leaves in question only the counted range that holds a rank, and returns the rank within it.
func (s *selector) narrow(rank uint64) uint64 {
	shift := s.shift()
	at, rank := locate(s.counts, rank)
	s.low += at << shift
	s.high = s.low + min(1<<shift-1, s.high-s.low)
	return rank
}

func locate(counts []uint64, rank uint64) (at, within uint64) {
	for rank >= counts[at] {
		rank -= counts[at]
		at++
	}
	return at, rank
}

// selectWord returns the word of a rank, that of the next rank or 0 if there is
// none, and the rank among the equal words. It overwrites items.
func selectWord(items []item, rank uint64) (found, next, within uint64) {
	const none = math.MaxUint64
	for len(items) > fewItems {
		low, high, count := uint64(none), uint64(0), uint64(0)
		for _, it := range items {
			low, high, count = min(low, it.word), max(high, it.word), count+it.times
		}
		if low == high {
			items = append(items[:0], item{low, count})
			break
		}
		var ranges [512]uint64
		counts := ranges[:min(len(ranges), 1<<bits.Len(uint(len(items))))]
		shift := max(0, bits.Len64(high-low)-bits.Len(uint(len(counts)-1))) & 63
		for _, it := range items {
			counts[(it.word-low)>>shift] += it.times
		}
		var at uint64
		at, rank = locate(counts, rank)
		// Distances from the range's end wrap around for the words up to it, and so are the greatest.
		start, size := low+at<<shift, uint64(1)<<shift
		n, nearest := 0, uint64(none)
		for _, it := range items {
			items[n], nearest = it, min(nearest, it.word-start-size)
			if it.word-start < size {
				n++
			}
		}
		if high-start >= size {
			next = start + size + nearest
		}
		items = items[:n]
	}
	for i, it := range items {
		for ; i > 0 && items[i-1].word > it.word; i-- {
			items[i] = items[i-1]
		}
		items[i] = it
	}
	at := 0
	for within = rank; within >= items[at].times; at++ {
		within -= items[at].times
	}
	found = items[at].word
	if within+1 < items[at].times {
		next = found
	} else if at+1 < len(items) {
		next = items[at+1].word
	}
	for ; at > 0 && items[at-1].word == found; at-- {
		within += items[at-1].times
	}
	return found, next, within
}
