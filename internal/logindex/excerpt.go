package logindex

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"mrx/internal/storage"
)

// Excerpt is a Log's lines in some blocks of one segment. It has all that another
// process needs to read them, but for the segment's bytes. Those have their checksums
// from here, so no other version of the index can be taken for the one that was opened.
type Excerpt struct {
	Choice
	// Name, Log and Computed are the label of its lines.
	Name     string
	Log      uint64
	Computed bool
	// Whole says that it is all of a Log, from its header on.
	Whole bool
	// Size is a guess at the bytes of the lines that have to be searched.
	Size int64

	// File is the segment, in which the Blocks lie from Start to End.
	File       storage.File
	Start, End int64
	// Manifest is that of an index which has only this segment.
	Manifest []byte
	Blocks   []uint16
	// From is the position in that index of the first line after the log's header.
	From uint64

	held io.ReaderAt // the open segment, in the process that made the Excerpt
}

func (l *Log) excerpt(blocks []logBlock, from position) (*Excerpt, error) {
	number := blocks[0].at.segment()
	s, start := l.ix.segments[number], positionOf(number, 0)
	alone := manifest{segments: []segmentRef{s.segmentRef}, goneTails: l.ix.manifest.goneTails}
	x := &Excerpt{
		Choice: l.Choice, Name: l.name, Log: l.log, Computed: l.computed, Size: sizeOf(blocks),
		File: s.describe(), Manifest: alone.encode(), From: uint64(max(from, start) - start), held: s.file,
	}
	for _, b := range blocks {
		x.Blocks = append(x.Blocks, uint16(b.at.block()))
	}
	var p pager
	first, err := p.entryAt(l.ix, blocks[0].at)
	if err != nil {
		return x, err
	}
	last, err := p.entryAt(l.ix, blocks[len(blocks)-1].at)
	x.Start, x.End = first.offset, last.offset+last.size
	return x, err
}

// describe tells the open file from any that may come to have its name.
func (c *checkedFile) describe() storage.File {
	file := storage.File{Name: c.path, Size: c.size}
	if opened, ok := c.file.(*os.File); ok {
		file.ID = storage.IdentityOf(opened)
	}
	return file
}

// Segment returns the segment's bytes, which outlast an update that removes its file.
// It is for the process that made the Excerpt.
func (x *Excerpt) Segment() io.ReaderAt { return x.held }

// Open returns the excerpt's text, given the bytes of its segment. Reading it takes ScanMemory.
func (x *Excerpt) Open(ctx context.Context, segment io.ReaderAt, layoutOf LayoutFunc) *Text {
	return newText(ctx, func(ctx context.Context, w io.Writer) error {
		err := x.write(ctx, segment, layoutOf, w)
		if _, damaged := errors.AsType[*DamageError](err); damaged {
			return fmt.Errorf("%w; but if --drop-before has just freed lines on a full disk, only run again", err)
		}
		return err
	})
}

func (x *Excerpt) write(ctx context.Context, stored io.ReaderAt, layoutOf LayoutFunc, w io.Writer) error {
	m, err := decodeManifest(x.Manifest, x.File.Name)
	if err != nil {
		return err
	}
	s, err := x.search()
	if err != nil {
		return err
	}
	if len(m.segments) != 1 || len(x.Blocks) == 0 || int(slices.Max(x.Blocks)) >= m.segments[0].blocks {
		return &DamageError{x.File.Name, errMalformed}
	}
	ix := &Index{manifest: m, segments: []*segment{{m.segments[0], checkedFile{stored, x.File.Name, x.File.Size}}}}
	r := ix.newLogSearcher(ctx, s, &label{x.Name, x.Log, x.Computed}, w)
	r.request.from = position(x.From)
	if x.Whole {
		if err := r.beginLog(ctx, layoutOf); err != nil {
			return err
		}
	}
	left := x.Blocks
	return r.writeBlocks(func() (position, bool) {
		if len(left) == 0 {
			return 0, false
		}
		block := left[0]
		left = left[1:]
		return positionOf(0, int(block)), true
	})
}

// logPlaces says where the logs of an index may lie, by their numbers.
type logPlaces struct {
	// segments has the least and the greatest number in each.
	segments [][2]uint64
	// long has the logs with a line that takes more than ScanMemory allows for.
	long map[uint64]bool
}

func (ix *Index) placeLogs() (logPlaces, error) {
	places := logPlaces{long: map[uint64]bool{}}
	err := ix.eachSegment(func(p *pager) error {
		least, greatest := uint64(math.MaxUint64), uint64(0)
		err := p.eachEntry(func(_ int, entry blockEntry) error {
			least, greatest = min(least, entry.firstLog), max(greatest, entry.lastLog)
			if entry.isLong() {
				places.long[entry.firstLog] = true
			}
			return nil
		})
		places.segments = append(places.segments, [2]uint64{least, greatest})
		return err
	})
	return places, err
}

func (p *logPlaces) inOneSegment(log uint64) bool {
	n := 0
	for _, bounds := range p.segments {
		if bounds[0] <= log && log <= bounds[1] {
			n++
		}
	}
	return n == 1
}
