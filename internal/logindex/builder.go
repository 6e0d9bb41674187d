package logindex

import (
	"bufio"
	"encoding/binary"

	"mrx/internal/logindex/words"
)

// newFile is a file being written. A failed write is reported again by every later one.
type newFile struct {
	file   File
	buffer *bufio.Writer
	size   int64
}

func (f *newFile) write(p []byte) error {
	f.size += int64(len(p))
	_, err := f.buffer.Write(p)
	return err
}

func (f *newFile) writeExtent(p []byte) (extent, error) {
	x := extent{f.size, int64(len(p)), checksum(p)}
	return x, f.write(p)
}

// finish makes the contents last, and closes the file.
func (f *newFile) finish() error {
	err := f.buffer.Flush()
	if err == nil {
		err = f.file.Sync()
	}
	if closeErr := f.file.Close(); err == nil {
		err = closeErr
	}
	f.file = nil
	return err
}

func (f *newFile) discard() {
	if f != nil && f.file != nil {
		_ = f.file.Close()
		f.file = nil
	}
}

// A segment of up to unlistedBytes of lines has no lists of words. It is read as quickly as they would be.
const unlistedBytes = 512 << 10

// builder writes blocks as segments. Blocks go straight to the segment, and the
// lists of their words follow when it ends.
type builder struct {
	change   *change
	finished []segmentRef

	ref     segmentRef
	file    *newFile
	spool   File
	lists   words.ListWriter
	table   [][]byte
	entries codec
}

func (b *builder) start() (err error) {
	if b.file != nil {
		return nil
	}
	b.ref = segmentRef{number: b.change.number(), version: Version}
	b.lists.NewSpool = func() (words.Spool, error) {
		spool, err := b.change.dir.Create(fileName(b.ref.number, spoolSuffix), b.change.mode)
		if err == nil {
			b.spool = spool
		}
		return spool, err
	}
	b.file, err = b.change.create(fileName(b.ref.number, segmentSuffix))
	return err
}

// data takes some of the stored bytes of the next block.
func (b *builder) data(p []byte) error {
	if err := b.start(); err != nil {
		return err
	}
	return b.file.write(p)
}

// entry ends the block whose bytes were just written.
func (b *builder) entry(entry blockEntry, keys []words.Key) error {
	if b.file == nil || entry.size > b.file.size {
		return errStream
	}
	entry.offset = b.file.size - entry.size
	b.entries.entry(&entry, Version)
	b.ref.add(entry.span)
	b.ref.records = b.ref.records || entry.records
	b.ref.blocks++
	if b.ref.blocks%tablePage == 0 {
		b.endTablePage()
	}
	if err := b.lists.Add(keys); err != nil || !b.lists.Full() {
		return err
	}
	return b.endSegment()
}

func (b *builder) endTablePage() {
	if len(b.entries.data) > 0 {
		b.table, b.entries = append(b.table, b.entries.data), codec{}
	}
}

func (b *builder) block(stored []byte, entry blockEntry, _ int64, keys []words.Key) error {
	if err := b.data(stored); err != nil {
		return err
	}
	return b.entry(entry, keys)
}

func (b *builder) endSegment() (err error) {
	if b.file == nil {
		return nil
	}
	if b.ref.blocks == 0 {
		return errStream
	}
	var footer []byte
	emit := func(first uint64, page []byte) error {
		x, err := b.file.writeExtent(page)
		le := binary.LittleEndian
		footer = le.AppendUint64(le.AppendUint64(footer, first), uint64(x.offset))
		footer = le.AppendUint32(le.AppendUint32(footer, uint32(x.size)), x.crc)
		return err
	}
	if b.ref.bytes > unlistedBytes {
		b.ref.keyBits, err = b.lists.Finish(emit)
	}
	b.ref.wordPageCount = len(footer) / pageRefSize
	b.endTablePage()
	for i := 0; i < len(b.table) && err == nil; i++ {
		err = emit(0, b.table[i])
	}
	if err == nil {
		b.ref.footer, err = b.file.writeExtent(footer)
	}
	if err == nil {
		err = b.file.finish()
	}
	if err != nil {
		return err
	}
	finished := append(b.finished, b.ref)
	b.discard()
	b.finished = finished
	return nil
}

// finish returns the segments that were written, and leaves the builder as new.
func (b *builder) finish() ([]segmentRef, error) {
	err := b.endSegment()
	finished := b.finished
	b.finished = nil
	return finished, err
}

// discard closes what is open, and leaves the builder as new.
func (b *builder) discard() {
	b.file.discard()
	if b.spool != nil {
		_ = b.spool.Close()
		_ = b.change.dir.Remove(fileName(b.ref.number, spoolSuffix)) // or else the next sweep does
	}
	*b = builder{change: b.change}
}
