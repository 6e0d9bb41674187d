package gnusort

import (
	"errors"
	"io"

	"mrx/internal/base/word"
)

// bufferSize is how much is read or written at a time, where there is room.
const bufferSize = 64 << 10

// Disorder is the first line that is out of order.
type Disorder struct {
	Line int64 // from 1
	Text string
}

// Check is sort -c: it returns nil if r is sorted, and under -u also has no two
// equal lines. It holds two lines and their keys; a line of more than longest
// bytes, or a key several times as long, gives a *memory.ShortError.
func (o *Order) Check(r io.Reader, longest int) (*Disorder, error) {
	reader := lineReader{source: r, lineEnd: o.lineEnd, usual: bufferSize}
	var previous, current line
	for number := int64(1); ; number++ {
		text, err := reader.next(longest)
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		key, whole := o.appendKey(emptied(current.key), word.String(text), o.keys, keysAtOnce)
		if !whole {
			if key, err = o.largeKey(key, word.String(text), 3*longest); err != nil {
				return nil, err
			}
		}
		current = line{text, key}
		if order := o.compare(&previous, &current); number > 1 && (order > 0 || order == 0 && o.unique) {
			return &Disorder{Line: number, Text: word.String(text)}, nil
		}
		previous.key, current.key = current.key, previous.key
		if o.lastResort {
			previous.text = append(emptied(previous.text), text...)
		}
	}
}
