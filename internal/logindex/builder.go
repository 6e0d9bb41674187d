package logindex

import (
	"bufio"
	"encoding/binary"
	"slices"

	"mrx/internal/logindex/words"
)

// A segment ends with the run that reaches one of these. They bound the memory
// that writing and searching it take.
const (
	segmentBlocks = words.MostBlocks / 2
	segmentRuns   = 256
	segmentWords  = 256 << 20 // bytes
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

// spooledRun is where a run's pages lie in the spool.
type spooledRun struct {
	base, count int
	offset      int64
	sizes       []uint32
}

// builder writes runs as segments. Blocks go straight to the segment, and the
// pages of words to a spool, from which they are merged when the segment ends.
type builder struct {
	change   *change
	finished []segmentRef

	ref         segmentRef
	file, spool *newFile
	spoolName   string
	table       [][]byte
	entries     encoder
	runs        []spooledRun
	run         spooledRun
}

func (b *builder) start() (err error) {
	if b.file != nil {
		return nil
	}
	b.ref = segmentRef{number: b.change.number()}
	b.spoolName = fileName(b.ref.number, spoolSuffix)
	if b.spool, err = b.change.create(b.spoolName); err == nil {
		b.file, err = b.change.create(fileName(b.ref.number, segmentSuffix))
	}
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
func (b *builder) entry(entry blockEntry) error {
	if b.file == nil || entry.size > b.file.size || b.ref.blocks == words.MostBlocks {
		return errStream
	}
	entry.offset = b.file.size - entry.size
	b.entries.entry(entry)
	b.ref.add(entry.span)
	b.run.count++
	if b.ref.blocks++; b.ref.blocks%tablePage == 0 {
		b.endTablePage()
	}
	return nil
}

func (b *builder) endTablePage() {
	if len(b.entries) > 0 {
		b.table, b.entries = append(b.table, slices.Clone(b.entries)), b.entries[:0]
	}
}

func (b *builder) block(stored []byte, entry blockEntry, _ int64) error {
	if err := b.data(stored); err != nil {
		return err
	}
	return b.entry(entry)
}

func (b *builder) page(page []byte) error {
	if b.run.count == 0 {
		return errStream
	}
	b.run.sizes = append(b.run.sizes, uint32(len(page)))
	return b.spool.write(page)
}

func (b *builder) endRun() error {
	if b.run.count == 0 {
		return nil
	}
	b.runs, b.run = append(b.runs, b.run), spooledRun{base: b.ref.blocks, offset: b.spool.size}
	if len(b.runs) < segmentRuns && b.ref.blocks < segmentBlocks && b.spool.size < segmentWords {
		return nil
	}
	return b.endSegment()
}

func (b *builder) endSegment() error {
	if b.file == nil {
		return nil
	}
	if b.run.count > 0 {
		return errStream
	}
	var footer []byte
	emit := func(first words.Key, page []byte) error {
		x, err := b.file.writeExtent(page)
		le := binary.LittleEndian
		footer = le.AppendUint64(le.AppendUint64(footer, uint64(first)), uint64(x.offset))
		footer = le.AppendUint32(le.AppendUint32(footer, uint32(x.size)), x.crc)
		return err
	}
	err := b.mergeWords(&words.PageWriter{Emit: emit})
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
	b.spool.discard()
	_ = b.change.dir.Remove(b.spoolName) // or else the next sweep does
	*b = builder{change: b.change, finished: append(b.finished, b.ref)}
	return nil
}

func (b *builder) mergeWords(w *words.PageWriter) error {
	if err := b.spool.buffer.Flush(); err != nil {
		return err
	}
	runs := make([]words.Run, len(b.runs))
	for i, run := range b.runs {
		var page []byte
		runs[i] = words.Run{Base: run.base, Count: run.count, NextPage: func() ([]byte, error) {
			if len(run.sizes) == 0 {
				return nil, nil
			}
			size := int(run.sizes[0])
			page = slices.Grow(page[:0], size+words.PageSize/16)[:size]
			_, err := b.spool.file.ReadAt(page, run.offset)
			run.offset, run.sizes = run.offset+int64(size), run.sizes[1:]
			return page, err
		}}
	}
	return words.Merge(w, runs)
}

// finish returns the segments that were written, and leaves the builder as new.
func (b *builder) finish() ([]segmentRef, error) {
	err := b.endSegment()
	finished := b.finished
	b.finished = nil
	return finished, err
}

func (b *builder) discard() {
	b.file.discard()
	b.spool.discard()
}
