// Package radix sorts the records of a map task's buffer by their keys, stably.
package radix

import (
	"math/bits"
	"strings"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/spill"
)

// Entry stands for a record while it is sorted.
type Entry struct {
	// Prefix is seven bytes of the key, big-endian, above the number of bytes
	// that the key has from there on, up to goesOn.
	Prefix   uint64
	At, Size uint32 // of the record
}

const (
	// EntrySize is the bytes of an Entry.
	EntrySize   = 16
	prefixBytes = 7
	goesOn      = prefixBytes + 1

	// fewEntries is the size up to which insertion beats a radix pass.
	fewEntries  = 24
	widestDigit = 14
	narrowDigit = 6

	// The keys of more than manyEntries are not in the cache, and are asked for fetchAhead early.
	manyEntries = 1 << 10
	fetchAhead  = 16
)

// PrefixOf is the Prefix of an entry whose key has not been compared yet.
func PrefixOf(key string) uint64 {
	return bits.ReverseBytes64(word.Load(key))&^0xff | uint64(min(len(key), goesOn))
}

// Sorter is a stable radix sort, most significant digit first, on cached
// prefixes. It goes back to the keys only where prefixes tie.
type Sorter struct {
	data []byte
	loan *spill.Loan // if data is its records
	// counts is a stack of the bucket tables of the passes in progress.
	counts []uint32
}

// Key returns the key of an entry of the latest sort.
func (s *Sorter) Key(e Entry) string {
	if s.loan != nil {
		return s.loan.Key(e.At, e.Size)
	}
	key, value, _ := spill.Bounds(s.data, int(e.At))
	return word.String(s.data[key:value])
}

// Sort returns entries, filled and ordered for the records in data.
func (s *Sorter) Sort(data []byte, entries, spare []Entry) []Entry {
	s.data, s.loan = data, nil
	first := s.Key(Entry{})
	// The first keys tell how much all are likely to share, and a pass proves it.
	shared := s.fill(entries[:min(len(entries), fewEntries)], first)
	for proved := s.fill(entries, first[:shared]); proved < shared; proved = s.fill(entries, first[:shared]) {
		shared = proved
	}
	s.sortFrom(shared, entries, spare)
	return entries
}

// SortBorrowed orders entries that have the first prefixes of records in a loan.
func (s *Sorter) SortBorrowed(loan *spill.Loan, entries, spare []Entry) {
	s.data, s.loan = loan.Data, loan
	s.sortFrom(0, entries, spare)
}

// fill gives the entries the prefixes that follow front, and returns how much of
// front all their keys do have. The prefixes are of use only if that is all of it.
func (s *Sorter) fill(entries []Entry, front string) (shared int) {
	data, at := s.data, 0
	for i := range entries {
		start, value, end := spill.Bounds(data, at)
		key := word.String(data[start:value])
		if front != "" && (len(key) < len(front) || len(front) > 8 || word.Load(key[:len(front)]) != word.Load(front)) {
			front = front[:word.CommonPrefix(front, key)]
		}
		entries[i] = Entry{PrefixOf(key[len(front):]), uint32(at), uint32(end - at)}
		at = end
	}
	return len(front)
}

// sortFrom orders entries whose prefixes start at depth.
func (s *Sorter) sortFrom(depth int, entries, spare []Entry) {
	s.sortPrefixes(entries, spare, true)
	fetched := 0
	for i := 0; i+1 < len(entries); i++ {
		prefix := entries[i].Prefix
		if prefix != entries[i+1].Prefix || prefix&0xff != goesOn {
			continue
		}
		end := i + 2
		for end < len(entries) && entries[end].Prefix == prefix {
			end++
		}
		// Where there is one tie, the next is near.
		if len(entries) > manyEntries && fetched < i+fetchAhead {
			from := max(fetched, i)
			fetched = min(len(entries), from+2*fetchAhead)
			s.prefetchKeys(entries[from:fetched], depth)
		}
		tied := entries[i:end]
		if next, differ := s.reload(depth+prefixBytes, tied); differ {
			s.sortFrom(next, tied, spare[i:end])
		}
		i = end - 1
	}
}

func (s *Sorter) prefetchKeys(entries []Entry, depth int) {
	var offsets [4 * fetchAhead]uint32
	n := 0
	for _, e := range entries {
		offsets[n], offsets[n+1] = e.At, e.At+min(uint32(depth)+prefixBytes, e.Size-1)
		if n++; depth > 16 {
			n++
		}
	}
	processor.PrefetchAt(s.data, offsets[:n])
}

