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

// encoder appends the values that index files are made of.
type encoder []byte

func (e *encoder) uint(v uint64)        { *e = binary.AppendUvarint(*e, v) }
func (e *encoder) count(v int64)        { e.uint(uint64(v)) }
func (e *encoder) int(v int64)          { *e = binary.AppendVarint(*e, v) }
func (e *encoder) time(t linetime.Time) { e.int(int64(t)) }

func (e *encoder) string(s string) {
	e.count(int64(len(s)))
	*e = append(*e, s...)
}

func (e *encoder) date(d linetime.Date) {
	e.count(int64(d.Year))
	e.count(int64(d.Day))
}

func (e *encoder) bool(b bool) {
	if b {
		e.uint(1)
	} else {
		e.uint(0)
	}
}

// decoder reads what an encoder wrote. After a failure it gives zeros, so a
// reader need only ask at the end.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) require(ok bool) {
	if !ok {
		d.rest, d.failed = nil, true
	}
}

// end reports whether all was read, and nothing is left.
func (d *decoder) end() error {
	if d.failed || len(d.rest) > 0 {
		return errMalformed
	}
	return nil
}

func (d *decoder) uint() uint64 {
	v, n := binary.Uvarint(d.rest)
	d.require(n > 0)
	if d.failed {
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) upTo(most int64) int64 {
	v := d.uint()
	d.require(v <= uint64(most))
	if d.failed {
		return 0
	}
	return int64(v)
}

func (d *decoder) int() int64 {
	v := d.uint()
	return int64(v>>1) ^ -int64(v&1)
}

func (d *decoder) count() int64        { return d.upTo(1 << 60) }
func (d *decoder) bool() bool          { return d.upTo(1) == 1 }
func (d *decoder) time() linetime.Time { return linetime.Time(d.int()) }

func (d *decoder) checksum() uint32 { return uint32(d.upTo(math.MaxUint32)) }

func (d *decoder) date() linetime.Date {
	return linetime.Date{Year: int(d.upTo(math.MaxInt16)), Day: int(d.upTo(366))}
}

// length reads the number of items that follow, each of a byte at least.
func (d *decoder) length() int { return int(d.upTo(int64(max(len(d.rest)-1, 0)))) }

func (d *decoder) string() string {
	n := d.length()
	d.require(n <= len(d.rest))
	if d.failed {
		return ""
	}
	s := string(d.rest[:n])
	d.rest = d.rest[n:]
	return s
}

// extent is a stretch of a file, with the checksum of its bytes.
type extent struct {
	offset, size int64
	crc          uint32
}

func (e *encoder) extent(x extent) {
	e.count(x.offset)
	e.count(x.size)
	e.uint(uint64(x.crc))
}

func (d *decoder) extent() extent {
	return extent{offset: d.count(), size: d.count(), crc: d.checksum()}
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

func (e *encoder) span(s span) {
	e.count(s.lines)
	e.count(s.untimed)
	e.count(s.bytes)
	e.time(s.first)
	e.int(int64(s.last - s.first))
}

func (d *decoder) span() span {
	s := span{lines: d.count(), untimed: d.count(), bytes: d.count(), first: d.time()}
	s.last = s.first + d.time()
	return s
}
