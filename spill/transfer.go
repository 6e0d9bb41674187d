package spill

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/storage/scratch"
)

// Between processes, part of a run travels as sections, of which the last is empty.
// Each block stands behind the header that it has in a file. Those in a file go as
// they lie there, still compressed and with the checksum of their writer:
//
//	| blocks in memory u64 | offset of the first in the file u64 | their bytes u64 | CRC-32C u32 | blocks |
const (
	transferFields = 24
	transferHeader = transferFields + 4
)

// The offsets with which what is in no file is checksummed.
const (
	inMemory = -1
	inHead   = -2
)

func headSum(run RunID, head []byte) uint32 {
	return header{}.checksum(run, inHead, head[:transferFields])
}

const (
	// mostTrimmed is the size up to which a range's blocks are mostly other keys.
	mostTrimmed = 2 * RecordBlock
	// sentPerTry is how seldom s2 is tried after it has saved too little.
	sentPerTry = 16
)

// Receiver says in what form blocks are best sent. The zero value takes those in memory raw.
type Receiver struct {
	// Far says that it is another machine. Blocks are then compressed, since cores outrun a link.
	Far bool
	// TakesPacked says that it PacksQuickly, so that packed pages may go as they are.
	TakesPacked bool
}

// wirePackers are apart from the others, whose buffers are larger: any number may wait for a network.
var wirePackers = sync.Pool{New: func() any { return new(packer) }}

type exporter struct {
	Receiver
	w      io.Writer
	id     RunID
	buffer []byte
	packer *packer
	// untried counts down the blocks for which s2 is not tried.
	untried int
	head    [transferHeader + blockHeader]byte
}

// Export writes the blocks that hold the keys of a range, for a Writer to Import. A run that
// borrows or is packed is put together in buffer, which must then hold a RecordBlock.
func (s *Store) Export(w io.Writer, id RunID, keys Range, buffer []byte, to Receiver) error {
	e := &exporter{Receiver: to, w: w, id: id, buffer: buffer, packer: wirePackers.Get().(*packer)}
	defer wirePackers.Put(e.packer)
	if s.codec == job.SpillNone {
		e.Receiver = Receiver{}
	}
	letGo, err := s.Hold(id)
	if err != nil {
		return err
	}
	defer letGo()
	r, err := s.open(id, keys)
	if err != nil {
		return err
	}
	// Blocks in a file go as they lie, unless many small ranges would then each cost a block.
	expands := keys != (Range{}) && r.size <= mostTrimmed && r.run.LongestBlock <= len(e.buffer)
	first, end := r.index.inside(keys)
	for r.at.block < r.end.block || expands && r.at.offset < r.end.offset {
		inside := keys == (Range{}) || r.run.coder == nil && first <= r.at.block && r.at.block < min(end, r.end.block)
		if err := e.writeNext(r, inside); err != nil {
			return err
		}
	}
	if err := e.writeStored(r); err != nil {
		return err
	}
	_, err = e.w.Write(e.section(0, 0, 0))
	return err
}

// section returns the head of one.
func (e *exporter) section(blocks, offset, length int64) []byte {
	for i, n := range [...]int64{blocks, offset, length} {
		binary.LittleEndian.PutUint64(e.head[8*i:], uint64(n))
	}
	binary.LittleEndian.PutUint32(e.head[transferFields:], headSum(e.id, e.head[:]))
	return e.head[:transferHeader]
}

// writeNext writes a reader's next block. Unless that lies inside its range, other keys are left out.
func (e *exporter) writeNext(r *storedReader, inside bool) error {
	size := r.run.expandedSize(r.at.block)
	packed := e.TakesPacked && size > 0 && len(r.run.blocks[r.at.block]) < size // a page of few records may have grown
	triesS2 := e.Far && e.untried <= 0
	e.untried--
	if packed && inside && !triesS2 {
		r.at.block++
		return e.writeBlock(header{raw: size, codec: storedDelta}, r.run.blocks[r.at.block-1])
	}
	raw, err := r.Next(e.buffer)
	if err == nil && !inside {
		raw = trim(raw, r.keys)
	}
	if err != nil || len(raw) == 0 {
		return err
	}
	h := header{raw: len(raw)}
	if triesS2 && len(raw) <= RecordBlock {
		stored, _, err := e.packer.pack(job.SpillS2, raw)
		if err != nil {
			return err
		}
		if otherwise := sizeWithoutS2(r, raw, packed); len(stored) <= otherwise-otherwise/8 && len(stored) < len(raw) {
			h.codec = storedS2
			return e.writeBlock(h, stored)
		}
		e.untried = sentPerTry - 1
	}
	stored := raw
	if packed {
		stored, h.codec = e.packer.packQuickly(raw, true)
	}
	return e.writeBlock(h, stored)
}

// sizeWithoutS2 estimates that of some records of the block which r has just read.
func sizeWithoutS2(r *storedReader, raw []byte, packed bool) int {
	if !packed {
		return len(raw)
	}
	i := r.at.block - 1
	return len(raw) * len(r.run.blocks[i]) / r.run.expandedSize(i)
}

func (e *exporter) writeBlock(h header, stored []byte) error {
	h.stored = len(stored)
	h.sum = h.checksum(e.id, inMemory, stored)
	h.put(e.head[len(e.section(1, 0, 0)):])
	if _, err := e.w.Write(e.head[:]); err != nil {
		return err
	}
	_, err := e.w.Write(stored)
	return err
}

// writeStored writes what a reader has left, which lies in a file.
func (e *exporter) writeStored(r *storedReader) error {
	at, end := r.at.offset, r.end.offset
	if at >= end {
		return nil
	}
	if _, err := e.w.Write(e.section(0, at, end-at)); err != nil {
		return err
	}
	for at < end {
		piece := e.buffer[:min(int64(len(e.buffer)), end-at)]
		if err := r.readAt(piece, at); err != nil {
			return fmt.Errorf("reading %w: %w", scratch.ErrSpace, err)
		}
		if _, err := e.w.Write(piece); err != nil {
			return err
		}
		at += int64(len(piece))
	}
	return nil
}

// trim returns the records of a sorted block that lie in r.
func trim(block []byte, r Range) []byte {
	start, at := 0, 0
	for at < len(block) {
		key, value, end := Bounds(block, at)
		if k := word.String(block[key:value]); k < r.From {
			start = end
		} else if r.To != "" && k >= r.To {
			break
		}
		at = end
	}
	return block[start:at]
}
