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

// mostTrimmed is the size up to which a range's blocks are mostly other keys.
const mostTrimmed = 2 * RecordBlock

// Export writes the blocks that hold the keys of r, for a Writer to Import.
// A run that borrows or is packed is put together in buffer, which must then hold a RecordBlock.
func (s *Store) Export(w io.Writer, id RunID, r Range, buffer []byte) error {
	return s.export(&exporter{w: w, buffer: buffer}, id, r)
}

// wirePackers are apart from the others, whose buffers are larger: any number may wait for a network.
var wirePackers = sync.Pool{New: func() any { return new(packer) }}

// ExportPacked is Export for another machine. It also compresses the records that were not
// spilled, unless the job has no codec, since a machine's cores outrun its link.
func (s *Store) ExportPacked(w io.Writer, id RunID, r Range, buffer []byte) error {
	e := &exporter{w: w, buffer: buffer}
	if s.codec != job.SpillNone {
		e.packer = wirePackers.Get().(*packer)
		defer wirePackers.Put(e.packer)
	}
	return s.export(e, id, r)
}

type exporter struct {
	w      io.Writer
	buffer []byte
	packer *packer // or nil
	// incompressible counts down the blocks that are sent without a try.
	incompressible int
	head           [transferHeader + blockHeader]byte
}

func (s *Store) export(e *exporter, id RunID, keys Range) error {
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
	for r.at.block < r.end.block || expands && r.at.offset < r.end.offset {
		block, err := r.Next(e.buffer)
		if err == nil && keys != (Range{}) {
			block = trim(block, keys)
		}
		if err == nil && len(block) > 0 {
			err = e.writeBlock(id, block)
		}
		if err != nil {
			return err
		}
	}
	if err := e.writeStored(r); err != nil {
		return err
	}
	_, err = e.w.Write(e.section(id, 0, 0, 0))
	return err
}

// section returns the head of one.
func (e *exporter) section(id RunID, blocks, offset, length int64) []byte {
	for i, n := range [...]int64{blocks, offset, length} {
		binary.LittleEndian.PutUint64(e.head[8*i:], uint64(n))
	}
	binary.LittleEndian.PutUint32(e.head[transferFields:], headSum(id, e.head[:]))
	return e.head[:transferHeader]
}

func (e *exporter) writeBlock(id RunID, block []byte) (err error) {
	h := header{raw: len(block)}
	if e.incompressible--; e.packer != nil && e.incompressible < 0 && len(block) <= RecordBlock {
		if block, h.codec, err = e.packer.pack(job.SpillS2, block); err != nil {
			return err
		}
		if h.codec == storedRaw {
			e.incompressible = 7
		}
	}
	h.stored = len(block)
	h.sum = h.checksum(id, inMemory, block)
	h.put(e.head[len(e.section(id, 1, 0, 0)):])
	if _, err := e.w.Write(e.head[:]); err != nil {
		return err
	}
	_, err = e.w.Write(block)
	return err
}

// writeStored writes what a reader has left, which lies in a file.
func (e *exporter) writeStored(r *storedReader) error {
	at, end := r.at.offset, r.end.offset
	if at >= end {
		return nil
	}
	if _, err := e.w.Write(e.section(r.run.ID, 0, at, end-at)); err != nil {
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
