// Package spill keeps runs: sequences of blocks that stay in memory while there
// is room and go to scratch files after that. A run is written once by one
// goroutine, and then read by any number of them.
//
// A block holds whole records, or plain bytes in a run of finished output:
//
//	record: | key length u16 | value length u16 | key | value |
//	long:   | ff ff ff ff | key length u32 | value length u32 | key | value |
//
// so the key "ab" with the value "c" is 02 00 01 00 61 62 63. Integers are
// little-endian. See block.go for how a block is stored in a file.
package spill

import (
	"encoding/binary"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/processor"
	"mrx/internal/base/word"
)

const (
	// ShortHeader starts a record whose key and value are each below 32 KiB.
	ShortHeader = 4
	longHeader  = 12
	longMark    = 1<<32 - 1

	// MaxHeader is the most bytes that a record adds to its key and value.
	MaxHeader = longHeader
)

// headerSize is the bytes that a record adds to its key and value.
func headerSize(keyLen, valueLen int) int {
	if keyLen|valueLen < 1<<15 {
		return ShortHeader
	}
	return longHeader
}

// PutHeader starts a record at the front of dst, and returns where its key goes.
func PutHeader(dst []byte, keyLen, valueLen int) int {
	if headerSize(keyLen, valueLen) == ShortHeader {
		binary.LittleEndian.PutUint32(dst, uint32(keyLen|valueLen<<16))
		return ShortHeader
	}
	binary.LittleEndian.PutUint32(dst, longMark)
	binary.LittleEndian.PutUint64(dst[ShortHeader:], uint64(keyLen)|uint64(valueLen)<<32)
	return longHeader
}

// Bounds returns where the key starts, the value starts and the value ends, for
// the record at block[at:].
func Bounds(block []byte, at int) (key, value, end int) {
	lengths := binary.LittleEndian.Uint32(block[at:])
	key, value, end = at+ShortHeader, int(lengths&0xffff), int(lengths>>16)
	if lengths == longMark {
		long := binary.LittleEndian.Uint64(block[key:])
		key, value, end = at+longHeader, int(uint32(long)), int(long>>32)
	}
	return key, key + value, key + value + end
}

// Decode points entries at the leading records of a block. It returns how many, and the rest of the block.
func Decode(entries []bytesort.Entry, block []byte) (n int, rest []byte) {
	at := 0
	if processor.HasVectors {
		n, at = decodeVector(entries, block)
	}
	for ; n < len(entries) && at < len(block); n++ {
		key, value, end := Bounds(block, at)
		entries[n], at = bytesort.NewEntry(word.String(block[key:end]), value-key), end
	}
	return n, block[at:]
}

// Encoded returns, with its header, a record that Decode has found.
func Encoded(e *bytesort.Entry) string {
	return e.WithHeader(headerSize(int(e.KeyLen), int(e.Size-e.KeyLen)))
}
