package spill

import (
	"encoding/binary"
	"fmt"
	"io"
)

// Between processes, part of a run travels as its blocks, each behind the header
// that it has in a file. Those in a file go as they lie there, still compressed
// and with the checksum of their writer:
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

// Export writes the blocks that hold the keys of r, for a Writer to Import.
func (s *Store) Export(w io.Writer, id RunID, r Range, buffer []byte) error {
	letGo, err := s.Hold(id)
	if err != nil {
		return err
	}
	defer letGo()
	reader, err := s.open(id, r)
	if err != nil {
		return err
	}
	run, from, to := reader.run, reader.at, reader.end
	blocks := run.blocks[from.block:max(from.block, to.block)]
	length := max(0, to.offset-from.offset)
	var head [transferHeader]byte
	for i, n := range [...]int64{int64(len(blocks)), from.offset, length} {
		binary.LittleEndian.PutUint64(head[8*i:], uint64(n))
	}
	binary.LittleEndian.PutUint32(head[transferFields:], headSum(id, head[:]))
	if _, err := w.Write(head[:]); err != nil {
		return err
	}
	for _, block := range blocks {
		h := header{stored: len(block), raw: len(block)}
		h.sum = h.checksum(id, inMemory, block)
		h.put(head[:])
		if _, err := w.Write(head[:blockHeader]); err != nil {
			return err
		}
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
	for at := from.offset; at < to.offset; {
		piece := buffer[:min(int64(len(buffer)), to.offset-at)]
		if err := reader.readAt(piece, at); err != nil {
			return fmt.Errorf("reading scratch space (--tmp): %w", err)
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
		at += int64(len(piece))
	}
	return nil
}

// Import adds what another store has exported of the given run. Its errors are
// those of r and of what r holds; the Writer's own are given by Err and Close.
func (w *Writer) Import(r io.Reader, run Run) error {
	var head [transferHeader]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(head[transferFields:]) != headSum(run.ID, head[:]) {
		return fmt.Errorf("%w: a transfer's head has the wrong checksum", ErrDamaged)
	}
	field := func(i int) int64 { return int64(binary.LittleEndian.Uint64(head[8*i:])) }
	for range field(0) {
		if _, err := w.importBlock(r, run, inMemory); err != nil {
			return err
		}
	}
	for offset, end := field(1), field(1)+field(2); offset < end; {
		stored, err := w.importBlock(r, run, offset)
		if err != nil {
			return err
		}
		offset += blockHeader + int64(stored)
	}
	return nil
}

func (w *Writer) importBlock(r io.Reader, run Run, offset int64) (int, error) {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	head := p.room(blockHeader)
	if _, err := io.ReadFull(r, head); err != nil {
		return 0, err
	}
	h := parseHeader(head)
	if err := h.possible(run); err != nil {
		return 0, err
	}
	var raw []byte
	alone := h.raw > cap(w.block)-len(w.block) && !w.nextBlock(h.raw)
	if w.own != nil && h.codec != storedRaw {
		return h.stored, w.importPacked(r, h, run.ID, offset, p.room(h.stored))
	}
	if alone {
		raw = make([]byte, h.raw)
	} else {
		raw = w.block[len(w.block):][:h.raw]
	}
	stored := raw[:h.stored]
	if h.codec != storedRaw {
		stored = p.room(h.stored)
	}
	if _, err := io.ReadFull(r, stored); err != nil {
		return 0, err
	}
	if err := p.verify(h, run.ID, offset, raw, stored); err != nil {
		return 0, err
	}
	if alone {
		w.seal(raw, false)
	} else {
		w.block = w.block[:len(w.block)+h.raw]
	}
	return h.stored, nil
}

// importPacked puts a compressed block in the run's file without expanding it.
func (w *Writer) importPacked(r io.Reader, h header, from RunID, offset int64, stored []byte) error {
	if _, err := io.ReadFull(r, stored); err != nil {
		return err
	}
	if err := h.check(from, offset, stored); err != nil {
		return err
	}
	w.endBlock()
	if w.count(h.raw); w.err == nil {
		w.fail(w.spillStored(h, stored))
	}
	return nil
}
