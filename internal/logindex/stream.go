package logindex

import (
	"encoding/binary"
	"errors"
	"io"

	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
)

// A packer's stream is a series of frames: | kind | length u32 | content |.
const (
	stretchFrame = 'S' // comes before the blocks that hold its lines
	dataFrame    = 'D' // a block's stored bytes
	keysFrame    = 'K' // the keys of its words, each as a u32
	entryFrame   = 'B' // its entry

	frameHeader = 5
	// maxFrame bounds all frames but data, which is not held.
	maxFrame = 4 * words.MaxKeys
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

type streamWriter struct {
	w       io.Writer
	content encoder
	header  [frameHeader]byte
}

func (w *streamWriter) frame(kind byte, content []byte) error {
	w.header[0] = kind
	binary.LittleEndian.PutUint32(w.header[1:], uint32(len(content)))
	if _, err := w.w.Write(w.header[:]); err != nil {
		return err
	}
	_, err := w.w.Write(content)
	return err
}

func (w *streamWriter) stretch(s stretch) error {
	e := &w.content
	*e = (*e)[:0]
	e.string(s.source)
	e.count(s.offset)
	e.count(s.size)
	e.sum(s.sum)
	e.sum(s.head)
	e.count(s.lines)
	e.count(s.unreadable)
	e.time(s.last)
	e.bool(s.inherits)
	e.bool(s.tail)
	e.bool(s.unjoined)
	e.date(s.yearless.First)
	e.date(s.yearless.Last)
	e.uint(uint64(s.style.Place.Code()))
	e.time(s.style.Start)
	return w.frame(stretchFrame, *e)
}

func (d *decoder) stretch() stretch {
	return stretch{
		source: d.string(), offset: d.count(), size: d.count(), sum: d.sum(), head: d.sum(), lines: d.count(), unreadable: d.count(),
		last: d.time(), inherits: d.bool(), tail: d.bool(), unjoined: d.bool(), yearless: linetime.Yearless{First: d.date(), Last: d.date()},
		style: linetime.Style{Place: linetime.PlaceOf(uint32(d.uint())), Start: d.time()},
	}
}

func (w *streamWriter) block(stored []byte, entry blockEntry, inheritors int64, keys []words.Key) error {
	if err := w.frame(dataFrame, stored); err != nil {
		return err
	}
	w.content = w.content[:0]
	for _, key := range keys {
		w.content = binary.LittleEndian.AppendUint32(w.content, uint32(key))
	}
	if err := w.frame(keysFrame, w.content); err != nil {
		return err
	}
	w.content = w.content[:0]
	w.content.entry(entry)
	w.content.count(inheritors)
	return w.frame(entryFrame, w.content)
}

// streamReader finds the frames in bytes that are cut anywhere.
type streamReader struct {
	held    []byte // the frame so far; of data, only the header
	missing int    // from the content
}

// feed gives visit each whole frame, and data in pieces as it comes.
func (r *streamReader) feed(p []byte, visit func(kind byte, content []byte) error) error {
	for len(p) > 0 {
		if n := min(frameHeader-len(r.held), len(p)); n > 0 {
			r.held, p = append(r.held, p[:n]...), p[n:]
			if len(r.held) < frameHeader {
				return nil
			}
			r.missing = int(binary.LittleEndian.Uint32(r.held[1:]))
			if r.held[0] != dataFrame && r.missing > maxFrame {
				return errStream
			}
		}
		kind, content := r.held[0], p[:min(r.missing, len(p))]
		p, r.missing = p[len(content):], r.missing-len(content)
		if kind != dataFrame {
			r.held = append(r.held, content...)
			content = r.held[frameHeader:]
		}
		if r.missing == 0 {
			r.held = r.held[:0]
		}
		if r.missing == 0 || kind == dataFrame {
			if err := visit(kind, content); err != nil {
				return err
			}
		}
	}
	return nil
}
