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
	settledBytes = 256 << 20
)

// mergeFrom returns the first of the newest segments that should become one, or
// their number if none should. Each is at most half as large as the rest
// together, so a line is rewritten only when its segment grows by a good factor.
func mergeFrom(segments []segmentRef) int {
	from, newer := len(segments), int64(0)
	for i, s := range slices.Backward(segments) {
		if s.bytes >= settledBytes || s.blocks >= words.MaxBlocks/4 {
			break
		}
		if len(segments)-i >= mergeWidth && s.bytes <= newer/2 {
			from = i
		}
		newer += s.bytes
	}
	return from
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

// rewriteEach writes again each segment that is wanted, such as one of version 1, and
// publishes it before it starts on the next. A disk that has no room for one leaves the rest as they are.
func (c *change) rewriteEach(ctx context.Context, wanted func(segmentRef) bool) error {
	for {
		at := slices.IndexFunc(c.manifest.segments, wanted)
		if at < 0 {
			return nil
		}
		fresh, _, err := c.rewrite(ctx, c.manifest.segments[at:at+1], edit{})
		if err == nil {
			c.manifest.segments = slices.Replace(c.manifest.segments, at, at+1, fresh...)
			err = c.writeManifest()
		}
		if IsFull(err) {
			return c.revert()
		}
		if err == nil {
			err = c.sweep()
		}
		if err != nil {
			return err
		}
	}
}

// edit changes lines as they are rewritten. The zero edit changes none.
type edit struct {
	// keep sees the lines in order, and may change their times.
	keep func(*line) bool
	// reads, if set, picks the blocks that keep must see. It also sees the one before each.
	reads func(span) bool
}

// mustRead reports whether the edit has to see a block's lines.
func (e edit) mustRead(p *pager, block int, entry blockEntry) (bool, error) {
	if e.keep == nil || e.reads == nil || e.reads(entry.span) || block+1 == p.blocks {
		return e.keep != nil, nil
	}
	next, err := p.entry(block + 1)
	return e.reads(next.span), err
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

// rewriter writes segments again, edited and without the lines that are dropped or replaced.
type rewriter struct {
	*change
	edit    edit
	reader  blockReader
	writer  *blockWriter
	piece   []byte
	kept    []keptLine
	dropped int64
}

type keptLine struct {
	number int
	time   linetime.Time
}

// rewrite returns the segments that take the place of old.
func (c *change) rewrite(ctx context.Context, old []segmentRef, e edit) (_ []segmentRef, dropped int64, err error) {
	r := &rewriter{change: c, edit: e, piece: make([]byte, 64<<10)}
	if r.writer, err = newBlockWriter(&c.builder, c.room); err != nil {
		return nil, 0, err
	}
	defer r.writer.free()
	defer r.reader.release()
	for _, ref := range old {
		if err := c.eachBlock(ctx, ref, r.add); err != nil {
			return nil, 0, err
		}
	}
	if err := r.writer.endBlock(0); err != nil {
		return nil, 0, err
	}
	segments, err := c.builder.finish()
	return segments, r.dropped, err
}

// eachBlock visits the blocks of a segment, but for those of which all lines are dropped.
func (c *change) eachBlock(ctx context.Context, ref segmentRef, visit func(p *pager, block int, entry blockEntry) error) error {
	s, err := openSegment(c.dir, ref)
	if err != nil {
		return err
	}
	defer s.close()
	var p pager
	if err := p.turnTo(s); err != nil {
		return err
	}
	return p.eachEntry(func(block int, entry blockEntry) error {
		if ctx.Err() != nil || ref.dropped.hasBlock(block) {
			return context.Cause(ctx)
		}
		return visit(&p, block, entry)
	})
}

// add copies a block that is unchanged and large enough, and packs the lines of any other anew.
func (r *rewriter) add(p *pager, block int, entry blockEntry) error {
	if r.manifest.isTailGone(entry.tail) {
		r.manifest.noteTailGone(entry.tail) // which is forgotten with its block
		return nil
	}
	edits, err := r.edit.mustRead(p, block, entry)
	if err != nil {
		return err
	}
	if !edits && entry.isLong() && entry.size+entry.decoded > int64(r.room) {
		return r.copy(p, entry, []words.Key{words.Unlisted})
	}
	if err := r.reader.readAll(p.segment, entry); err != nil {
		return err
	}
	changed := r.choose(block, edits)
	isSmall := entry.bytes < int64(r.writer.columns.BlockSize/2) && entry.lines < 8192
	if !changed && (entry.isLong() || !isSmall && !entry.isVersion1()) {
		if err := r.writer.endBlock(0); err != nil {
			return err
		}
		r.writer.keys.AddText(r.reader.text)
		return r.copy(p, entry, r.writer.keys.Take())
	}
	if entry.tail != 0 {
		if err := r.writer.endBlock(0); err != nil {
			return err
		}
	}
	for _, kept := range r.kept {
		l := r.reader.line(kept.number)
		l.time = kept.time
		if err := r.writer.add(&l); err != nil {
			return err
		}
	}
	if entry.tail != 0 {
		return r.writer.endBlock(entry.tail)
	}
	return nil
}

// choose lists the lines of the block that are kept, and reports whether any is gone or changed.
func (r *rewriter) choose(block int, edits bool) (changed bool) {
	r.kept = r.kept[:0]
	var l line
	for n, was := range r.reader.times {
		l = r.reader.line(n)
		switch {
		case r.reader.segment.dropped.has(block, n):
		case edits && !r.edit.keep(&l):
			r.dropped++
			r.manifest.noteTailGone(r.reader.entry.tail)
		default:
			r.kept = append(r.kept, keptLine{n, l.time})
			changed = changed || l.time != was
		}
	}
	return changed || len(r.kept) < len(r.reader.times)
}

func (r *rewriter) copy(p *pager, entry blockEntry, keys []words.Key) error {
	if err := r.writer.endBlock(0); err != nil {
		return err
	}
	if err := p.copy(entry.extent, r.piece, r.builder.data); err != nil {
		return err
	}
	return r.builder.entry(entry, keys)
}

// eachLine visits all the lines of the index.
func (c *change) eachLine(ctx context.Context, visit func(*line)) (err error) {
	var reader blockReader
	defer reader.release()
	var l line
	for _, ref := range c.manifest.segments {
		err = cmp.Or(err, c.eachBlock(ctx, ref, func(p *pager, block int, entry blockEntry) error {
			if err := reader.readAll(p.segment, entry); err != nil {
				return err
			}
			for n := range reader.times {
				if !ref.dropped.has(block, n) {
					l = reader.line(n)
					visit(&l)
				}
			}
			return nil
		}))
	}
	return err
}
