package logindex

import (
	"cmp"
	"context"
	"math"
	"slices"

	"mrx/internal/logindex/query"
)

// A log's lines may lie in many blocks and segments, with those of other logs
// between them. A walker steps through one log, to find the rest of a hit's
// record and its neighbours. A record is named by the position of its first
// line; without --record-start, every line is one.
type walker struct {
	*Search
	ctx   context.Context
	ix    *Index
	pager pager
	// cache has the block that was used last at its front.
	cache [2]*cachedBlock
	err   error // the first failure, after which every step fails

	names   nameFilter
	matcher *query.Matcher
	anchor  *query.Matcher // nil unless some record has several lines
	// printed are the groups of which some matches are yet to come up as hits.
	printed []printedGroup
	started bool // some group was printed
}

type cachedBlock struct {
	blockReader
	at    position
	valid bool
}

type printedGroup struct {
	log         label
	first, last position
	left        int64
}

// The directions of a step.
const backward, forward = -1, 1

func newWalker(ctx context.Context, ix *Index, s *Search) *walker {
	w := &walker{Search: s, ctx: ctx, ix: ix, names: nameFilter{globs: s.Logs}, matcher: query.NewMatcher(s.Query), cache: [2]*cachedBlock{idleBlocks.get(), idleBlocks.get()}}
	w.cache[0].valid, w.cache[1].valid = false, false
	// The first block that is read takes the second place.
	w.cache[0], w.cache[1] = w.cache[1], w.cache[0]
	if ix.hasRecords() {
		w.anchor = query.NewMatcher(s.Query.Anchor())
	}
	return w
}

// release ends the use of the walker. It may be called on nil.
func (w *walker) release() {
	if w == nil {
		return
	}
	for _, b := range slices.Backward(w.cache[:]) {
		b.release()
		idleBlocks.put(b)
	}
}

// block returns the block of a line with its labels, or nil after a failure.
func (w *walker) block(at position) *blockReader {
	at -= position(at.line())
	if b := w.cache[0]; !b.valid || b.at != at {
		b.release()
		w.cache[0], w.cache[1] = w.cache[1], b
	}
	b := w.cache[0]
	if (!b.valid || b.at != at) && w.err == nil {
		entry, err := w.pager.entryAt(w.ix, at)
		if w.err = cmp.Or(err, context.Cause(w.ctx), checkLong(entry, w.Memory)); w.err == nil {
			w.err = b.open(w.pager.segment, entry)
		}
		if w.err == nil {
			w.err = b.readLabels()
		}
		b.at, b.valid = at, true
	}
	if w.err != nil {
		return nil
	}
	return &b.blockReader
}

// line is valid until the next step or line.
func (w *walker) line(at position) (l line) {
	if b := w.block(at); b != nil {
		l, w.err = b.readLine(at.line())
	}
	if w.err != nil {
		return line{text: []byte{'\n'}}
	}
	return l
}

func (w *walker) isContinued(at position) bool {
	b := w.block(at)
	return b != nil && b.isContinued(at.line())
}

// step returns the line before or after one, in the same log.
func (w *walker) step(at position, direction int) (position, bool) {
	// Version 1 does not say which logs a block has, so each must be read. That is given up after some.
	const maxLegacyBlocks = 256
	b := w.block(at)
	if b == nil {
		return 0, false
	}
	log, blocks := b.label(at.line()), math.MaxInt
	if log.log == 0 {
		blocks = maxLegacyBlocks
	}
	return w.seek(at-position(at.line()), at.line()+direction, direction, *log, blocks)
}

// first returns the first line of a log.
func (w *walker) first(log label) (position, bool) {
	block, ok := w.nextBlock(0, -1, forward, log.log)
	if !ok {
		return 0, false
	}
	return w.seek(block, 0, forward, log, math.MaxInt)
}

// seek returns the nearest line of a log from line n of a block on, within so many blocks.
func (w *walker) seek(block position, n, direction int, log label, blocks int) (position, bool) {
	for b := w.block(block); b != nil && blocks > 0; blocks-- {
		for ; 0 <= n && n < len(b.labelOf); n += direction {
			if b.label(n).isSameLog(&log) && !b.segment.dropped.has(block.block(), n) {
				return block + position(n), true
			}
		}
		var ok bool
		if block, ok = w.nextBlock(block.segment(), block.block(), direction, log.log); !ok {
			break
		}
		b, n = w.block(block), 0
		if b != nil && direction == backward {
			n = len(b.labelOf) - 1
		}
	}
	return 0, false
}

