package logindex

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"sync"

	"mrx/internal/logindex/linetime"
)

// DamageError is a part of an index that is not as it was written.
type DamageError struct {
	File    string
	Problem error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the index is damaged: %s: %v; restore it from a copy, or index the logs into a new directory", e.File, e.Problem)
}

var errMalformed = errors.New("its contents are malformed")

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli()) }

// codec writes the values that index files are made of, or reads them. So one method
// gives a layout for both. After a failure it reads zeros, and need only be asked at the end.
type codec struct {
	data            []byte // what is written, or yet to be read
	reading, failed bool
}

func decoderOf(data []byte) *codec { return &codec{data: data, reading: true} }

// require fails unless what has been read makes sense.
func (c *codec) require(ok bool) {
	if c.reading && !ok {
		c.data, c.failed = nil, true
	}
}

// end reports whether all was read, and nothing is left.
func (c *codec) end() error {
	if c.failed || len(c.data) > 0 {
		return errMalformed
	}
	return nil
}

func (c *codec) put(v uint64) { c.data = binary.AppendUvarint(c.data, v) }

// take reads a number that is no greater than most.
func (c *codec) take(most uint64) uint64 {
	v, n := binary.Uvarint(c.data)
	c.require(n > 0 && v <= most)
	if c.failed {
		return 0
	}
	c.data = c.data[n:]
	return v
}

// upTo codes a number from 0 to most.
func upTo[T int | int64 | uint32 | uint64](c *codec, v *T, most T) {
	if c.reading {
		*v = T(c.take(uint64(most)))
	} else {
		c.put(uint64(*v))
	}
}

// list codes a number of items, each of a byte at least, and then those.
func list[T any](c *codec, items *[]T, code func(*T)) {
	n := len(*items)
	upTo(c, &n, len(c.data))
	for i := 0; i < n && !c.failed; i++ {
		if c.reading {
			*items = append(*items, *new(T))
		}
		code(&(*items)[i])
	}
}

func (c *codec) uint(v *uint64)        { upTo(c, v, math.MaxUint64) }
func (c *codec) uint32(v *uint32)      { upTo(c, v, math.MaxUint32) }
func (c *codec) count(v *int64)        { upTo(c, v, 1<<60) }
func (c *codec) time(t *linetime.Time) { c.int((*int64)(t)) }

func (c *codec) int(v *int64) {
	if c.reading {
		zigzag := c.take(math.MaxUint64)
		*v = int64(zigzag>>1) ^ -int64(zigzag&1)
	} else {
		c.data = binary.AppendVarint(c.data, *v)
	}
}

func (c *codec) bool(b *bool) {
	switch {
	case c.reading:
		*b = c.take(1) == 1
	case *b:
		c.put(1)
	default:
		c.put(0)
	}
}

func (c *codec) string(s *string) {
	n := len(*s)
	upTo(c, &n, len(c.data))
	c.require(n <= len(c.data))
	if !c.reading {
		c.data = append(c.data, *s...)
	} else if !c.failed {
		*s, c.data = string(c.data[:n]), c.data[n:]
	}
}

func (c *codec) date(d *linetime.Date) {
	upTo(c, &d.Year, math.MaxInt16)
	upTo(c, &d.Day, 366)
}

// extent is a stretch of a file, with the checksum of its bytes.
type extent struct {
	offset, size int64
	crc          uint32
}

func (c *codec) extent(x *extent) {
	c.count(&x.offset)
	c.count(&x.size)
	c.uint32(&x.crc)
}

// span sums up some lines.
type span struct {
	lines, untimed int64
	bytes          int64
	first, last    linetime.Time // the least and the greatest, if any line has a time
}

func (s *span) timed() bool { return s.lines > s.untimed }

func (s *span) add(other span) {
	switch {
	case !s.timed():
		s.first, s.last = other.first, other.last
	case other.timed():
		s.first, s.last = min(s.first, other.first), max(s.last, other.last)
	}
	s.lines, s.untimed, s.bytes = s.lines+other.lines, s.untimed+other.untimed, s.bytes+other.bytes
}

// spanAt is that of lines that all have the time t, or none.
func spanAt(t linetime.Time, lines int64) span {
	if !t.Known() {
		return span{lines: lines, untimed: lines}
	}
	return span{lines: lines, first: t, last: t}
}

func (c *codec) span(s *span) {
	c.count(&s.lines)
	c.count(&s.untimed)
	c.count(&s.bytes)
	c.time(&s.first)
	duration := s.last - s.first
	c.time(&duration)
	if c.reading {
		s.last = s.first + duration
	}
}
