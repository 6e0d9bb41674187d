// Package bytesort sorts records by the bytes of their keys, stably.
//
// Each record is stood for by one word, and it is the words that are sorted:
//
//	| digest | the record's index | repeats: 1 |
//
// The digest is the leading bits in which the keys vary. What they all share
// is left out wherever it stands, such as a prefix or the high bits of digits.
// Where digests tie, those records get new ones from what varies among them.
package bytesort

import (
	"math/bits"
	"strings"
	"unsafe"

	"mrx/internal/base/processor"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// Entry points to a record that starts with its key. It may lie outside the Go heap,
// and does not keep the record alive. The record must not lie on a stack.
type Entry struct {
	address      uintptr
	KeyLen, Size uint32
}

// Room is the bytes that sorting a record takes: its Entry and two Words.
const Room = 32

// NewEntry returns the entry of a record whose first keyLen bytes are its key.
func NewEntry(record string, keyLen int) Entry {
	return Entry{uintptr(unsafe.Pointer(unsafe.StringData(record))), uint32(keyLen), uint32(len(record))}
}

//go:nocheckptr
func (e *Entry) text(from, to int) string {
	return unsafe.String((*byte)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&e.address)), from)), to-from)
}

// Key returns the record's key.
func (e *Entry) Key() string { return e.text(0, int(e.KeyLen)) }

// Record returns the whole record.
func (e *Entry) Record() string { return e.text(0, int(e.Size)) }

// WithHeader returns the record and the n bytes before it.
func (e *Entry) WithHeader(n int) string { return e.text(-n, int(e.Size)) }

