package command

import (
	"bytes"
	"io"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// Lines reads a stream as blocks of whole lines.
type Lines struct {
	Source io.Reader
	// CR makes a carriage return end a line too, unless an LF follows.
	CR bool
	// Longest bounds a line, and What names one that is longer.
	Longest memory.Size
	What    string

	buffer     []byte
	start, end int // of what is read and not yet given
	err        error
}

// Next returns the next lines with their ends as they are, or io.EOF. The last
// line of all may have no end. The caller may change them until the next call.
func (l *Lines) Next() ([]byte, error) {
	l.start, l.end = 0, copy(l.buffer, l.buffer[l.start:l.end])
	for l.err == nil {
		if l.end == len(l.buffer) {
			if l.end >= max(int(l.Longest), transferSize) {
				return nil, l.tooLong()
			}
			size := max(min(2*l.end, int(l.Longest)), transferSize)
			l.buffer = append(make([]byte, 0, size), l.buffer...)[:size]
		}
		from := max(0, l.end-1)
		var n int
		n, l.err = l.Source.Read(l.buffer[l.end:min(l.end+transferSize, len(l.buffer))])
		l.end += n
		if whole := l.whole(l.buffer[from:l.end]); whole > 0 {
			l.start = from + whole
			return l.buffer[:l.start], nil
		}
	}
	l.start = l.end
	if l.err != io.EOF || l.end == 0 {
		return nil, l.err
	}
	return l.buffer[:l.end], nil
}

// whole is the length of data up to the last line end that is certain.
func (l *Lines) whole(data []byte) (n int) {
	// Searching forward is many times faster, which counts inside a long line.
	if bytes.IndexByte(data, '\n') >= 0 {
		n = bytes.LastIndexByte(data, '\n') + 1
	}
	if l.CR && n < len(data) {
		n += bytes.LastIndexByte(data[n:len(data)-1], '\r') + 1
	}
	return n
}

// tooLong reads on to the end of the line, to say how much memory would do.
func (l *Lines) tooLong() error {
	short := &memory.ShortError{What: l.What, Need: memory.Size(l.end)}
	for short.Need <= memory.LongestRecord {
		n, err := l.Source.Read(l.buffer[:transferSize])
		if end := bytes.IndexByte(l.buffer[:n], '\n'); end >= 0 {
			n, err = end+1, io.EOF
		}
		short.Need += memory.Size(n)
		if err != nil {
			break
		}
	}
	return short
}

// WithLF rewrites a block of Lines in place, so that every line ends with an LF.
func (l *Lines) WithLF(block []byte) []byte {
	if l.CR {
		kept, rest := block[:0], block
		for cr := bytes.IndexByte(rest, '\r'); cr >= 0; cr = bytes.IndexByte(rest, '\r') {
			kept = append(append(kept, rest[:cr]...), '\n')
			rest = bytes.TrimPrefix(rest[cr+1:], []byte{'\n'})
		}
		if len(kept) > 0 {
			block = append(kept, rest...)
		}
	}
	if block[len(block)-1] != '\n' {
		block = append(block, '\n')
	}
	return block
}

// eachLines hands a program's output to take, a batch of lines at a time.
func eachLines(stdout io.Reader, c Call, take func([]string) error) error {
	reader := Lines{Source: stdout, CR: c.Hadoop != nil, Longest: c.Longest, What: "a line of " + c.name()}
	ends, lines := make([]uint32, column.BatchRows+simd.Slack), make([]string, column.BatchRows+simd.Slack)
	for {
		block, err := reader.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for block = reader.WithLF(block); len(block) > 0; {
			text, n, start := word.String(block), simd.LineEnds(ends, block, '\n'), uint32(0)
			for i, end := range ends[:n] {
				lines[i], start = text[start:end], end
			}
			if err := take(lines[:n]); err != nil {
				return err
			}
			block = block[start:]
		}
	}
}
