package logindex

import (
	"cmp"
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

// edit changes lines as they are rewritten. The zero edit changes none.
type edit struct {
	// keep sees the lines in order, and may change their times.
	keep func(*line) bool
	// reads, if set, picks the blocks that keep must see. It also sees the one before each.
	reads func(span) bool
}

// rewriter writes segments again, edited and without their struck tails.
type rewriter struct {
	*change
	edit    edit
	pager   pager
	decoder blockDecoder
	packer  *blockPacker
	piece   []byte
	dropped int64
}

// editSegments rewrites each of the segments that are wanted, and counts the lines that it drops.
func (c *change) editSegments(ctx context.Context, old []segmentRef, e edit, wanted func(segmentRef) bool) (all []segmentRef, total int64, err error) {
	for _, ref := range old {
		rest, dropped := []segmentRef{ref}, int64(0)
		if wanted(ref) {
			if rest, dropped, err = c.rewrite(ctx, rest, e); err != nil {
				return nil, 0, err
			}
		}
		all, total = append(all, rest...), total+dropped
	}
	return all, total, nil
}

// rewrite returns the segments that take the place of old.
func (c *change) rewrite(ctx context.Context, old []segmentRef, e edit) (_ []segmentRef, dropped int64, err error) {
	r := &rewriter{change: c, edit: e, piece: make([]byte, blockSize)}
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

// isStruck reports whether a block is a tail that was replaced, which is forgotten with its block.
func (r *rewriter) isStruck(entry blockEntry) bool {
	struck := r.manifest.isStruck(entry.tail)
	if struck {
		r.manifest.strike(entry.tail)
	}
	return struck
}

// eachKept visits the lines of a block that the edit keeps, and reports whether it changed any.
func (r *rewriter) eachKept(entry blockEntry, visit func(label, []byte, linetime.Time) error) (changed bool, err error) {
	if err := r.decoder.read(r.pager.segment, entry); err != nil {
		return false, err
	}
	err = r.decoder.each(func(l *line) error {
		was := l.time
		if r.edit.keep != nil && !r.edit.keep(l) {
			r.dropped, changed = r.dropped+1, true
			r.manifest.strike(entry.tail)
			return nil
		}
		changed = changed || l.time != was
		return visit(l.label, l.text, l.time)
	})
	return changed, err
}

func (r *rewriter) repack(entry blockEntry) error {
	if r.isStruck(entry) {
		return nil
	}
	if entry.tail != 0 {
		if err := r.packer.endBlock(0); err != nil {
			return err
		}
	}
	if _, err := r.eachKept(entry, r.packer.add); err != nil || entry.tail == 0 {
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
	for block := range r.pager.blocks {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		number := b.run.count
		if err := r.copyBlock(block); err != nil {
			return err
		}
		if b.run.count == number {
			number = gone
		}
		numbers = append(numbers, uint16(number))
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

// mustRead reports whether the edit has to see a block's lines.
func (r *rewriter) mustRead(block int, entry blockEntry) (bool, error) {
	if r.edit.keep == nil || r.edit.reads == nil || r.edit.reads(entry.span) || block+1 == r.pager.blocks {
		return r.edit.keep != nil, nil
	}
	next, err := r.pager.entry(block + 1)
	return r.edit.reads(next.span), err
}

// copyBlock writes what is left of a block, if anything.
func (r *rewriter) copyBlock(block int) error {
	entry, err := r.pager.entry(block)
	if err != nil || r.isStruck(entry) {
		return err
	}
	if read, err := r.mustRead(block, entry); err != nil {
		return err
	} else if !read {
		if err := r.pager.copy(entry.extent, r.piece, r.builder.data); err != nil {
			return err
		}
		return r.builder.entry(entry)
	}
	rest := &r.packer.open
	defer rest.reset()
	changed, err := r.eachKept(entry, func(from label, text []byte, t linetime.Time) error {
		rest.add(from, text, t)
		return nil
	})
	switch {
	case err != nil || rest.lines == 0:
		return err
	case !changed:
		return r.builder.block(r.decoder.stored, entry, 0)
	}
	stored, edited, _, err := r.packer.encoder.encode(rest)
	if err != nil {
		return err
	}
	edited.tail = entry.tail
	return r.builder.block(stored, edited, 0)
}

// mergeNewest keeps the number of segments small.
func (c *change) mergeNewest(ctx context.Context) error {
	segments := c.manifest.segments
	from := mergeFrom(segments)
	if from == len(segments) {
		return nil
	}
	merged, _, err := c.rewrite(ctx, segments[from:], edit{})
	c.manifest.segments = append(segments[:from], merged...)
	return err
}

// eachLine visits all the lines of the index.
func (c *change) eachLine(ctx context.Context, visit func(*line)) error {
	ix := &Index{manifest: c.manifest}
	defer func() {
		for _, s := range ix.segments {
			s.close()
		}
	}()
	for _, ref := range c.manifest.segments {
		s, err := openSegment(c.dir, ref)
		if err != nil {
			return err
		}
		ix.segments = append(ix.segments, s)
	}
	var blocks blockDecoder
	defer blocks.release()
	return ix.eachSegment(func(p *pager) error {
		return p.eachEntry(func(entry blockEntry) error {
			if err := cmp.Or(context.Cause(ctx), blocks.read(p.segment, entry)); err != nil {
				return err
			}
			return blocks.each(func(l *line) error { visit(l); return nil })
		})
	})
}
