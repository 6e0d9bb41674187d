package mapstage

import (
	"math/bits"

	"mrx/internal/word"
	"mrx/spill"
)

// entry stands for a record while it is sorted.
type entry struct {
	// prefix is seven bytes of the key, big-endian, above the number of bytes
	// that the key has from there on, up to goesOn.
	prefix   uint64
	at, size uint32
}

const (
	entrySize   = 16
	prefixBytes = 7
	goesOn      = prefixBytes + 1

	// fewEntries is the size up to which insertion beats a radix pass.
	fewEntries  = 24
	widestDigit = 12
	narrowDigit = 6
)

func prefixOf(key string) uint64 {
	return bits.ReverseBytes64(word.Load(key))&^0xff | uint64(min(len(key), goesOn))
}

// sorter is a stable radix sort, most significant digit first, on cached
// prefixes. It goes back to the keys only where prefixes tie.
type sorter struct {
	data []byte
	// counts is a stack of the bucket tables of the passes in progress.
	counts []uint32
}

func (s *sorter) key(e entry) string {
	key, value, _ := spill.Bounds(s.data, int(e.at))
	return word.String(s.data[key:value])
}

// sort returns entries, filled and ordered for the records in data, whose keys
// agree in their first shared bytes.
func (s *sorter) sort(data []byte, shared int, entries, spare []entry) []entry {
	s.data = data
	at := 0
	for i := range entries {
		key, value, end := spill.Bounds(data, at)
		entries[i] = entry{prefixOf(word.String(data[key+shared : value])), uint32(at), uint32(end - at)}
		at = end
	}
	s.sortFrom(shared, entries, spare)
	return entries
}

// sortFrom orders entries whose prefixes start at depth.
func (s *sorter) sortFrom(depth int, entries, spare []entry) {
	s.sortPrefixes(entries, spare, true)
	for i := 0; i+1 < len(entries); i++ {
		prefix := entries[i].prefix
		if prefix != entries[i+1].prefix || prefix&0xff != goesOn {
			continue
		}
		end := i + 2
		for end < len(entries) && entries[end].prefix == prefix {
			end++
		}
		tied := entries[i:end]
		s.sortFrom(s.reload(depth+prefixBytes, tied), tied, spare[i:end])
		i = end - 1
	}
}

// reload gives tied entries new prefixes, from depth or from further on if
// their keys still agree there, and returns the depth that it took.
func (s *sorter) reload(depth int, tied []entry) int {
	if s.load(depth, tied) || tied[0].prefix&0xff != goesOn {
		return depth
	}
	depth += prefixBytes
	shared := s.key(tied[0])[depth:]
	for _, e := range tied[1:] {
		shared = shared[:word.CommonPrefix(shared, s.key(e)[depth:])]
	}
	depth += len(shared)
	s.load(depth, tied)
	return depth
}

func (s *sorter) load(depth int, entries []entry) (differ bool) {
	var some, all uint64 = 0, 1<<64 - 1
	for i := range entries {
		prefix := prefixOf(s.key(entries[i])[depth:])
		entries[i].prefix, some, all = prefix, some|prefix, all&prefix
	}
	return some != all
}

// sortPrefixes orders from by prefix, using other as room. The result lies in
// from if stay is set, and otherwise in other.
func (s *sorter) sortPrefixes(from, other []entry, stay bool) {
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
		varying |= e.prefix ^ from[0].prefix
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

// digit picks the leading bits in which prefixes vary, as two stretches, since
// text leaves the top bits of each byte alike.
type digit struct {
	highShift, lowShift uint8
	highMask, lowMask   uint32
	buckets             int
}

func chooseDigit(varying uint64, width int) digit {
	top := bits.Len64(varying)
	// The high stretch ends with its byte, or before that with the varying bits.
	bottom := (top - 1) &^ 7
	bottom = max(bottom+bits.TrailingZeros64(varying>>bottom), top-width)
	lowTop := bits.Len64(varying & (1<<bottom - 1))
	lowWidth := min(width-(top-bottom), lowTop)
	return digit{
		highShift: uint8(bottom - lowWidth), highMask: (1<<(top-bottom) - 1) << lowWidth,
		lowShift: uint8(lowTop - lowWidth), lowMask: 1<<lowWidth - 1,
		buckets: 1 << (top - bottom + lowWidth),
	}
}

func (d digit) of(prefix uint64) uint32 {
	return uint32(prefix>>(d.highShift&63))&d.highMask | uint32(prefix>>(d.lowShift&63))&d.lowMask
}

// scatter moves from into to in the order of the digit. ends, which is zero,
// receives where each bucket ends.
func (d digit) scatter(to, from []entry, ends []uint32) {
	for i := range from {
		ends[d.of(from[i].prefix)]++
	}
	var sum uint32
	for i, count := range ends {
		ends[i], sum = sum, sum+count
	}
	for _, e := range from {
		end := &ends[d.of(e.prefix)]
		to[*end] = e
		*end++
	}
}

// insert sorts from into to, which may be the same.
func insert(to, from []entry) {
	to = to[:len(from)]
	for i, e := range from {
		for ; i > 0 && to[i-1].prefix > e.prefix; i-- {
			to[i] = to[i-1]
		}
		to[i] = e
	}
}
