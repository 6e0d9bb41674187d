package logindex

import (
	"encoding/binary"
	"errors"
	"io"

	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
	"mrx/internal/storage/frames"
)

// A packer's stream is a series of frames. The Data among them is the stored bytes of blocks.
const (
	stretchFrame = 'S' // comes before the blocks that hold its lines
	keysFrame    = 'K' // the keys of a block's words, each as a u32
	entryFrame   = 'B' // its entry

	// unnumberedTail marks a tail until the update gives it a number.
	unnumberedTail = 1
)

var errStream = errors.New("a task's packed lines are malformed")

// stretch tells an update what a packer has read.
type stretch struct {
	source            string
	offset, size      int64
	sum, head         sum
	lines, unreadable int64
	last              linetime.Time // of the last line with a stamp; see carry
	inherits          bool          // the first line has the time that the source had reached
	tail              bool          // it is one line without an LF
	unjoined          bool          // the log was given --record-start, and is not of that kind
	yearless          linetime.Yearless
	style             linetime.Style
}

func (c *codec) stretch(s *stretch) {
	c.string(&s.source)
	c.count(&s.offset)
	c.count(&s.size)
	c.sum(&s.sum)
	c.sum(&s.head)
	c.count(&s.lines)
	c.count(&s.unreadable)
	c.time(&s.last)
	c.bool(&s.inherits)
	c.bool(&s.tail)
	c.bool(&s.unjoined)
	c.date(&s.yearless.First)
	c.date(&s.yearless.Last)
	place := s.style.Place.Code()
	c.uint32(&place)
	s.style.Place = linetime.PlaceOf(place)
	c.time(&s.style.Start)
}

type streamWriter struct {
	w       io.Writer
	content codec
	head    []byte
}

func (w *streamWriter) frame(kind byte, content []byte) error {
	w.head = frames.AppendHead(w.head[:0], kind, len(content))
	if _, err := w.w.Write(w.head); err != nil {
		return err
	}
	_, err := w.w.Write(content)
	return err
}

// flush writes the content as a frame, and empties it.
func (w *streamWriter) flush(kind byte) error {
	content := w.content.data
	w.content.data = content[:0]
	return w.frame(kind, content)
}

func (w *streamWriter) stretch(s stretch) error {
	w.content.stretch(&s)
	return w.flush(stretchFrame)
}

func (w *streamWriter) block(stored []byte, entry blockEntry, inheritors int64, keys []words.Key) error {
	if err := w.frame(frames.Data, stored); err != nil {
		return err
	}
	for _, key := range keys {
		w.content.data = binary.LittleEndian.AppendUint32(w.content.data, uint32(key))
	}
	if err := w.flush(keysFrame); err != nil {
		return err
	}
	w.content.entry(&entry, Version)
	w.content.count(&inheritors)
	return w.flush(entryFrame)
}
