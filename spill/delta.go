package spill

import (
	"math/bits"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/processor"
)

// Neighbours in a sorted run have many bytes alike in the same places: their headers,
// the fronts of their keys, and the parts of their values that never vary. The delta
// codec leaves those out. It sees a record with its header, and writes
//
//	short:  | size u8 | for each 64 bytes: a bit for each that has changed | those bytes |
//	long:   | 0 | the record |
//
// A byte has changed if the last short record of the block that reached its place had
// another there, or if there was none and it is not zero.
const (
	longestDelta = 255
	deltaStride  = 64
	// deltaSlack is the room that the codec needs beyond a record's own size.
	deltaSlack = 1 + (longestDelta+7)/8 + deltaStride
)

// delta is the latest byte at each place of a record. It is zero at the start of a block.
type delta [longestDelta + 1]byte

// PacksQuickly reports whether the codec is worth its time. Without AVX-512 it is only read.
func PacksQuickly() bool { return processor.HasCompress }

// pack appends as many of the records as dst has the capacity for, and returns their number and size.
func (d *delta) pack(dst []byte, records []string) (_ []byte, n, size int) {
	for ; n < len(records); n++ {
		if processor.HasCompress {
			taken, raw, stored := packVector(d, dst[len(dst):cap(dst)], records[n:])
			dst, n, size = dst[:len(dst)+stored], n+taken, size+raw
		}
		if n == len(records) || len(records[n])+deltaSlack > cap(dst)-len(dst) {
			break
		}
		dst, size = d.packOne(dst, records[n]), size+len(records[n])
	}
	return dst, n, size
}

func (d *delta) packOne(dst []byte, record string) []byte {
	if len(record) > longestDelta {
		return append(append(dst, 0), record...)
	}
	dst = append(dst, byte(len(record)))
	for start := 0; start < len(record); start += deltaStride {
		end, mask := min(len(record), start+deltaStride), len(dst)
		dst = append(dst, make([]byte, (end-start+7)/8)...)
		for i := start; i < end; i++ {
			if d[i] != record[i] {
				dst[mask+(i-start)/8] |= 1 << (i % 8)
				d[i], dst = record[i], append(dst, record[i])
			}
		}
	}
	return dst
}

// packDelta packs a block of records into dst, or reports that they do not fit.
func packDelta(dst, block []byte) (stored []byte, fits bool) {
	var d delta
	var entries [64]bytesort.Entry
	var records [len(entries)]string
	for len(block) > 0 {
		var n, packed int
		n, block = Decode(entries[:], block)
		for i := range n {
			records[i] = Encoded(&entries[i])
		}
		if dst, packed, _ = d.pack(dst, records[:n]); packed < n {
			return nil, false
		}
	}
	return dst, true
}

// unpackDelta expands a block to the front of dst. It returns nil if the block is damaged or too long.
func unpackDelta(dst, stored []byte) []byte {
	var d delta
	at := 0
	for len(stored) > 0 {
		if processor.HasCompress {
			read, written := unpackVector(&d, dst[at:], stored)
			if read > len(stored) {
				return nil
			}
			stored, at = stored[read:], at+written
			if len(stored) == 0 {
				break
			}
		}
		var record []byte
		if record, stored = d.unpackOne(stored); record == nil || len(record) > len(dst)-at {
			return nil
		}
		at += copy(dst[at:], record)
	}
	return dst[:at]
}

// unpackOne returns the first record of stored, or nil if it is cut short.
func (d *delta) unpackOne(stored []byte) (record, rest []byte) {
	size, rest := int(stored[0]), stored[1:]
	if size == 0 {
		if len(rest) < MaxHeader {
			return nil, nil
		}
		if _, _, end := Bounds(rest, 0); end <= len(rest) {
			return rest[:end], rest[end:]
		}
		return nil, nil
	}
	for start := 0; start < size; start += deltaStride {
		places := d[start:min(size, start+deltaStride)]
		maskSize := (len(places) + 7) / 8
		if maskSize > len(rest) {
			return nil, nil
		}
		var changed uint64
		for i, b := range rest[:maskSize] {
			changed |= uint64(b) << (8 * i)
		}
		changed, rest = changed&(1<<len(places)-1), rest[maskSize:]
		if bits.OnesCount64(changed) > len(rest) {
			return nil, nil
		}
		for ; changed != 0; changed, rest = changed&(changed-1), rest[1:] {
			places[bits.TrailingZeros64(changed)] = rest[0]
		}
	}
	return d[:size], rest
}