// reload gives tied entries new prefixes, from depth or from further on if
// their keys still agree there. It returns the depth that it took, and false if
// the keys are all the same.
func (s *Sorter) reload(depth int, tied []Entry) (int, bool) {
	// To save fewer bytes than this is not worth another pass.
	const worthSkipping = prefixBytes - 1
	first := s.Key(tied[0])[depth:]
	shared, longest := len(first), 0
	for i := range tied {
		s.fetchOn(tied, i, depth)
		rest := s.Key(tied[i])[depth:]
		if tied[i].Prefix, longest = PrefixOf(rest), max(longest, len(rest)); shared >= worthSkipping && !strings.HasPrefix(rest, first[:shared]) {
			shared = word.CommonPrefix(first, rest)
		}
	}
	if shared < worthSkipping {
		return depth, true
	}
	if shared == longest {
		return depth, false
	}
	depth += shared
	for i := range tied {
		s.fetchOn(tied, i, depth)
		tied[i].Prefix = PrefixOf(s.Key(tied[i])[depth:])
	}
	return depth, true
}

// fetchOn keeps the keys coming ahead of a loop that has reached entry i.
func (s *Sorter) fetchOn(entries []Entry, i, depth int) {
	if i%fetchAhead == 0 && i+fetchAhead < len(entries) {
		s.prefetchKeys(entries[i+fetchAhead:min(len(entries), i+2*fetchAhead)], depth)
	}
}

// sortPrefixes orders from by prefix, using other as room. The result lies in
// from if stay is set, and otherwise in other.
func (s *Sorter) sortPrefixes(from, other []Entry, stay bool) {
	home := other
	if stay {
		home = from
	}
	if len(from) <= fewEntries {
		insert(home, from)
		return
	}
	var varying uint64
	for _, e := range from {
		varying |= e.Prefix ^ from[0].Prefix
	}
	if varying == 0 {
		if !stay {
			copy(home, from)
		}
		return
	}
	digit := chooseDigit(varying, min(widestDigit, max(narrowDigit, bits.Len(uint(len(from))))))
	base := len(s.counts)
	s.counts = append(s.counts, make([]uint32, digit.buckets)...)
	ends := s.counts[base:]
	digit.scatter(other, from, ends)

	// Neighbouring small buckets are finished by one insertion sort.
	var small, start uint32
	for _, end := range ends {
		if end-start > fewEntries {
			insert(home[small:start], other[small:start])
			s.sortPrefixes(other[start:end], from[start:end], !stay)
			small = end
		}
		start = end
	}
	insert(home[small:], other[small:])
	s.counts = s.counts[:base]
}

// digit picks the leading bits in which prefixes vary, as three stretches, since
// text leaves the top bits of each byte alike.
type digit struct {
	shifts  [3]uint8
	masks   [3]uint32
	buckets int
}

func chooseDigit(varying uint64, width int) (d digit) {
	var bottoms, widths [len(d.shifts)]int
	taken := 0
	for i := 0; i < len(widths) && varying != 0 && taken < width; i++ {
		// A stretch ends with its byte, or before that with the varying bits.
		top := bits.Len64(varying)
		bottom := (top - 1) &^ 7
		bottom = max(bottom+bits.TrailingZeros64(varying>>bottom), top-(width-taken))
		bottoms[i], widths[i], varying = bottom, top-bottom, varying&(1<<bottom-1)
		taken += top - bottom
	}
	d.buckets = 1 << taken
	for i, stretch := range widths {
		taken -= stretch
		d.shifts[i], d.masks[i] = uint8(bottoms[i]-taken), (1<<stretch-1)<<taken
	}
	return d
}

// scatter moves from into to in the order of the digit. ends, which is zero,
// receives where each bucket ends.
func (d digit) scatter(to, from []Entry, ends []uint32) {
	if processor.HasVectors {
		scatterVector(&d, to, from, ends)
		return
	}
	for i := range from {
		ends[d.of(from[i].Prefix)]++
	}
	var sum uint32
	for i, count := range ends {
		ends[i], sum = sum, sum+count
	}
	for _, e := range from {
		end := &ends[d.of(e.Prefix)]
		to[*end] = e
		*end++
	}
}

func (d digit) of(prefix uint64) uint32 {
	return uint32(prefix>>(d.shifts[0]&63))&d.masks[0] | uint32(prefix>>(d.shifts[1]&63))&d.masks[1] | uint32(prefix>>(d.shifts[2]&63))&d.masks[2]
}

// insert sorts from into to, which may be the same.
func insert(to, from []Entry) {
	to = to[:len(from)]
	for i, e := range from {
		for ; i > 0 && to[i-1].Prefix > e.Prefix; i-- {
			to[i] = to[i-1]
		}
		to[i] = e
	}
}
