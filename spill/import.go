package spill

import (
	"encoding/binary"
	"fmt"
	"io"
)

// Import adds what another store has exported of the given run. Its errors are
// those of r and of what r holds; the Writer's own are given by Err and Close.
// A Sorted writer builds an index of its own.
func (w *Writer) Import(r io.Reader, run Run) error {
	for {
		var head [transferHeader]byte
		if _, err := io.ReadFull(r, head[:]); err != nil {
			return err
		}
		if binary.LittleEndian.Uint32(head[transferFields:]) != headSum(run.ID, head[:]) {
			return fmt.Errorf("%w: a transfer's head has the wrong checksum", ErrDamaged)
		}
		field := func(i int) int64 { return int64(binary.LittleEndian.Uint64(head[8*i:])) }
		blocks, offset, length := field(0), field(1), field(2)
		if blocks == 0 && length == 0 {
			return nil
		}
		for range blocks {
			if _, err := w.importBlock(r, run, inMemory); err != nil {
				return err
			}
		}
		for end := offset + length; offset < end; {
			stored, err := w.importBlock(r, run, offset)
			if err != nil {
				return err
			}
			offset += blockHeader + int64(stored)
		}
	}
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
	if page := w.pageFor(h); page != nil {
		return h.stored, w.importPage(r, h, run.ID, offset, page)
	}
	var raw []byte
	alone := h.raw > cap(w.block)-len(w.block) && !w.nextBlock(h.raw)
	if w.own != nil && h.codec != storedRaw && !w.Sorted {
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
	switch {
	case w.own != nil && len(w.block) == 0 && w.Sorted:
		// It had to be expanded for the index, and need not be compressed again.
		w.last = lastRecord(raw)
		w.mark(raw)
		w.addStored(h, stored)
	case alone:
		if w.Sorted {
			w.last = lastRecord(raw)
		}
		w.seal(raw, false)
	default:
		if w.Sorted {
			w.last = len(w.block) + lastRecord(raw)
		}
		w.block = w.block[:len(w.block)+h.raw]
	}
	return h.stored, nil
}

// lastRecord is where the last record of a block starts.
func lastRecord(block []byte) (start int) {
	for at := 0; at < len(block); _, _, at = Bounds(block, at) {
		start = at
	}
	return start
}

// importPacked puts a compressed block in the run's file without expanding it.
func (w *Writer) importPacked(r io.Reader, h header, from RunID, offset int64, stored []byte) error {
	if err := h.read(r, from, offset, stored); err != nil {
		return err
	}
	w.endBlock()
	w.addStored(h, stored)
	return nil
}

// pageFor returns room in which a block can stay packed, or nil.
func (w *Writer) pageFor(h header) []byte {
	if h.codec != storedDelta || w.Sorted || w.own != nil || !PacksQuickly() {
		return nil
	}
	return w.store.pool.get(max(h.stored, packedPage), w.Keep)
}

// importPage is importPacked for a run that is still in memory.
func (w *Writer) importPage(r io.Reader, h header, from RunID, offset int64, page []byte) error {
	if err := h.read(r, from, offset, page[:h.stored]); err != nil {
		w.store.pool.put(page)
		return err
	}
	w.endBlock()
	w.addPage(page[:h.stored], h.raw)
	return nil
}

// read fills stored with the block that follows h, and checks it.
func (h header) read(r io.Reader, from RunID, offset int64, stored []byte) error {
	if _, err := io.ReadFull(r, stored); err != nil {
		return err
	}
	return h.check(from, offset, stored)
}

func (w *Writer) addStored(h header, stored []byte) {
	w.count(h.raw)
	if w.err == nil {
		w.fail(w.spillStored(h, stored))
	}
}
