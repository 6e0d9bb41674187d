package gnusort

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/storage/scratch"
)

// An opener opens an input when its turn comes.
type opener = func() (io.ReadCloser, error)

// Merge is sort -m: it keeps writing the least of the inputs' next lines, the
// earliest input's on a tie, whether or not the inputs are sorted. Lines that
// do not fit in room bytes together give a *memory.ShortError.
//
// The inputs are opened in their order. More than atOnce are merged in passes,
// each into one file in space, which Merge closes. Merging neighbours first
// never changes the result.
func (o *Order) Merge(w io.Writer, inputs []func() (io.ReadCloser, error), atOnce, room int, space *scratch.Space) error {
	var previous *scratch.File
	release := func() {
		if previous != nil {
			_ = previous.Close() // nothing in it is needed any more
		}
	}
	defer release()
	for len(inputs) > atOnce {
		file, err := space.Create()
		if err != nil {
			return err
		}
		inputs, err = o.mergePass(file, inputs, atOnce, room)
		release()
		if previous = file; err != nil {
			return err
		}
	}
	return o.mergeFew(w, inputs, room)
}

// mergePass merges groups of inputs into stretches of file, and returns those.
func (o *Order) mergePass(file *scratch.File, inputs []opener, atOnce, room int) ([]opener, error) {
	var merged []opener
	var offset int64
	for group := range slices.Chunk(inputs, atOnce) {
		if err := o.mergeFew(file, group, room); err != nil {
			return nil, err
		}
		end, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil, err
		}
		stretch := io.NopCloser(io.NewSectionReader(file, offset, end-offset))
		merged, offset = append(merged, func() (io.ReadCloser, error) { return stretch, nil }), end
	}
	return merged, nil
}

// A source is an open input and its next line.
type source struct {
	line
	reader lineReader
	index  int
}

func (s *source) size() int { return len(s.reader.buffer) + cap(s.key) }

// A merger merges inputs that are all open.
type merger struct {
	order  *Order
	queue  []*source // least line first
	out    *bufio.Writer
	inputs int
	room   int
	free   int

	last    []byte // under -u, what tells the latest line written from others
	written bool
}

func (o *Order) mergeFew(w io.Writer, inputs []opener, room int) error {
	size := min(max(room/(4*(len(inputs)+1)), 1), bufferSize)
	m := merger{order: o, out: bufio.NewWriterSize(w, size), inputs: len(inputs), room: room, free: room - size}
	for i, open := range inputs {
		r, err := open()
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }() // it was only read
		m.queue = slices.Insert(m.queue, 0, &source{index: i, reader: lineReader{source: r, lineEnd: o.lineEnd, usual: size}})
		if err := m.advance(); err != nil {
			return err
		}
	}
	for len(m.queue) > 0 {
		if err := m.write(&m.queue[0].line); err != nil {
			return err
		}
		if err := m.advance(); err != nil {
			return err
		}
	}
	return m.out.Flush()
}

// advance reads the next line of the first source and moves it to its place.
func (m *merger) advance() error {
	s := m.queue[0]
	m.free += s.size()
	text, err := s.reader.next(max(m.free, 0))
	if err != nil {
		return m.dropFirst(err)
	}
	key, whole := m.order.appendKey(emptied(s.key), word.String(text), m.order.keys, keysAtOnce)
	if !whole {
		if key, err = m.order.largeKey(key, word.String(text), m.room); err != nil {
			return m.short(len(text))
		}
	}
	s.line = line{text, key}
	if m.free -= s.size(); m.free < 0 && len(text)+len(s.key) > s.size()+m.free {
		return m.short(len(text))
	}
	others := m.queue[1:]
	place, _ := slices.BinarySearchFunc(others, s, m.compare)
	copy(m.queue, others[:place])
	m.queue[place] = s
	return nil
}

// dropFirst retires the first source, and returns the error if it did not just end.
func (m *merger) dropFirst(err error) error {
	s := m.queue[0]
	m.queue = slices.Delete(m.queue, 0, 1)
	if short, ok := errors.AsType[*memory.ShortError](err); ok && !errors.Is(s.reader.err, short) {
		return m.short(int(short.Need))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// short asks for the room that a line of this size would take in every input and
// in the output, with its keys, in buffers that grow by doubling.
func (m *merger) short(size int) error {
	need := 2 * size * (1 + len(m.order.keys)) * (m.inputs + 1)
	return &memory.ShortError{What: "a merge of long lines", Need: memory.Size(max(need, 2*m.room))}
}

func (m *merger) compare(a, b *source) int {
	if order := m.order.compare(&a.line, &b.line); order != 0 {
		return order
	}
	return a.index - b.index
}

func (m *merger) write(l *line) error {
	if m.order.unique {
		identity := l.key
		if m.order.lastResort {
			identity = l.text
		}
		if m.written && string(identity) == string(m.last) {
			return nil
		}
		if m.free += cap(m.last); len(identity) > max(m.free, cap(m.last)) {
			return m.short(len(identity))
		}
		m.last, m.written = append(emptied(m.last), identity...), true
		m.free -= cap(m.last)
	}
	if _, err := m.out.Write(l.text); err != nil {
		return err
	}
	return m.out.WriteByte(m.order.lineEnd)
}
