package pairs

import (
	"encoding/binary"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/command/aggregate"
	"mrx/internal/command/keyfield"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
)

const lengthBytes = 4

// Layout is how a pair lies in a record. If pairs are ordered by the bytes of
// their keys alone, the record's key is theirs. If not, they are wrapped:
//
//	plain:   | part | key   |  value |
//	wrapped: | part | order |  key | value | length of key, u32 |
type Layout struct {
	// PartBytes is the length of the part's number, which may be 0.
	PartBytes int
	Wrapped   bool
}

// Pair returns the pair in a record whose key is data[:keyLen].
func (l Layout) Pair(data string, keyLen int) (key, value string) {
	if !l.Wrapped {
		return data[l.PartBytes:keyLen], data[keyLen:]
	}
	end := len(data) - lengthBytes
	valueAt := keyLen + int(binary.LittleEndian.Uint32(word.Bytes(data[end:])))
	return data[keyLen:valueAt], data[valueAt:end]
}

// GroupLen is the length of the front of a record's key that all the records of a
// pair's key share, or -1 if that is all of it. It does not serve Hadoop's comparator.
func (l Layout) GroupLen(key string) int {
	if end := strings.IndexByte(key, 0); l.Wrapped && end >= 0 {
		return end + 1
	}
	return -1
}

// Encoder lays out pairs as records. What it returns is valid until the same call is made again.
type Encoder struct {
	Layout
	hadoop                  job.Hadoop
	partitioner, comparator *keyfield.Spec

	numbers                []byte
	arena                  column.Arena
	parts, orders, lengths []string
	pieces                 [][]string
}

// NewEncoder returns an Encoder. hadoop is nil in mrx run.
func NewEncoder(layout Layout, hadoop *job.Hadoop) (e *Encoder, err error) {
	e = &Encoder{Layout: layout}
	if hadoop == nil {
		return e, nil
	}
	e.hadoop = *hadoop
	if hadoop.Partitioner != nil {
		e.partitioner, err = keyfield.Parse(*hadoop.Partitioner)
	}
	if hadoop.Comparator != nil && err == nil {
		e.comparator, err = keyfield.Parse(*hadoop.Comparator)
	}
	return e, err
}

// HadoopParts returns the number of each key's part, as it leads a record.
func (e *Encoder) HadoopParts(keys []string) []string {
	e.numbers, e.parts = column.Resize(e.numbers, len(keys)*e.PartBytes), column.Resize(e.parts, len(keys))
	for i, key := range keys {
		var part uint32
		switch {
		case e.partitioner != nil:
			part = e.partitioner.Part(key, e.hadoop.Reducers)
		case e.hadoop.OffsetKeys:
			part = keyfield.OffsetPart(key, e.hadoop.Reducers)
		default:
			part = keyfield.HashPart(key, e.hadoop.Reducers)
		}
		number := e.numbers[i*e.PartBytes:][:e.PartBytes]
		binary.BigEndian.PutUint32(number, part)
		e.parts[i] = word.String(number)
	}
	return e.parts
}

// Encode returns the records of b as pieces to be joined row by row, and how
// many of those make the key. within orders the pairs of one key.
func (e *Encoder) Encode(b *Batch, parts []string, within [][]string) (pieces [][]string, inKey int) {
	e.pieces = e.pieces[:0]
	if e.PartBytes > 0 {
		e.pieces = append(e.pieces, parts)
	}
	if !e.Wrapped {
		e.pieces = append(e.pieces, b.Keys, b.Values)
		return e.pieces, len(e.pieces) - 1
	}
	e.arena.Reset()
	e.orders, e.lengths = column.Resize(e.orders, len(b.Keys)), column.Resize(e.lengths, len(b.Keys))
	for i, key := range b.Keys {
		order := e.arena.Tail(len(key) + 64)
		if e.comparator != nil {
			order = e.comparator.AppendOrder(order, key)
		}
		// Hadoop leaves the order of keys that tie open; here equal ones stay together.
		order = sortkey.AppendBytes(order, key)
		if e.hadoop.Aggregate {
			order = append(order, aggregate.Item(key, b.Values[i])...)
		}
		e.orders[i] = e.arena.Keep(order)
		e.lengths[i] = e.arena.Keep(binary.LittleEndian.AppendUint32(e.arena.Tail(lengthBytes), uint32(len(key))))
	}
	e.pieces = append(append(e.pieces, e.orders), within...)
	inKey = len(e.pieces)
	e.pieces = append(e.pieces, b.Keys, b.Values, e.lengths)
	return e.pieces, inKey
}
