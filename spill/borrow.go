package spill

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"runtime/debug"
	"slices"
	"sort"
	"unsafe"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/memory"
	"mrx/internal/base/processor"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// A run that borrows its records (Run.ByReference) lies in memory, and holds only where each record's text is in
// its MappedInput, and the front of its key that is not from that text. A Reader puts its
// blocks together from there.
//
//	| offset u32 | length u16 | front length u16 | shared u8 | the rest of the front |
//
// The front starts with so many shared bytes of the one before in the block. If records
// have no fronts, their places can be a run of words instead, whose Coder is the MappedInput.
const (
	// PlaceSize is the bytes of a Place.
	PlaceSize = 8
	// TailSize is the bytes of a MappedInput's Tail.
	TailSize   = 4
	mostShared = 255

	// gatheredBlock bounds the blocks that are put together: what a seek wastes of
	// one is gathered for nothing.
	gatheredBlock = 16 << 10
	// borrowedRecords bounds their records.
	borrowedRecords = 256
	// gatherAhead is the number of texts that are asked for at once.
	gatherAhead = 16
	// shortFront is what is copied at once, whatever the length.
	shortFront = 32
	// vectorFront is the longest front that the assembly takes.
	vectorFront = 64
)

// Place says where a text lies in a MappedInput, and how long its record's front is.
type Place uint64

// NewPlace returns the place of a text that Find has found.
func NewPlace(offset uint32, length, frontLen int) Place {
	return Place(offset) | Place(length)<<32 | Place(frontLen)<<48
}

// Offset is where the text starts.
func (p Place) Offset() uint32 { return uint32(p) }

// Length is that of the text.
func (p Place) Length() uint32 { return uint32(uint16(p >> 32)) }

// FrontLen is the length of the front.
func (p Place) FrontLen() int { return int(p >> 48) }

// MappedInput is the input file that a run points into.
// A record is a front, a text of the mapped input, and perhaps a tail.
type MappedInput struct {
	Data []byte
	// Unreadable is the error for a fault in reading Data, which may be a mapping.
	Unreadable error
	// KeyLen is how much of every text belongs to the key, or if negative, to the value.
	KeyLen int
	// Tail says that a record ends with the length of its front, as a u32.
	Tail bool
}

// Find returns the place of text, unless it lies elsewhere or its record is too long to borrow.
func (l *MappedInput) Find(text string, frontLen int) (Place, bool) {
	at := uintptr(unsafe.Pointer(unsafe.StringData(text))) - uintptr(unsafe.Pointer(unsafe.SliceData(l.Data)))
	ok := at < uintptr(len(l.Data)) && len(text) <= min(gatheredBlock-ShortHeader-TailSize-frontLen, len(l.Data)-int(at))
	return NewPlace(uint32(at), len(text), frontLen), ok
}

// overhead is the bytes of a record besides its front and text.
func (l *MappedInput) overhead() int {
	if l.Tail {
		return ShortHeader + TailSize
	}
	return ShortHeader
}

// KeyLenOf is how much of a text of the given length belongs to the key.
func (l *MappedInput) KeyLenOf(length int) int {
	if l.KeyLen < 0 {
		return length + l.KeyLen
	}
	return l.KeyLen
}

// Key returns the part of a text that belongs to the key.
func (l *MappedInput) Key(offset, length uint32) string {
	return word.String(l.Data[offset:][:l.KeyLenOf(int(length))])
}

// Measure is a Coder's, for the Place of a record that is just its text.
func (l *MappedInput) Measure(place uint64) (keyLen, valueLen int) {
	length := int(Place(place).Length())
	return l.KeyLenOf(length), length - l.KeyLenOf(length)
}

// AppendRecord is a Coder's too.
func (l *MappedInput) AppendRecord(dst []byte, place uint64) []byte {
	return append(dst, l.text(Place(place))...)
}

func (l *MappedInput) text(p Place) string { return word.String(l.Data)[p.Offset():][:p.Length()] }

// AppendEntries appends the entries of such records, and asks for them to be brought into the cache.
func (l *MappedInput) AppendEntries(entries []bytesort.Entry, places []uint64) []bytesort.Entry {
	var texts [gatherAhead]string
	for some := range slices.Chunk(places, len(texts)) {
		for i, place := range some {
			texts[i] = l.text(Place(place))
			entries = append(entries, bytesort.NewEntry(texts[i], l.KeyLenOf(len(texts[i]))))
		}
		simd.Prefetch(texts[:len(some)])
	}
	return entries
}

