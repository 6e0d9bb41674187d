package gnusort

import (
	"bytes"
	"errors"
	"io"

	"mrx/internal/base/memory"
)

// A line is a line's text, without its end, and its key.
type line struct{ text, key []byte }

// compare orders two lines in full, the last resort included.
func (o *Order) compare(a, b *line) int {
	if order := bytes.Compare(a.key, b.key); order != 0 || !o.lastResort {
		return order
	}
	if o.reverse {
		return bytes.Compare(b.text, a.text)
	}
	return bytes.Compare(a.text, b.text)
}

// A lineReader cuts a stream into lines, in a buffer that is large only while a
// line needs it to be.
type lineReader struct {
	source  io.Reader
	lineEnd byte
	usual   int // the size of the buffer for ordinary lines
	buffer  []byte
	unread  []byte
	err     error
}

// next returns a line that is valid until the next call, or io.EOF.
func (r *lineReader) next(longest int) ([]byte, error) {
	for searched := 0; ; {
		if i := bytes.IndexByte(r.unread[searched:], r.lineEnd); i >= 0 && searched+i <= longest {
			text := r.unread[:searched+i]
			r.unread = r.unread[len(text)+1:]
			return text, nil
		}
		switch searched = len(r.unread); {
		case searched > longest:
			return nil, r.tooLong()
		case r.err == nil:
			r.fill(longest)
		case searched > 0 && errors.Is(r.err, io.EOF):
			text := r.unread
			r.unread = nil
			return text, nil
		default:
			return nil, r.err
		}
	}
}

// fill reads more, after the start of a line that is no longer than longest.
func (r *lineReader) fill(longest int) {
	held := len(r.unread)
	if held == cap(r.unread) {
		switch {
		case held < r.usual && len(r.buffer) != r.usual:
			r.buffer = make([]byte, r.usual)
		case held == len(r.buffer):
			r.buffer = make([]byte, held+min(held, longest-held+1))
		}
		r.unread = r.buffer[:copy(r.buffer, r.unread)]
	}
	var n int
	n, r.err = r.source.Read(r.unread[held:cap(r.unread)])
	r.unread = r.unread[:held+n]
}

// tooLong reads to the end of the line, to say how much room it needs.
func (r *lineReader) tooLong() error {
	for size := 0; ; {
		i := bytes.IndexByte(r.unread, r.lineEnd)
		if i < 0 {
			size += len(r.unread)
		}
		if i >= 0 || r.err != nil || size > int(memory.LongestRecord) {
			return &memory.ShortError{What: "a line", Need: memory.Size(size + max(i, 0))}
		}
		var n int
		n, r.err = r.source.Read(r.buffer)
		r.unread = r.buffer[:n]
	}
}
