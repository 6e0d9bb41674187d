package reducestage

import (
	"encoding/binary"
	"slices"

	"mrx/internal/base/word"
)

// deque is a queue, or a stack, of any number of strings. Only its two ends are
// in memory. A string that it returns is valid until its next call.
type deque struct {
	task        *Task
	segmentSize int
	count       int64
	front, back segment
	middle      []*spool // a segment each
}

// segment holds strings that can be taken from either end:
//
//	| length u32 | bytes | length u32 | ...
type segment struct {
	data  []byte
	start int
}

const lengthSize = 4

func (s *segment) empty() bool { return s.start == len(s.data) }

func (s *segment) clear() { s.data, s.start = s.data[:0], 0 }

// push adds, at the back, the string that the pieces make up.
func (d *deque) push(pieces ...string) error {
	if len(d.back.data) >= d.segmentSize {
		if err := d.retireBack(); err != nil {
			return err
		}
	}
	var size uint32
	for _, piece := range pieces {
		size += uint32(len(piece))
	}
	data := binary.LittleEndian.AppendUint32(d.back.data, size)
	for _, piece := range pieces {
		data = append(data, piece...)
	}
	d.back.data = binary.LittleEndian.AppendUint32(data, size)
	d.count++
	return nil
}

// retireBack makes room at the back.
func (d *deque) retireBack() error {
	defer d.back.clear()
	if d.front.empty() && len(d.middle) == 0 {
		d.front, d.back = d.back, d.front
		return nil
	}
	s := newSpool(d.task)
	d.middle = append(d.middle, s)
	s.writer.Put(word.String(d.back.data[d.back.start:]))
	return s.close()
}

// popFront removes the oldest string. There must be one.
func (d *deque) popFront() (string, error) {
	switch {
	case !d.front.empty():
	case len(d.middle) == 0:
		d.front, d.back = d.back, d.front
		d.back.clear()
	default:
		first := d.middle[0]
		d.middle = d.middle[1:]
		if err := d.front.load(first); err != nil {
			return "", err
		}
	}
	rest := d.front.data[d.front.start:]
	size := int(binary.LittleEndian.Uint32(rest))
	d.front.start += size + 2*lengthSize
	d.count--
	return word.String(rest[lengthSize:][:size]), nil
}

// last returns the newest string. There must be one.
func (d *deque) last() (string, error) {
	switch n := len(d.middle); {
	case !d.back.empty():
	case n == 0:
		d.front, d.back = d.back, d.front
	default:
		last := d.middle[n-1]
		d.middle = d.middle[:n-1]
		if err := d.back.load(last); err != nil {
			return "", err
		}
	}
	end := len(d.back.data) - lengthSize
	return word.String(d.back.data[end-int(binary.LittleEndian.Uint32(d.back.data[end:])) : end]), nil
}

// popBack removes the newest string. There must be one.
func (d *deque) popBack() (string, error) {
	last, err := d.last()
	if err == nil {
		d.back.data = d.back.data[:len(d.back.data)-len(last)-2*lengthSize]
		d.count--
	}
	return last, err
}

// load moves a spooled segment back into memory.
func (s *segment) load(from *spool) error {
	defer from.drop()
	s.data, s.start = slices.Grow(s.data[:0], int(from.run.Bytes)), 0
	for block, err := range from.blocks {
		if err != nil {
			return err
		}
		s.data = append(s.data, block...)
	}
	return nil
}

func (d *deque) clear() {
	for _, s := range d.middle {
		s.drop()
	}
	d.front.clear()
	d.back.clear()
	d.middle, d.count = nil, 0
}