// RefWriter writes one sorted run, which borrows if there is memory for that.
type RefWriter struct {
	store *Store
	keep  memory.Size
	run   storedRun

	places []byte // the block being filled
	raw    int    // its size once it is put together
	count  int    // its records
	// The latest record:
	front string
	place Place

	keys []byte // room for those at the start of a block
	// copies takes the records instead of run, once memory is full.
	copies *Writer
	buffer []byte // to put them together in
}

// Reserve counts memory that runs will borrow as theirs, unless they would then take more than limit.
func (s *Store) Reserve(size, limit memory.Size) bool { return s.pool.reserve(size, limit) }

// NewRefWriter starts a run of records that lie in the mapped input.
func (s *Store) NewRefWriter(mappedInput MappedInput, keep memory.Size) *RefWriter {
	b := &RefWriter{store: s, keep: keep}
	b.run.ID, b.run.index, b.run.ByReference, b.run.mappedInput = RunID(s.lastID.Add(1)), new(index), true, mappedInput
	return b
}

// Append adds a record. Its front must stay as it is until Close.
func (b *RefWriter) Append(front string, place Place) {
	size := b.run.mappedInput.overhead() + len(front) + int(place.Length())
	shared := min(word.CommonPrefix(b.front, front), mostShared)
	// The pool's blocks are powers of two, so one that is nearly large enough ends when it is full.
	filled := len(b.places)
	outgrows := (filled-1)^(filled+PlaceSize+len(front)-shared) > filled-1
	if b.raw+size > gatheredBlock || b.count == borrowedRecords || outgrows && (2*b.raw > gatheredBlock || 2*b.count > borrowedRecords) {
		b.endBlock()
		b.mark(front, place)
		shared = 0
	}
	b.places = append(append(binary.LittleEndian.AppendUint64(b.places, uint64(place)), byte(shared)), front[shared:]...)
	b.count++
	b.front, b.place = front, place
	b.raw += size
	b.run.Records++
}

// AppendAll adds encoded records that start with their fronts and end with their places.
// They must stay as they are until Close.
func (b *RefWriter) AppendAll(records []string) {
	for len(records) > 0 {
		b.Append(frontOf(records[0]))
		records = records[1:]
		if !processor.HasCompress || len(b.front) > vectorFront {
			continue
		}
		// The assembly stops before any record that may end the block.
		filled := len(b.places)
		room := 1<<bits.Len(uint(filled-1)) - filled
		b.places = slices.Grow(b.places, room+vectorFront)
		some := records[:min(len(records), borrowedRecords-b.count)]
		n, size, raw := placesVector(b.places[filled:filled+room], some, b.front, b.run.mappedInput.overhead(), gatheredBlock-b.raw)
		if n > 0 {
			b.front, b.place = frontOf(records[n-1])
			b.places, b.raw, b.count, records = b.places[:filled+size], b.raw+raw, b.count+n, records[n:]
			b.run.Records += int64(n)
		}
	}
}

func frontOf(record string) (string, Place) {
	place := Place(binary.LittleEndian.Uint64(word.Bytes(record[len(record)-PlaceSize:])))
	return record[ShortHeader:][:place.FrontLen()], place
}

// mark offers the index the block that starts with a record.
func (b *RefWriter) mark(front string, place Place) {
	mappedInput := &b.run.mappedInput
	b.keys = append(append(b.keys[:0], b.front...), mappedInput.Key(b.place.Offset(), b.place.Length())...)
	before := len(b.keys)
	b.keys = append(append(b.keys, front...), mappedInput.Key(place.Offset(), place.Length())...)
	b.run.index.offer(word.String(b.keys[:before]), word.String(b.keys[before:]), position{block: len(b.run.blocks)}, b.run.Bytes)
}

