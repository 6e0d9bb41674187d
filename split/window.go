package split

import (
	"io"
	"os"

	"github.com/edsrzf/mmap-go"

	"mrx/internal/base/memory"
	"mrx/split/format"
)

// window is a bounded, moving view of one input.
type window interface {
	// view returns up to want bytes from offset, fewer only if the input ends
	// or fails there. They are valid until the next call. An error comes with
	// the bytes before it.
	view(offset int64, want int) ([]byte, format.Edge, error)
}

// clip cuts data, which is followed by edge, to want bytes.
func clip(data []byte, want int, edge format.Edge) ([]byte, format.Edge, error) {
	if len(data) > want {
		return data[:want], format.More, nil
	}
	return data, edge, nil
}

// mapAlignment suits every page size.
const mapAlignment = 64 << 10

// mappedWindow maps a stretch of a file at a time, as mapped pages count as resident.
type mappedWindow struct {
	file    *os.File
	size    int64
	stretch int
	start   int64
	mapping mmap.MMap
	charged memory.Size // its longest mapping
}

func (w *mappedWindow) view(offset int64, want int) ([]byte, format.Edge, error) {
	if offset >= w.size {
		return nil, format.End, nil
	}
	end := min(offset+int64(want), w.size)
	if offset < w.start || end > w.start+int64(len(w.mapping)) {
		w.unmap()
		w.start = offset &^ (mapAlignment - 1)
		length := min(max(end-w.start, int64(w.stretch)), w.size-w.start)
		if more := memory.Size(length) - w.charged; more > 0 {
			memory.TrackOffHeap(more)
			w.charged += more
		}
		var err error
		if w.mapping, err = mmap.MapRegion(w.file, int(length), mmap.RDONLY, 0, w.start); err != nil {
			return nil, format.More, err
		}
	}
	data := w.mapping[offset-w.start : end-w.start]
	if end == w.size {
		return data, format.End, nil
	}
	return data, format.More, nil
}

func (w *mappedWindow) close() {
	w.unmap()
	memory.TrackOffHeap(-w.charged)
}

func (w *mappedWindow) unmap() {
	if w.mapping != nil {
		memory.Unmap(&w.mapping)
	}
}

const (
	// readAhead is the room that a readWindow has beyond one view, so that it
	// seldom has to move what it holds.
	readAhead = 256 << 10
	leastRead = 64 << 10
)

// readWindow reads an input from front to end. Offsets must not go back.
type readWindow struct {
	source io.Reader
	buffer []byte
	start  int64 // the offset of buffer[0]
	err    error
	// goesOn says that the source is a chunk of an input that does not end with it.
	goesOn bool
}

func (w *readWindow) view(offset int64, want int) ([]byte, format.Edge, error) {
	if offset > w.start+int64(len(w.buffer)) {
		w.skipTo(offset)
	}
	at := int(offset - w.start)
	// One byte more tells whether the input ends with the view.
	for len(w.buffer)-at <= want && w.err == nil {
		if at+want >= cap(w.buffer) {
			room := w.buffer[:0]
			if want+readAhead > cap(room) {
				room = make([]byte, 0, want+readAhead)
			}
			w.buffer, w.start, at = append(room, w.buffer[at:]...), offset, 0
		}
		var n int
		n, w.err = w.source.Read(w.buffer[len(w.buffer):min(cap(w.buffer), max(at+want+1, len(w.buffer)+leastRead))])
		w.buffer = w.buffer[:len(w.buffer)+n]
	}
	if data := w.buffer[at:]; len(data) <= want && w.err != io.EOF {
		return data, format.More, w.err
	}
	if w.goesOn {
		return clip(w.buffer[at:], want, format.Boundary)
	}
	return clip(w.buffer[at:], want, format.End)
}

func (w *readWindow) skipTo(offset int64) {
	gap := offset - w.start - int64(len(w.buffer))
	w.buffer, w.start = w.buffer[:0], offset
	if seeker, ok := w.source.(*io.SectionReader); ok && w.err == nil {
		_, w.err = seeker.Seek(gap, io.SeekCurrent)
	} else if w.err == nil {
		_, w.err = io.CopyN(io.Discard, w.source, gap)
	}
}

// chunkWindow views a chunk that starts at the given offset of its stream.
type chunkWindow struct {
	*Chunk
	start int64
}

func (w chunkWindow) view(offset int64, want int) ([]byte, format.Edge, error) {
	edge := format.Boundary
	if w.Last {
		edge = format.End
	}
	return clip(w.Data[offset-w.start:], want, edge)
}
