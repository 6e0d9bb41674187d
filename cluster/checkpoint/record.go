package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"io"
	"os"
)

// A piece's file holds a task's runs, and behind them its record:
//
//	| runs | record, as gob | where the record starts u64 | CRC-32C u32 |
//
// The checksum covers the piece's name and the record. The runs' blocks have their
// own, which are seeded with identities that the record holds.
const trailerSize = 12

// longestRecord keeps a damaged trailer from using up the memory.
const longestRecord = 16 << 20

type record interface{ taskRecord | outputRecord }

func sumOf(n name, encoded []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli)
	return crc32.Update(crc32.Checksum(n[:], table), table, encoded)
}

func writeRecord[R record](w io.WriterAt, start int64, n name, r R) (end int64, _ error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return 0, err
	}
	trailed := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(encoded.Bytes(), uint64(start)), sumOf(n, encoded.Bytes()))
	_, err := w.WriteAt(trailed, start)
	return start + int64(len(trailed)), err
}

// readRecord reports false unless the record is as it was written.
func readRecord[R record](file *os.File, n name) (r R, ok bool) {
	end, err := file.Seek(-trailerSize, io.SeekEnd)
	var trailer [trailerSize]byte
	if err == nil {
		_, err = file.ReadAt(trailer[:], end)
	}
	start := int64(binary.LittleEndian.Uint64(trailer[:]))
	if err != nil || start < 0 || start > end || end-start > longestRecord {
		return r, false
	}
	encoded := make([]byte, end-start)
	if _, err := file.ReadAt(encoded, start); err != nil || sumOf(n, encoded) != binary.LittleEndian.Uint32(trailer[8:]) {
		return r, false
	}
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&r)
	return r, err == nil
}
