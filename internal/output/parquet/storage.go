package parquet

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/word"
	"mrx/internal/job"
)

// storage is the part of a type that shows in its pages. Chunks of one storage may stand in one column.
type storage struct {
	Kind     int8        `thrift:"1"` // a job.Kind; Thrift has no unsigned numbers
	Physical format.Type `thrift:"2"`
	Width    int         `thrift:"3"` // of a value in a list
	Scale    int         `thrift:"4"`
	Unsigned bool        `thrift:"5"`
}

func storageOf(t job.ColumnType) storage {
	s := storage{Kind: int8(t.Kind), Scale: t.Scale, Unsigned: t.Unsigned}
	narrow := t.Kind == job.KindInteger && t.Bits <= 32 || t.Kind == job.KindDecimal && t.Precision <= digits32 ||
		t.Kind == job.KindTimeOfDay && t.Scale == 3 || t.Kind == job.KindDate || t.Kind == job.KindNull
	switch {
	case narrow:
		s.Physical, s.Width = format.Int32, 4
	case t.Kind == job.KindDecimal && t.Precision > digits64:
		s.Physical, s.Width = format.FixedLenByteArray, max(16, int(math.Ceil((float64(t.Precision)*math.Log2(10)+1)/8)))
	case t.Kind == job.KindInteger || t.Kind == job.KindDecimal || t.Kind == job.KindTimeOfDay || t.Kind == job.KindTimestamp:
		s.Physical, s.Width = format.Int64, 8
	case t.Kind == job.KindFloat && t.Bits == 64:
		s.Physical, s.Width = format.Double, 8
	case t.Kind == job.KindFloat && t.Bits == 32:
		s.Physical, s.Width = format.Float, 4
	case t.Kind == job.KindFloat:
		s.Physical, s.Width = format.FixedLenByteArray, 2
	case t.Kind == job.KindUUID:
		s.Physical, s.Width = format.FixedLenByteArray, 16
	case t.Kind == job.KindBoolean:
		s.Physical, s.Width = format.Boolean, 1
	default:
		s.Physical = format.ByteArray
	}
	return s
}

func (s storage) kind() job.Kind { return job.Kind(s.Kind) }

// isWord reports whether a value is a little-endian number of up to 64 bits.
func (s storage) isWord() bool { return 0 < s.Width && s.Width <= 8 }

// rank maps such values to numbers that are in Parquet's order.
func (s storage) rank(value string) uint64 {
	n := word.Load(value) << (64 - 8*s.Width)
	switch {
	case s.Unsigned:
		return n
	case s.kind() == job.KindFloat && int64(n) < 0:
		return ^n
	}
	return n ^ 1<<63
}

// compare is Parquet's order of two stored values.
func (s storage) compare(a, b string) int {
	switch {
	case s.isWord():
		return cmp.Compare(s.rank(a), s.rank(b))
	case s.kind() == job.KindDecimal && a[0] != b[0]:
		return cmp.Compare(int8(a[0]), int8(b[0]))
	}
	return strings.Compare(a, b)
}

// longestBound keeps long values out of the footer.
const longestBound = 256

// bounds returns a value that no entry is below and one that none is above, if there are such.
func (s storage) bounds(entries *list) (low, high string, ok bool) {
	if entries.len() == 0 {
		return "", "", false
	}
	low, high = s.extremes(entries)
	if s.kind() == job.KindFloat && word.Load(low) == 0 {
		low = low[1:] + "\x80" // the format wants a lower bound of zero to be negative
	}
	if len(low) > longestBound {
		end := longestBound
		for end > 0 && !utf8.RuneStart(low[end]) {
			end--
		}
		low = low[:end]
	}
	if len(high) > longestBound {
		// The next character after one of ASCII leaves UTF-8 valid.
		end := strings.LastIndexFunc(high[:longestBound], func(r rune) bool { return r < utf8.RuneSelf-1 })
		if end < 0 {
			return "", "", false
		}
		high = high[:end] + string(rune(high[end]+1))
	}
	return strings.Clone(low), strings.Clone(high), true
}

func (s storage) extremes(entries *list) (low, high string) {
	low, high = entries.at(0), entries.at(0)
	data := word.String(entries.data)
	switch {
	case s.Physical == format.Int64 && !s.Unsigned:
		least, most := int64(math.MaxInt64), int64(math.MinInt64)
		for rest := entries.data; len(rest) >= 8; rest = rest[8:] {
			n := int64(binary.LittleEndian.Uint64(rest))
			least, most = min(least, n), max(most, n)
		}
		return string(binary.LittleEndian.AppendUint64(nil, uint64(least))), string(binary.LittleEndian.AppendUint64(nil, uint64(most)))
	case s.Physical == format.Int32 && !s.Unsigned:
		least, most := int32(math.MaxInt32), int32(math.MinInt32)
		for rest := entries.data; len(rest) >= 4; rest = rest[4:] {
			n := int32(binary.LittleEndian.Uint32(rest))
			least, most = min(least, n), max(most, n)
		}
		return string(binary.LittleEndian.AppendUint32(nil, uint32(least))), string(binary.LittleEndian.AppendUint32(nil, uint32(most)))
	case s.isWord():
		least, most := s.rank(low), s.rank(high)
		for ; data != ""; data = data[s.Width:] {
			if rank := s.rank(data[:s.Width]); rank < least {
				least, low = rank, data[:s.Width]
			} else if rank > most {
				most, high = rank, data[:s.Width]
			}
		}
	case s.Width == 0:
		// The first bytes settle most comparisons.
		least, most, start := prefix(low), prefix(high), uint32(0)
		for _, end := range entries.ends {
			value := data[start+4 : end]
			if front := prefix(value); front <= least && value < low {
				least, low = front, value
			} else if front >= most && value > high {
				most, high = front, value
			}
			start = end
		}
	default:
		for i := range entries.len() {
			if value := entries.at(i); s.compare(value, low) < 0 {
				low = value
			} else if s.compare(value, high) > 0 {
				high = value
			}
		}
	}
	return low, high
}

func prefix(s string) uint64 { return bits.ReverseBytes64(word.Load(s)) }
