package spill

import (
	"encoding/binary"
	"fmt"
	"io"

	"mrx/internal/base/word"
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
	letGo, err := s.Hold(id)
	if err != nil {
		return err
	}
	defer letGo()
	reader, err := s.open(id, r)
	if err != nil {
		return err
	}
	if reader.run.Borrows || r != (Range{}) && reader.size <= mostTrimmed && reader.run.LongestBlock <= len(buffer) {
		err = reader.exportTrimmed(w, r, buffer)
	} else {
		err = reader.exportWhole(w, r, buffer)
	}
	if err != nil {
		return err
	}
	return writeSection(w, id, nil, 0, 0)
}

// writeSection writes all but the bytes that lie in a file.
func writeSection(w io.Writer, id RunID, blocks [][]byte, offset, length int64) error {
	var head [transferHeader]byte
	for i, n := range [...]int64{int64(len(blocks)), offset, length} {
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
	return nil
}

// exportWhole trims only what is in memory. Blocks in a file go as they lie.
func (r *storedReader) exportWhole(w io.Writer, keys Range, buffer []byte) error {
	for r.at.block < r.end.block && (keys != Range{} || r.at.block < r.run.packed) {
		block, err := r.Next(buffer)
		if keys != (Range{}) {
			block = trim(block, keys)
		}
		if err == nil && len(block) > 0 {
			err = writeSection(w, r.run.ID, [][]byte{block}, 0, 0)
		}
		if err != nil {
			return err
		}
	}
	from, to := r.at, r.end.atLeast(r.at)
	if from == to {
		return nil
	}
	if err := writeSection(w, r.run.ID, r.run.blocks[from.block:to.block], from.offset, to.offset-from.offset); err != nil {
		return err
	}
	for at := from.offset; at < to.offset; {
		piece := buffer[:min(int64(len(buffer)), to.offset-at)]
		if err := r.readAt(piece, at); err != nil {
			return fmt.Errorf("reading %w: %w", scratch.ErrSpace, err)
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
		at += int64(len(piece))
	}
	return nil
}

// exportTrimmed sends just the records of keys, or many small ranges would each cost a block.
func (r *storedReader) exportTrimmed(w io.Writer, keys Range, buffer []byte) error {
	for {
		block, err := r.Next(buffer)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if block = trim(block, keys); len(block) > 0 {
			if err := writeSection(w, r.run.ID, [][]byte{block}, 0, 0); err != nil {
				return err
			}
		}
	}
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