func (b *RefWriter) endBlock() {
	places := b.places
	b.run.Bytes += int64(b.raw)
	b.run.LongestBlock = max(b.run.LongestBlock, b.raw)
	b.places, b.raw, b.count = b.places[:0], 0, 0
	if b.copies == nil {
		if block := b.store.pool.get(len(places), b.keep); block != nil {
			b.run.blocks = append(b.run.blocks, append(block, places...))
			return
		}
		b.copies = b.store.NewWriter(Options{BlockSize: RecordBlock, Sorted: true, Keep: b.keep})
		b.buffer = make([]byte, gatheredBlock)
		for _, block := range b.run.blocks {
			b.copyOut(block)
		}
		b.store.pool.put(b.run.blocks...)
	}
	b.copyOut(places)
}

func (b *RefWriter) copyOut(places []byte) {
	block, err := b.run.mappedInput.gather(b.buffer, places, Range{})
	b.copies.err = cmp.Or(b.copies.err, err)
	for len(block) > 0 {
		_, _, end := Bounds(block, 0)
		b.copies.Append(block[:end])
		block = block[end:]
	}
}

// Close finishes the run, as Writer's does.
func (b *RefWriter) Close() (Run, error) {
	if b.raw > 0 {
		b.endBlock()
	}
	if b.copies != nil {
		return b.copies.Close()
	}
	return b.store.finish(b.run), nil
}

// gather puts a block of places together in buffer. It leaves out records whose fronts show them to be beyond keys.
func (l *MappedInput) gather(buffer, places []byte, keys Range) (_ []byte, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			err = l.Unreadable
		}
	}()
	if keys == (Range{}) && processor.HasCompress {
		if n := gatherVector(l, buffer, places); n > 0 {
			return buffer[:n], nil
		}
	}
	var room [borrowedRecords]string
	var starts [borrowedRecords + 1]uint16
	texts := l.layOut(buffer, places, &room, &starts)
	frontLen := func(i int) int { return int(starts[i+1]-starts[i]) - l.overhead() - len(texts[i]) }
	front := func(i int) string { return word.String(buffer[starts[i]+ShortHeader:][:frontLen(i)]) }
	from, to := 0, len(texts)
	if keys.To != "" && front(to-1) >= keys.To {
		to = sort.Search(to, func(i int) bool { return front(i) >= keys.To })
	}
	if below := func(i int) bool { return front(i) < keys.From[:min(len(keys.From), frontLen(i))] }; below(0) {
		from = sort.Search(to, func(i int) bool { return !below(i) })
	}

	// The next texts are on their way to the cache while some are copied.
	tail := l.overhead() - ShortHeader
	simd.Prefetch(texts[from:min(to, from+2*gatherAhead)])
	for i := from; i < to; i++ {
		if (i-from)%gatherAhead == 0 && i+2*gatherAhead < to {
			simd.Prefetch(texts[i+2*gatherAhead : min(to, i+3*gatherAhead)])
		}
		copy(buffer[int(starts[i+1])-tail-len(texts[i]):], texts[i])
	}
	return buffer[starts[from]:starts[to]], nil
}

// layOut writes all of a block's records but their texts, which it returns in room. It notes where each starts, and the last ends.
func (l *MappedInput) layOut(buffer, places []byte, room *[borrowedRecords]string, starts *[borrowedRecords + 1]uint16) (texts []string) {
	tail, at, before, n := l.overhead()-ShortHeader, 0, 0, 0
	for read := 0; read < len(places); n++ {
		place, shared := Place(binary.LittleEndian.Uint64(places[read:])), int(places[read+PlaceSize])
		frontLen, length, front := place.FrontLen(), int(place.Length()), at+ShortHeader
		keyLen := l.KeyLenOf(length)
		read += PlaceSize + 1
		PutHeader(buffer[at:], frontLen+keyLen, length-keyLen+tail)
		if frontLen <= shortFront && front+2*shortFront <= len(buffer) && read+shortFront <= cap(places) {
			*(*[shortFront]byte)(buffer[front:]) = [shortFront]byte(buffer[before:])
			*(*[shortFront]byte)(buffer[front+shared:]) = [shortFront]byte(places[read:][:shortFront])
		} else {
			copy(buffer[front:], buffer[before:before+shared])
			copy(buffer[front+shared:], places[read:read+frontLen-shared])
		}
		room[n], starts[n] = l.text(place), uint16(at)
		read, before, at = read+frontLen-shared, front, front+frontLen+length+tail
		if l.Tail {
			binary.LittleEndian.PutUint32(buffer[at-TailSize:], uint32(frontLen))
		}
	}
	starts[n] = uint16(at)
	return room[:n]
}