// nextBlock returns the nearest block in a direction that may have lines of a log.
func (w *walker) nextBlock(segment, block, direction int, log uint64) (position, bool) {
	segments := w.ix.segments
	for block += direction; w.err == nil; block += direction {
		if block < 0 || block == segments[segment].blocks {
			segment += direction
			if segment < 0 || segment == len(segments) {
				break
			}
			block = 0
			if direction == backward {
				block = segments[segment].blocks - 1
			}
		}
		var entry blockEntry
		entry, w.err = w.pager.entryAt(w.ix, positionOf(segment, block))
		if w.err == nil && entry.firstLog <= log && log <= entry.lastLog && !w.ix.isGone(segments[segment], block, entry) {
			return positionOf(segment, block), true
		}
	}
	return 0, false
}

// stepRecord returns the record before or after one.
func (w *walker) stepRecord(record position, direction int) (position, bool) {
	at, ok := w.step(record, direction)
	for ok && w.isContinued(at) {
		next, more := w.step(at, direction)
		if !more {
			return at, direction == backward // the first line of a log starts a record
		}
		at = next
	}
	return at, ok
}

// eachLine visits the lines of a record.
func (w *walker) eachLine(record position, visit func(line)) {
	for at, ok := record, true; ok && w.err == nil; {
		visit(w.line(at))
		if w.anchor == nil {
			return
		}
		at, ok = w.step(at, forward)
		ok = ok && w.isContinued(at)
	}
}

func (w *walker) matches(record position) bool {
	first := w.line(record)
	if !w.Period.has(first.time) || !w.names.chooses(first.name) {
		return false
	}
	w.matcher.StartRecord()
	w.eachLine(record, func(l line) { w.matcher.AddToRecord(l.text) })
	return w.matcher.RecordMatches()
}

// recordOf returns the record of a hit, if that matches and has no earlier hit.
func (w *walker) recordOf(hit position) (position, bool) {
	if w.anchor == nil {
		return hit, true
	}
	for w.isContinued(hit) {
		before, ok := w.step(hit, backward)
		if !ok {
			break
		}
		if w.anchor.Matches(w.line(before).text) {
			return 0, false
		}
		hit = before
	}
	return hit, w.matches(hit)
}

// take prints what belongs to a hit, unless p is nil, and returns the number of
// matching records in that. It takes no more than most, unless that is negative.
func (w *walker) take(hit position, most int64, p *printer) (matches int64, err error) {
	record, ok := w.recordOf(hit)
	switch {
	case !ok:
	case w.Neighbours == nil:
		matches = 1
		w.print(p, record, true)
	case !w.wasPrinted(record):
		matches = w.printGroup(p, record, most)
	}
	return matches, w.err
}

func (w *walker) print(p *printer, record position, isMatch bool) {
	if p != nil {
		w.eachLine(record, func(l line) {
			if w.err == nil {
				w.err = p.line(l.name, l.text, isMatch)
			}
		})
	}
}

func (w *walker) wasPrinted(record position) bool {
	log := w.line(record).label
	at := slices.IndexFunc(w.printed, func(g printedGroup) bool { return g.first <= record && record <= g.last && g.log.isSameLog(&log) })
	if at < 0 {
		return false
	}
	w.printed[at].left--
	if w.printed[at].left == 0 {
		w.printed = slices.Delete(w.printed, at, at+1)
	}
	return true
}

// printGroup prints a match with its neighbours. As in grep, matches whose
// neighbours touch or overlap are one group, and "--" stands between groups.
func (w *walker) printGroup(p *printer, record position, most int64) (matches int64) {
	matches = 1
	// reach returns the last match of the group in a direction.
	reach := func(direction int) position {
		last := record
		for at, gap := record, int64(0); gap <= w.Neighbours.Before+w.Neighbours.After && matches != most; gap++ {
			var ok bool
			if at, ok = w.stepRecord(at, direction); !ok {
				break
			}
			if w.matches(at) {
				last, gap = at, -1
				matches++
			}
		}
		return last
	}
	g := printedGroup{log: w.line(record).label}
	if w.Order == Newest {
		g.first = reach(backward)
		g.last = reach(forward)
	} else {
		g.last = reach(forward)
		g.first = reach(backward)
	}
	g.left = matches - 1
	if g.left > 0 {
		w.printed = append(w.printed, g)
	}
	if w.started {
		p.putString("--\n")
	}
	w.started = true
	at := g.first
	for range w.Neighbours.Before {
		before, ok := w.stepRecord(at, backward)
		if !ok {
			break
		}
		at = before
	}
	for after, ok := w.Neighbours.After, true; ok; at, ok = w.stepRecord(at, forward) {
		w.print(p, at, g.first <= at && at <= g.last && w.matches(at))
		if at > g.last {
			after--
		}
		if at >= g.last && after == 0 {
			break
		}
	}
	return matches
}