// Offset is how far the record lies behind the start of data.
func (e *Entry) Offset(data []byte) int {
	return int(e.address - uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}

// Word stands for a record.
type Word = uint64

// Repeats reports whether the key of a sorted record equals that of the one before.
func Repeats(w Word) bool { return w&1 != 0 }

const (
	// fewTied is the number of records up to which comparing beats a new digest.
	fewTied = 3
	// The keys of more than manyEntries are not in the cache, and are asked for fetchAhead early.
	manyEntries = 1 << 14
	fetchAhead  = 32
	// sampled is the number of keys from which the bits that vary among more are guessed.
	sampled       = 128
	windowsAtOnce = 64
)

// Sorter sorts one set of entries after another. The zero value is ready.
type Sorter struct {
	entries   []Entry
	indexMask Word
	words     WordSorter
	windows   [4 * sampled]window
}

// Sort gives order a Word for each of the entries, in the order of their keys. It overwrites spare.
func (s *Sorter) Sort(entries []Entry, order, spare []Word) {
	s.start(entries, order)
	s.sortFrom(0, order[:len(entries)], spare)
}

// Keep is Sort for entries that are in order already.
func (s *Sorter) Keep(entries []Entry, order []Word) {
	s.start(entries, order)
	for i := 1; i < len(entries); i++ {
		if entries[i].Key() == entries[i-1].Key() {
			order[i] |= 1
		}
	}
}

func (s *Sorter) start(entries []Entry, order []Word) {
	s.entries, s.indexMask = entries, 2<<bits.Len(uint(len(entries)))-2
	for i := range order[:len(entries)] {
		order[i] = Word(2 * i)
	}
}

// Entry returns the entry for which a word of the latest sort stands.
func (s *Sorter) Entry(w Word) *Entry { return &s.entries[w&s.indexMask>>1] }

// PrefetchEntries asks for the entries of up to fetchAhead words to be brought into the cache.
func (s *Sorter) PrefetchEntries(words []Word) {
	var offsets [fetchAhead]uint32
	words, mask := words[:min(len(words), len(offsets))], s.indexMask
	for i, w := range words {
		offsets[i] = uint32(w&mask) * uint32(unsafe.Sizeof(Entry{})/2)
	}
	processor.PrefetchAt(word.BytesOf(s.entries), offsets[:len(words)])
}

// rest is a word's key from depth on.
func (s *Sorter) rest(w Word, depth int) string {
	e := s.Entry(w)
	return e.text(depth, int(e.KeyLen))
}

// sortFrom orders words that are in the order of their indexes, and whose keys agree up to depth.
func (s *Sorter) sortFrom(depth int, words, spare []Word) {
	if len(words) <= fewTied {
		s.insert(depth, words)
		return
	}
	d := digester{depth: depth, indexMask: s.indexMask}
	for !s.digest(&d, words, spare) {
		shared, all := s.sharedPrefix(d.depth, words)
		if all {
			for i := range words[1:] {
				words[i+1] |= 1
			}
			return
		}
		d.depth += shared
	}
	s.words.Sort(words, spare)
	if d.decides() {
		s.markRepeats(words)
	} else {
		s.breakTies(&d, words, spare)
	}
}

// digest gives the words their digests, or reports that the windows at d's depth are all alike.
func (s *Sorter) digest(d *digester, words, spare []Word) bool {
	d.start(s.rest(words[0], d.depth))
	if len(words) <= len(s.windows) {
		windows := s.windows[:len(words)]
		d.load(windows, words, s.entries)
		d.choose()
		d.digest(words, windows)
		return d.varying != window{}
	}
	step := len(words) / sampled
	for i := range spare[:sampled] {
		spare[i] = words[i*step]
	}
	d.load(s.windows[:sampled], spare[:sampled], s.entries)
	d.choose()
	// Each pass also finds which bits do vary, so a second one is always right.
	for again := true; again; again = d.choose() {
		for at := 0; at < len(words); at += windowsAtOnce {
			windows := s.windows[:min(len(words)-at, windowsAtOnce)]
			d.load(windows, words[at:], s.entries)
			d.digest(words[at:], windows)
		}
	}
	return d.varying != window{}
}

// sharedPrefix returns how many bytes the keys share from depth on, and whether that is all they have.
func (s *Sorter) sharedPrefix(depth int, words []Word) (n int, all bool) {
	shared := s.rest(words[0], depth)
	if len(shared) <= windowBytes {
		return len(shared), true // the windows held their lengths
	}
	longest := len(shared)
	for _, w := range words[1:] {
		rest := s.rest(w, depth)
		if !strings.HasPrefix(rest, shared) {
			shared = shared[:word.CommonPrefix(shared, rest)]
		}
		longest = max(longest, len(rest))
	}
	return len(shared), len(shared) == longest
}

// markRepeats finishes sorted words whose digests are equal only for equal keys.
func (s *Sorter) markRepeats(words []Word) {
	below, previous := s.indexMask|1, words[0]
	for i, w := range words[1:] {
		var repeats Word
		if w^previous <= below {
			repeats = 1
		}
		words[i+1], previous = w|repeats, w
	}
}

// breakTies finishes words that are in the order of their digests.
func (s *Sorter) breakTies(d *digester, words, spare []Word) {
	below, covered, fetched := s.indexMask|1, d.covered(), 0
	for i := 0; i+1 < len(words); i++ {
		first := words[i]
		if first^words[i+1] > below {
			continue
		}
		end := i + 2
		for end < len(words) && first^words[end] <= below {
			end++
		}
		// Where there is one tie, the next is near.
		if len(words) > manyEntries && fetched < i+fetchAhead {
			from := max(fetched, i)
			fetched = min(len(words), from+fetchAhead)
			s.PrefetchEntries(words[fetched:])
			s.prefetch(words[from:fetched], d.depth+covered)
		}
		// A zero may have been the padding of a key that has ended.
		agreed := s.rest(first, d.depth)
		n := min(len(agreed), covered)
		for n > 0 && agreed[n-1] == 0 {
			n--
		}
		s.sortFrom(d.depth+n, words[i:end], spare)
		i = end - 1
	}
}

func (s *Sorter) prefetch(words []Word, depth int) {
	var keys [fetchAhead]string
	for i, w := range words {
		e := s.Entry(w)
		keys[i] = e.text(min(depth, int(e.KeyLen)), min(depth+windowBytes, int(e.KeyLen)))
	}
	simd.Prefetch(keys[:len(words)])
}

// insert is sortFrom for a few words.
func (s *Sorter) insert(depth int, words []Word) {
	for i := 1; i < len(words); i++ {
		w, at := words[i], i
		for key := s.rest(w, depth); at > 0; at-- {
			order := strings.Compare(s.rest(words[at-1], depth), key)
			if order == 0 {
				w |= 1
			}
			if order <= 0 {
				break
			}
			words[at] = words[at-1]
		}
		words[at] = w
	}
}
