package logindex

import (
	"context"
	"slices"

	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
)

const (
	// mergeWidth is the fewest segments that are worth merging.
	mergeWidth = 4
	// A segment of settledBytes of lines is not merged again.
	settledBytes = 512 << 20
	// A segment of less than mostRepacked is packed anew if its blocks hold less than looseBlock on average.
	mostRepacked = 64 * blockSize
	looseBlock   = blockSize * 3 / 4
)

// mergeFrom returns the first of the newest segments that should become one, or
// their number if none should. Each is at most half as large as the rest
// together, so a line is rewritten only when its segment grows by a good factor.
func mergeFrom(segments []segmentRef) int {
	from, newer := len(segments), int64(0)
	for i, s := range slices.Backward(segments) {
		if s.bytes >= settledBytes || s.blocks >= segmentBlocks/2 {
			break
		}
		if len(segments)-i >= mergeWidth && s.bytes <= newer/2 {
			from = i
		}
		newer += s.bytes
	}
	return from
}

// rewriter writes segments again, less their struck tails and their lines before a time.
type rewriter struct {
	*change
	before  linetime.Time
	pager   pager
	decoder blockDecoder
	packer  *blockPacker
	piece   []byte
	dropped int64
}

// rewrite returns the segments that take the place of old.
func (c *change) rewrite(ctx context.Context, old []segmentRef, before linetime.Time) (_ []segmentRef, dropped int64, err error) {
	r := &rewriter{change: c, before: before, piece: make([]byte, blockSize)}
	if r.packer, err = newBlockPacker(&c.builder, 0); err != nil {
		return nil, 0, err
	}
	defer r.packer.free()
	defer r.decoder.release()
	for _, ref := range old {
		if err := r.add(ctx, ref); err != nil {
			return nil, 0, err
		}
	}
	if err := r.packer.flush(); err != nil {
		return nil, 0, err
	}
	segments, err := c.builder.finish()
	return segments, r.dropped, err
}

func (r *rewriter) add(ctx context.Context, ref segmentRef) error {
	s, err := openSegment(r.dir, ref)
	if err != nil {
		return err
	}
	defer s.close()
	if err := r.pager.turnTo(s); err != nil {
		return err
	}
	loose := s.bytes < int64(s.blocks)*looseBlock && s.bytes < mostRepacked
	err = r.pager.eachEntry(func(entry blockEntry) error {
		loose = loose && !entry.isLong() // packing takes several copies of it
		return nil
	})
	switch {
	case err != nil:
		return err
	case loose:
		return r.pager.eachEntry(r.repack)
	}
	return r.copy(ctx)
}

func (r *rewriter) isOld(t linetime.Time) bool { return t.Known() && t < r.before }

// isGone reports whether nothing of a block is to be kept.
func (r *rewriter) isGone(entry blockEntry) bool {
	if !r.manifest.isStruck(entry.tail) {
		if entry.untimed > 0 || !r.isOld(entry.last) {
			return false
		}
		r.dropped += entry.lines
	}
	r.manifest.strike(entry.tail)
	return true
}

// eachKept visits the lines of a block that are not too old.
func (r *rewriter) eachKept(entry blockEntry, visit func(string, []byte, linetime.Time) error) error {
	if err := r.decoder.read(r.pager.segment, entry); err != nil {
		return err
	}
	return r.decoder.each(func(source string, line []byte, t linetime.Time) error {
		if r.isOld(t) {
			r.dropped++
			return nil
		}
		return visit(source, line, t)
	})
}

func (r *rewriter) repack(entry blockEntry) error {
	switch {
	case r.isGone(entry):
		return nil
	case entry.tail == 0:
		return r.eachKept(entry, r.packer.add)
	}
	if err := r.packer.endBlock(0); err != nil {
		return err
	}
	if err := r.eachKept(entry, r.packer.add); err != nil {
		return err
	}
	return r.packer.endBlock(entry.tail)
}

// copy makes one run of a segment without looking for its words again.
func (r *rewriter) copy(ctx context.Context) error {
	b := &r.builder
	err := r.packer.flush()
	if err == nil && b.ref.blocks+r.pager.blocks > words.MostBlocks {
		err = b.endSegment()
	}
	if err != nil {
		return err
	}
	const gone = words.MostBlocks
	numbers := make([]uint16, 0, r.pager.blocks)
	err = r.pager.eachEntry(func(entry blockEntry) error {
		if r.isGone(entry) {
			numbers = append(numbers, gone)
			return nil
		}
		if numbers = append(numbers, uint16(b.run.count)); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return r.copyBlock(entry)
	})
	if err != nil {
		return err
	}
	pages := &r.packer.pages
	err = r.pager.eachWord(allKeys, func(key words.Key, blocks []uint16) error {
		kept := blocks[:0]
		for _, block := range blocks {
			if numbers[block] != gone {
				kept = append(kept, numbers[block])
			}
		}
		return pages.Add(key, kept)
	})
	if err == nil {
		err = pages.Flush()
	}
	if err != nil {
		return err
	}
	return b.endRun()
}

func (r *rewriter) copyBlock(entry blockEntry) (err error) {
	if !entry.timed() || !r.isOld(entry.first) {
		if err := r.pager.copy(entry.extent, r.piece, r.builder.data); err != nil {
			return err
		}
		return r.builder.entry(entry)
	}
	rest := &r.packer.open
	defer rest.reset()
	err = r.eachKept(entry, func(source string, line []byte, t linetime.Time) error {
		rest.add(source, line, t)
		return nil
	})
	if err != nil {
		return err
	}
	stored, entry, _, err := r.packer.encoder.encode(rest)
	if err != nil {
		return err
	}
	return r.builder.block(stored, entry, 0)
}

// mergeNewest keeps the number of segments small.
func (c *change) mergeNewest(ctx context.Context) error {
	segments := c.manifest.segments
	from := mergeFrom(segments)
	if from == len(segments) {
		return nil
	}
	merged, _, err := c.rewrite(ctx, segments[from:], linetime.Earliest)
	c.manifest.segments = append(segments[:from], merged...)
	return err
}

// DropBefore removes the lines whose time is before t, and returns their
// number. The index goes on knowing that it has read them.
func DropBefore(ctx context.Context, dir Directory, t linetime.Time) (int64, error) {
	c, err := beginChange(dir, false)
	if err != nil {
		return 0, err
	}
	defer c.end()
	var kept []segmentRef
	var total int64
	for _, ref := range c.manifest.segments {
		rest, dropped := []segmentRef{ref}, int64(0)
		if ref.timed() && ref.first < t {
			if rest, dropped, err = c.rewrite(ctx, rest, t); err != nil {
				return 0, err
			}
		}
		kept, total = append(kept, rest...), total+dropped
	}
	c.manifest.segments = kept
	return total, c.writeManifest()
}
