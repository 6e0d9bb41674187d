package logindex

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"syscall"
)

// On a full disk there is no room to write a segment again without its old
// lines. So the manifest lists them as dropped, and the space of their blocks is
// given back where they lie. That manifest is written over a spare file, whose
// space was set aside for it.

// IsFull reports whether a write failed for lack of space.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// lineRanges is some lines of a segment, each as block<<16 + line. It has
// where each range starts and where it ends, in order. A range that reaches the
// last line of a block ends at the start of the next.
type lineRanges []uint32

func (r lineRanges) search(at uint32) int {
	return sort.Search(len(r), func(i int) bool { return r[i] > at })
}

func (r lineRanges) has(block, line int) bool {
	return len(r) > 0 && r.search(uint32(block<<16+line))%2 == 1
}

// hasBlock reports whether it has all lines of a block.
func (r lineRanges) hasBlock(block int) bool { return r.has(block, 0) && !r.divides(block) }

// divides reports whether it has some lines of a block, but not all.
func (r lineRanges) divides(block int) bool {
	next := r.search(uint32(block << 16))
	return next < len(r) && int(r[next]>>16) == block
}

// add takes a line after all that it has, in a block of so many.
func (r *lineRanges) add(block, line, lines int) {
	start, end := uint32(block<<16+line), uint32(block<<16+line+1)
	if line+1 == lines {
		end = uint32(block+1) << 16
	}
	if n := len(*r); n > 0 && (*r)[n-1] == start {
		(*r)[n-1] = end
	} else {
		*r = append(*r, start, end)
	}
}

// keepSpare sets aside space for a manifest, if there is any. A file system hands it out in whole blocks.
func (c *change) keepSpare() {
	const block, growth = 4096, 1024
	size := (len(c.manifest.encode())+growth)/block*block + 1
	if f, err := c.dir.Open(spareName); err == nil {
		info, err := f.Stat()
		_ = f.Close() // only looked at
		if err != nil || info.Size() >= int64(size) {
			return
		}
	} else if f, err := c.dir.Create(spareName, c.mode); err == nil {
		_ = f.Close() // it is empty
	}
	_ = c.dir.Overwrite(spareName, make([]byte, size)) // an update goes on without it
}

func (c *change) writeManifestOverSpare() error {
	full := c.writeManifest()
	if !IsFull(full) {
		return full
	}
	switch err := c.dir.Overwrite(spareName, c.manifest.encode()); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errors.ErrUnsupported):
		return full
	case err != nil:
		return err
	}
	return c.publish(spareName)
}

// dropInPlace publishes a version without the lines that e does not keep, and needs no free space for it.
func (c *change) dropInPlace(ctx context.Context, e edit, wanted func(segmentRef) bool) (count int64, err error) {
	var left []segmentRef
	holes := map[uint64][]extent{} // by the number of the segment
	for _, ref := range c.manifest.segments {
		empty := false
		if wanted(ref) {
			marker := lineMarker{change: c, edit: e}
			if err := marker.mark(ctx, ref); err != nil {
				return 0, err
			}
			count += marker.count
			ref.dropped, holes[ref.number] = marker.dropped, marker.holes
			empty = slices.Equal(ref.dropped, lineRanges{0, uint32(ref.blocks) << 16})
		}
		if !empty {
			left = append(left, ref)
		}
	}
	c.manifest.segments = left
	if count == 0 {
		err = c.dir.Sync() // an earlier drop may have died before it synced, or freed the space
	} else {
		err = c.writeManifestOverSpare()
	}
	if err == nil {
		err = c.sweep()
	}
	for _, ref := range left {
		for i := 0; i < len(holes[ref.number]) && err == nil; i++ {
			hole := holes[ref.number][i]
			err = c.dir.Free(fileName(ref.number, segmentSuffix), hole.offset, hole.size)
		}
	}
	if err != nil {
		return 0, err
	}
	c.keepSpare()
	return count, c.rewriteEach(ctx, func(s segmentRef) bool { return len(s.dropped) > 0 })
}

// lineMarker finds the lines of one segment that are dropped, now or earlier.
type lineMarker struct {
	*change
	edit    edit
	reader  blockReader
	dropped lineRanges
	count   int64    // of those that are dropped now
	holes   []extent // of the blocks that have no line left
}

func (m *lineMarker) mark(ctx context.Context, ref segmentRef) error {
	defer m.reader.release()
	earlier := ref.dropped
	ref.dropped = nil
	return m.eachBlock(ctx, ref, func(p *pager, block int, entry blockEntry) error {
		judged, err := m.edit.mustRead(p, block, entry)
		judged = judged && !earlier.hasBlock(block) && !m.manifest.isTailGone(entry.tail)
		if judged && err == nil {
			err = m.reader.readAll(p.segment, entry)
		}
		if err != nil {
			return err
		}
		var l line
		for n := range int(entry.lines) {
			gone := earlier.has(block, n)
			if judged && !gone {
				l = m.reader.line(n)
				if !m.edit.keep(&l) {
					gone = true
					m.count++
					m.manifest.noteTailGone(entry.tail)
				}
			}
			if gone {
				m.dropped.add(block, n, int(entry.lines))
			}
		}
		if !m.dropped.hasBlock(block) {
			return nil
		}
		if n := len(m.holes); n > 0 && m.holes[n-1].offset+m.holes[n-1].size == entry.offset {
			m.holes[n-1].size += entry.size
		} else {
			m.holes = append(m.holes, entry.extent)
		}
		return nil
	})
}
