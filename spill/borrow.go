package spill

import (
	"cmp"
	"encoding/binary"
	"runtime/debug"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// A run that borrows lies in memory, and holds only where each record's text is in
// its Loan, and the front of its key that is not from that text. A Reader puts its
// blocks together from there.
//
//	| offset u32 | length u16 | front length u16 | front |
//
// The front is left out if it is that of the record before in the block, and its
// length is then sameFront.
const (
	// PlaceSize is the bytes of a Place.
	PlaceSize = 8
	// TailSize is the bytes of a Loan's Tail.
	TailSize  = 4
	sameFront = 1<<16 - 1

	// borrowedBlock bounds the blocks that are put together: what a seek wastes of
	// one is gathered for nothing.
	borrowedBlock = 16 << 10
	gatherAhead   = 32
)

// Place says where a text lies in a Loan, and how long its record's front is.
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

// Loan is memory that is not the store's. A record is a front, a text of the loan, and perhaps a tail.
type Loan struct {
	Data []byte
	// Unreadable is the error for a fault in reading Data, which may be a mapping.
	Unreadable error
	// KeyLen is how much of every text belongs to the key, or if negative, to the value.
	KeyLen int
	// Tail says that a record ends with the length of its front, as a u32.
	Tail bool
}

// Find returns the place of text, unless it lies elsewhere or its record is too long to borrow.
func (l *Loan) Find(text string, frontLen int) (Place, bool) {
	at := uintptr(unsafe.Pointer(unsafe.StringData(text))) - uintptr(unsafe.Pointer(unsafe.SliceData(l.Data)))
	ok := at < uintptr(len(l.Data)) && len(text) <= min(borrowedBlock-ShortHeader-TailSize-frontLen, len(l.Data)-int(at))
	return NewPlace(uint32(at), len(text), frontLen), ok
}

// overhead is the bytes of a record besides its front and text.
func (l *Loan) overhead() int {
	if l.Tail {
		return ShortHeader + TailSize
	}
	return ShortHeader
}

// KeyLenOf is how much of a text of the given length belongs to the key.
func (l *Loan) KeyLenOf(length int) int {
	if l.KeyLen < 0 {
		return length + l.KeyLen
	}
	return l.KeyLen
}

// Key returns the part of a text that belongs to the key.
func (l *Loan) Key(offset, length uint32) string {
	return word.String(l.Data[offset:][:l.KeyLenOf(int(length))])
}

// Borrower writes one sorted run, which borrows if there is memory for that.
type Borrower struct {
	store *Store
	keep  memory.Size
	run   storedRun

	places []byte // the block being filled
	raw    int    // its size once it is put together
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

// NewBorrower starts a run of records that lie in the loan.
func (s *Store) NewBorrower(loan Loan, keep memory.Size) *Borrower {
	b := &Borrower{store: s, keep: keep}
	b.run.ID, b.run.index, b.run.Borrows, b.run.loan = RunID(s.lastID.Add(1)), new(index), true, loan
	return b
}

// Append adds a record. Its front must stay as it is until Close.
func (b *Borrower) Append(front string, place Place) {
	size := b.run.loan.overhead() + len(front) + int(place.Length())
	if b.raw+size > borrowedBlock {
		b.endBlock()
		b.mark(front, place)
	}
	if b.raw > 0 && front == b.front {
		b.places = binary.LittleEndian.AppendUint64(b.places, uint64(place|NewPlace(0, 0, sameFront)))
	} else {
		b.places = append(binary.LittleEndian.AppendUint64(b.places, uint64(place)), front...)
	}
	b.front, b.place = front, place
	b.raw += size
	b.run.Records++
}

// mark offers the index the block that starts with a record.
func (b *Borrower) mark(front string, place Place) {
	loan := &b.run.loan
	b.keys = append(append(b.keys[:0], b.front...), loan.Key(b.place.Offset(), b.place.Length())...)
	before := len(b.keys)
	b.keys = append(append(b.keys, front...), loan.Key(place.Offset(), place.Length())...)
	b.run.index.offer(word.String(b.keys[:before]), word.String(b.keys[before:]), position{block: len(b.run.blocks)}, b.run.Bytes)
}

func (b *Borrower) endBlock() {
	places := b.places
	b.run.Bytes += int64(b.raw)
	b.run.LongestBlock = max(b.run.LongestBlock, b.raw)
	b.places, b.raw = b.places[:0], 0
	if b.copies == nil {
		if block := b.store.pool.get(len(places), b.keep); block != nil {
			b.run.blocks = append(b.run.blocks, append(block, places...))
			return
		}
		b.copies = b.store.NewWriter(Options{BlockSize: RecordBlock, Sorted: true, Keep: b.keep})
		b.buffer = make([]byte, borrowedBlock)
		for _, block := range b.run.blocks {
			b.copyOut(block)
		}
		b.store.pool.put(b.run.blocks...)
	}
	b.copyOut(places)
}

func (b *Borrower) copyOut(places []byte) {
	block, err := b.run.loan.gather(b.buffer, places)
	b.copies.err = cmp.Or(b.copies.err, err)
	for len(block) > 0 {
		_, _, end := Bounds(block, 0)
		b.copies.Append(block[:end])
		block = block[end:]
	}
}

// Close finishes the run, as Writer's does.
func (b *Borrower) Close() (Run, error) {
	if b.raw > 0 {
		b.endBlock()
	}
	if b.copies != nil {
		return b.copies.Close()
	}
	return b.store.finish(b.run), nil
}

// gather puts a block of places together in buffer.
func (l *Loan) gather(buffer, places []byte) (_ []byte, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			err = l.Unreadable
		}
	}()
	// One half is on its way to the cache while the other is copied.
	var halves [2]struct{ fronts, texts [gatherAhead]string }
	var front string
	data, at, waiting := word.String(l.Data), 0, 0
	for turn := 0; len(places) > 0 || waiting > 0; turn ^= 1 {
		next, now, n := &halves[turn], &halves[turn^1], 0
		for ; n < gatherAhead && len(places) > 0; n++ {
			place := Place(binary.LittleEndian.Uint64(places))
			places = places[PlaceSize:]
			if size := place.FrontLen(); size != sameFront {
				front, places = word.String(places[:size]), places[size:]
			}
			next.fronts[n], next.texts[n] = front, data[place.Offset():][:place.Length()]
		}
		simd.Prefetch(next.texts[:n])
		at, waiting = l.assemble(buffer, at, now.fronts[:waiting], now.texts[:waiting]), n
	}
	return buffer[:at], nil
}

// assemble writes records at buffer[at:], and returns where they end.
func (l *Loan) assemble(buffer []byte, at int, fronts, texts []string) int {
	// Each gap has room for a header, and for the tail of the record before.
	var ends [gatherAhead]uint32
	tail, copied := l.overhead()-ShortHeader, 0
	if len(texts) > 0 {
		copied = simd.Concat(buffer, at-tail, l.overhead(), [][]string{fronts, texts}, 0, ends[:len(texts)])
	}
	for i, text := range texts {
		front, keyLen := fronts[i], l.KeyLenOf(len(text))
		at += PutHeader(buffer[at:], len(front)+keyLen, len(text)-keyLen+tail)
		if i >= copied {
			copy(buffer[at+copy(buffer[at:], front):], text)
		}
		at += len(front) + len(text)
		if l.Tail {
			binary.LittleEndian.PutUint32(buffer[at:], uint32(len(front)))
			at += TailSize
		}
	}
	return at
}
