package words

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
)

const (
	// MaxBlocks bounds the blocks that one set of lists covers.
	MaxBlocks = 1 << 15
	// Memory is about what a ListWriter takes.
	Memory = 3 * memory.MiB

	// A posting says that a block has a key. A writer is full at fullPostings,
	// and keeps at most runPostings of runBlocks blocks in memory.
	fullPostings = 20 << 20
	runPostings  = 192 << 10
	runBlocks    = 256
	// Postings are sorted one bucket at a time. A key's highest byte is its bucket.
	buckets = 256
)

// ErrMalformed is a page that no ListWriter wrote.
var ErrMalformed = errors.New("a page of words is malformed")

// Spool is a temporary file.
type Spool interface {
	io.Writer
	io.ReaderAt
}

// ListWriter takes the keys of one block after another, and writes for each key
// the list of its blocks.
type ListWriter struct {
	// NewSpool is called once, if the postings outgrow memory.
	NewSpool func() (Spool, error)

	blocks, postings int
	// keys are those since the last run, and ends says where each block's end.
	keys []Key
	ends []int
	runs []run
	// last holds the postings of the last run, which are not spooled until another follows.
	last    []uint32
	spool   Spool
	spooled int64
}

// run is the postings of some blocks, in the order of their buckets. Each is
// the three low bytes of the key, and then the block's number less firstBlock.
type run struct {
	firstBlock int
	offset     int64 // in the spool
	starts     [buckets + 1]uint32
}

// Full reports whether more blocks would make the lists take too much memory to sort.
func (w *ListWriter) Full() bool { return w.postings >= fullPostings || w.blocks >= MaxBlocks/2 }

// Add takes the keys of the next block.
func (w *ListWriter) Add(keys []Key) error {
	if len(w.ends) == runBlocks || len(w.keys)+len(keys) > runPostings {
		if err := w.endRun(); err != nil {
			return err
		}
	}
	w.keys = append(w.keys, keys...)
	w.ends = append(w.ends, len(w.keys))
	w.blocks++
	w.postings += len(keys)
	return nil
}

func (w *ListWriter) endRun() (err error) {
	if len(w.last) > 0 {
		if w.spool == nil {
			if w.spool, err = w.NewSpool(); err != nil {
				return err
			}
		}
		if _, err := w.spool.Write(word.BytesOf(w.last)); err != nil {
			return err
		}
		w.spooled += 4 * int64(len(w.last))
	}
	r := run{firstBlock: w.blocks - len(w.ends), offset: w.spooled}
	for _, key := range w.keys {
		r.starts[key>>24+1]++
	}
	for bucket := range buckets {
		r.starts[bucket+1] += r.starts[bucket]
	}
	w.last = slices.Grow(w.last[:0], len(w.keys))[:len(w.keys)]
	next, from := r.starts, 0
	for block, end := range w.ends {
		for _, key := range w.keys[from:end] {
			w.last[next[key>>24]] = uint32(key)<<8 | uint32(block)
			next[key>>24]++
		}
		from = end
	}
	w.runs, w.keys, w.ends = append(w.runs, r), w.keys[:0], w.ends[:0]
	return nil
}

// Slot returns what is stored of a key in lists that keep so many of its bits.
func Slot(key Key, keyBits int) uint64 {
	if key == Unlisted {
		return 0
	}
	return uint64(key)>>(32-keyBits) + 1
}

// Finish gives emit each page and its first slot, and returns how many bits of a key they keep.
func (w *ListWriter) Finish(emit func(first uint64, page []byte) error) (keyBits int, err error) {
	if err := w.endRun(); err != nil {
		return 0, err
	}
	w.keys = nil
	// With about two slots for each posting, a lookup names half a block too many.
	keyBits = min(max(bits.Len(uint(w.postings*3/2)), 8), 30)
	pages := pageWriter{blocks: w.blocks, emit: emit}
	var pairs, spare []uint64 // slot<<16 | block
	var postings []uint32
	for bucket := range buckets {
		pairs = pairs[:0]
		for i := range w.runs {
			r := &w.runs[i]
			from, to := r.starts[bucket], r.starts[bucket+1]
			postings = slices.Grow(postings[:0], int(to-from))[:to-from]
			if i == len(w.runs)-1 {
				copy(postings, w.last[from:to])
			} else if to > from {
				if _, err := w.spool.ReadAt(word.BytesOf(postings), r.offset+4*int64(from)); err != nil {
					return 0, err
				}
			}
			for _, p := range postings {
				pairs = append(pairs, Slot(Key(bucket)<<24|Key(p>>8), keyBits)<<16|uint64(r.firstBlock+int(p&255)))
			}
		}
		spare = slices.Grow(spare[:0], len(pairs))[:len(pairs)]
		sortPairs(pairs, spare, uint64(bucket)<<(keyBits-8), keyBits-7)
		if err := pages.addAll(slices.Compact(pairs), 1<<(keyBits-8)); err != nil {
			return 0, err
		}
	}
	return keyBits, pages.flush()
}

