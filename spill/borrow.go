package spill

import (
	"encoding/binary"
	"runtime/debug"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

// A run that borrows lies in memory, and holds only where each record is in its
// Loan. A Reader puts its blocks together from there.
//
//	| offset u32 | length u32 |
const (
	placeSize = 8
	// LongestBorrowed bounds such a record, and borrowedBlock the blocks that are
	// put together: what a seek wastes of one is gathered for nothing.
	LongestBorrowed = borrowedBlock - ShortHeader
	borrowedBlock   = 16 << 10
	gatherAhead     = 32
)

// Loan is memory that is not the store's, whose records are each a key and then a value.
type Loan struct {
	Data []byte
	// Unreadable is the error for a fault in reading Data, which may be a mapping.
	Unreadable error
	// KeyLen is the length of every key, or if negative, that of every value.
	KeyLen int
}

func (l *Loan) keyLen(length int) int {
	if l.KeyLen < 0 {
		return length + l.KeyLen
	}
	return l.KeyLen
}

// Key returns the key of the record at a place.
func (l *Loan) Key(offset, length uint32) string {
	return word.String(l.Data[offset:][:l.keyLen(int(length))])
}

// Borrower writes one sorted run that borrows.
type Borrower struct {
	store *Store
	keep  memory.Size
	run   storedRun
	block []byte
	raw   int // of block, once it is put together
	full  bool
}

// Reserve counts memory that runs will borrow as theirs, unless they would then take more than limit.
func (s *Store) Reserve(size, limit memory.Size) bool { return s.pool.reserve(size, limit) }

// NewBorrower starts a run of records that lie in the loan.
func (s *Store) NewBorrower(loan Loan, keep memory.Size) *Borrower {
	b := &Borrower{store: s, keep: keep}
	b.run.ID, b.run.index, b.run.Borrows, b.run.loan = RunID(s.lastID.Add(1)), new(index), true, loan
	return b
}

// Append adds the record at a place.
func (b *Borrower) Append(offset, length uint32) {
	if b.raw+ShortHeader+int(length) > borrowedBlock || len(b.block) == cap(b.block) {
		b.nextBlock(offset, length)
	}
	b.block = binary.LittleEndian.AppendUint64(b.block, uint64(length)<<32|uint64(offset))
	b.raw += ShortHeader + int(length)
}

func (b *Borrower) nextBlock(offset, length uint32) {
	const size = 1 << 10
	if b.raw > 0 {
		last := binary.LittleEndian.Uint64(b.block[len(b.block)-placeSize:])
		b.endBlock()
		before, first := b.run.loan.Key(uint32(last), uint32(last>>32)), b.run.loan.Key(offset, length)
		b.run.index.offer(before, first, position{block: len(b.run.blocks)}, b.run.Bytes)
	}
	if !b.full {
		b.block = b.store.pool.get(size, b.keep)
	}
	b.full = b.full || b.block == nil
	if b.full {
		b.block = make([]byte, 0, size)
	}
}

func (b *Borrower) endBlock() {
	if !b.full {
		b.run.blocks = append(b.run.blocks, b.block)
	}
	b.run.Records += int64(len(b.block) / placeSize)
	b.run.Bytes += int64(b.raw)
	b.run.LongestBlock, b.raw = max(b.run.LongestBlock, b.raw), 0
}

// Close finishes the run, or reports that there is none because memory is full.
func (b *Borrower) Close() (Run, bool) {
	if b.raw > 0 {
		b.endBlock()
	}
	run := b.store.finish(b.run)
	if b.full {
		b.store.Release(run.ID)
	}
	return run, !b.full
}

// gather puts a block of places together in buffer.
func (l *Loan) gather(buffer, places []byte) (_ []byte, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			err = l.Unreadable
		}
	}()
	var halves [2][gatherAhead]string
	var ends [gatherAhead]uint32
	var now []string
	data, at := word.String(l.Data), 0
	for turn := 0; len(places) > 0 || len(now) > 0; turn ^= 1 {
		next := halves[turn][:min(len(places)/placeSize, gatherAhead)]
		for i := range next {
			place := binary.LittleEndian.Uint64(places[i*placeSize:])
			next[i] = data[uint32(place):][:place>>32]
		}
		simd.Prefetch(next)
		copied := simd.Concat(buffer, at, ShortHeader, [][]string{now}, 0, ends[:len(now)])
		for i, record := range now {
			keyLen := l.keyLen(len(record))
			at += PutHeader(buffer[at:], keyLen, len(record)-keyLen)
			if i >= copied {
				copy(buffer[at:], record)
			}
			at += len(record)
		}
		now, places = next, places[len(next)*placeSize:]
	}
	return buffer[:at], nil
}