// sortPairs sorts pairs that are in the order of their blocks. Their slots lie within width bits of least.
func sortPairs(pairs, spare []uint64, least uint64, width int) {
	const digitBits = 12
	if len(pairs) < 512 {
		slices.Sort(pairs)
		return
	}
	half := (width + 1) / 2
	for _, shift := range [...]int{16, 16 + half} {
		var places [1 << digitBits]uint32
		digit := func(pair uint64) uint64 {
			return (pair - least<<16) >> (shift & 63) & (1<<(half&63) - 1) % (1 << digitBits)
		}
		for _, pair := range pairs {
			places[digit(pair)]++
		}
		sum := uint32(0)
		for i, n := range places[:1<<half] {
			places[i], sum = sum, sum+n
		}
		for _, pair := range pairs {
			place := &places[digit(pair)]
			spare[*place] = pair
			*place++
		}
		pairs, spare = spare, pairs
	}
}

// A page is a byte k, and then bits, lowest first. For each slot:
//
//	| gap from the slot before: Rice(k) | count: Elias gamma | blocks |
//
// One block takes as many bits as the highest number does. More are gaps in a
// Rice code that suits their count. Zero bits pad the last byte.
const pageSize = 8 << 10

type pageWriter struct {
	blocks      int
	emit        func(first uint64, page []byte) error
	page        []byte
	first, last uint64
	k           int
	held        uint64 // bits that are not yet in the page
	heldCount   int
}

// put writes the low n bits, at most 32, of a number that has no others.
func (w *pageWriter) put(v uint64, n int) {
	w.held |= v << (w.heldCount & 63)
	w.heldCount += n
	if w.heldCount >= 32 {
		w.page = binary.LittleEndian.AppendUint32(w.page, uint32(w.held))
		w.held >>= 32
		w.heldCount -= 32
	}
}

func (w *pageWriter) unary(n uint64) {
	for ; n >= 32; n -= 32 {
		w.put(0, 32)
	}
	w.put(1<<n, int(n)+1)
}

func (w *pageWriter) rice(v uint64, k int) {
	w.unary(v >> (k & 63))
	w.put(v&(1<<(k&63)-1), k)
}

// riceBits is the parameter that suits count gaps over a stretch.
func riceBits(stretch, count int) int { return max(bits.Len32(uint32(stretch)/uint32(count)), 1) - 1 }

// addAll takes sorted pairs, whose slots spread over a stretch.
func (w *pageWriter) addAll(pairs []uint64, stretch int) error {
	distinct := 1
	for i := 1; i < len(pairs); i++ {
		if pairs[i]>>16 != pairs[i-1]>>16 {
			distinct++
		}
	}
	for len(pairs) > 0 {
		slot, count := pairs[0]>>16, 1
		for count < len(pairs) && pairs[count]>>16 == slot {
			count++
		}
		if len(w.page) == 0 {
			w.k = riceBits(stretch*3/4, distinct)
			w.page, w.first, w.last = append(w.page, byte(w.k)), slot, slot-1
		}
		w.add(slot, pairs[:count])
		pairs = pairs[count:]
		if len(w.page) >= pageSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *pageWriter) add(slot uint64, pairs []uint64) {
	w.rice(slot-w.last-1, w.k)
	w.last = slot
	length := bits.Len(uint(len(pairs))) - 1
	w.unary(uint64(length))
	if len(pairs) == 1 {
		w.put(pairs[0]&0xffff, bits.Len(uint(w.blocks-1)))
		return
	}
	w.put(uint64(len(pairs))&^(1<<length), length)
	k, next := riceBits(w.blocks*3/4, len(pairs)), uint64(0)
	for _, pair := range pairs {
		w.rice(pair&0xffff-next, k)
		next = pair&0xffff + 1
	}
}

func (w *pageWriter) flush() error {
	if len(w.page) == 0 {
		return nil
	}
	page := binary.LittleEndian.AppendUint32(w.page, uint32(w.held))[:len(w.page)+(w.heldCount+7)/8]
	w.page, w.held, w.heldCount = page[:0], 0, 0
	return w.emit(w.first, page)
}
