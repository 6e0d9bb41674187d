package logindex

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/query"
)

// Search says which lines are wanted, and how they are written. A record of
// several lines is matched, counted and written as one.
type Search struct {
	Query query.Query
	// Period, if set, keeps only the lines that have a time within it.
	Period *Period
	// Logs, if any, keep only the lines of the logs that they choose.
	Logs Globs
	// Limit is the most lines to find, or negative for all.
	Limit int64
	Order Order
	// Neighbours, if set, are written around each match.
	Neighbours *Neighbours
	WithFile   bool
	// Terminal escapes control characters, and Colour also marks the matches.
	Terminal, Colour bool
	// Scans is the most blocks to work on at a time. Each takes ScanMemory.
	Scans int
	// Memory, if not 0, is the limit within which a long line must be held.
	Memory memory.Size
	// SortMemory holds the lines that wait for their turn by time. With less, blocks are read more than once.
	SortMemory memory.Size
}

// Order is that in which matches are written.
type Order uint8

// By time, ties are in the order of indexing. Newest is the reverse. In both, lines without a time come last.
const (
	AsIndexed Order = iota
	ByTime
	Newest
)

// Neighbours is how many lines of the same log are written before a match, and how many after.
type Neighbours struct{ Before, After int64 }

const (
	// BaseMemory is what a process takes to search, scans and long lines aside.
	// QueryMemory is the part of it that is for the query.
	BaseMemory, QueryMemory = 24 * memory.MiB, 6 * memory.MiB
	// ScanMemory is what it takes to work on a block.
	ScanMemory = 6 * memory.MiB
	// TermMemory is what a term of the query takes beside its text.
	TermMemory = 128
)

// Period is the times from Since up to, but without, Until. The nil Period has all lines.
type Period struct{ Since, Until linetime.Time }

func (p *Period) has(t linetime.Time) bool {
	return p == nil || t.Known() && p.Since <= t && t < p.Until
}

func (p *Period) meets(s span) bool {
	return p == nil || s.timed() && s.last >= p.Since && s.first < p.Until
}

func (p *Period) covers(s span) bool {
	return p == nil || s.untimed == 0 && p.has(s.first) && p.has(s.last)
}

var errEnough = errors.New("the limit is reached")

// Search writes the matching lines to w, and returns their number. With a nil w it only counts.
func (ix *Index) Search(ctx context.Context, s Search, w io.Writer) (int64, error) {
	if w == nil {
		s.Order, s.Neighbours = AsIndexed, nil
	}
	r := ix.newSearcher(ctx, s)
	if w != nil {
		r.printer = newPrinter(w, &r.Search)
		r.request.text, r.request.labels = r.walker == nil, s.WithFile
	}
	err := r.run()
	return r.found, err
}

// searcher takes the hits of a search's scans, and counts, tallies or prints them.
type searcher struct {
	Search
	ix      *Index
	request request
	scanner scanner
	// blocks visits those that are to be read.
	blocks func(visit func(blockRef) error) error
	found  int64
	// directives are lines that are written whether they match or not. See findDirectives.
	directives []result
	messages   *messages // nil unless hits are written with their messages' other lines
	// walker is set if hits need the lines around them, printer if they are
	// written, and tally if their times are wanted.
	walker  *walker
	printer *printer
	tally   func(linetime.Time) error
}

func (ix *Index) newSearcher(ctx context.Context, s Search) *searcher {
	r := &searcher{Search: s, ix: ix, request: request{query: s.Query, period: s.Period, logs: s.Logs, most: s.Limit}}
	r.scanner = scanner{ctx: ctx, request: &r.request, limit: s.Memory, most: max(1, s.Scans)}
	r.blocks = func(visit func(blockRef) error) error { return ix.eachCandidate(&r.request, visit) }
	if records := ix.hasRecords(); records || s.Neighbours != nil {
		r.walker = newWalker(ctx, ix, &r.Search)
		if records {
			r.request.query, r.request.most = s.Query.Anchor(), -1
		}
	}
	return r
}

func (ix *Index) hasRecords() bool {
	return slices.ContainsFunc(ix.segments, func(s *segment) bool { return s.records })
}

func (r *searcher) run() (err error) {
	if r.Limit == 0 {
		return nil
	}
	defer r.walker.release()
	defer r.scanner.stop()
	if r.Order == AsIndexed {
		r.scanner.consume = r.takeAll
		err = r.blocks(r.scanner.start)
		if err == nil {
			err = r.scanner.finish()
		}
	} else {
		err = r.mergeByTime()
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return r.ix.explain(cmp.Or(err, r.printer.flush()))
}

// eachCandidate visits the blocks that may have a hit, in the order of indexing.
func (ix *Index) eachCandidate(r *request, visit func(blockRef) error) error {
	var p pager
	for number, s := range ix.segments {
		if !r.period.meets(s.span) {
			continue
		}
		if err := p.turnTo(s); err != nil {
			return err
		}
		candidates, err := p.candidates(&r.query)
		if err != nil {
			return err
		}
		for block := range candidates.All {
			entry, err := p.entry(block)
			if err == nil && r.period.meets(entry.span) && !ix.isGone(s, block, entry) {
				err = visit(blockRef{segment: s, entry: entry, at: positionOf(number, block)})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// isGone reports whether all lines of a block were dropped or replaced.
func (ix *Index) isGone(s *segment, block int, entry blockEntry) bool {
	return ix.manifest.isTailGone(entry.tail) || s.dropped.hasBlock(block)
}

func (r *searcher) takeAll(sc *scan) error {
	if r.walker == nil && r.printer == nil && r.tally == nil {
		return r.count(int64(len(sc.hits)))
	}
	if r.writesHitsAsTheyAre() {
		if text, ok := sc.joinedText(); ok {
			r.printer.put(text)
			return cmp.Or(r.printer.flush(), r.count(int64(len(sc.hits))))
		}
	}
	for _, h := range sc.hits {
		if err := r.take(sc.result(h)); err != nil {
			return err
		}
	}
	return r.printer.flush()
}

func (r *searcher) writesHitsAsTheyAre() bool {
	return r.printer != nil && r.walker == nil && r.messages == nil && len(r.directives) == 0 && r.Limit < 0 && !r.WithFile && !r.Terminal && !r.Colour
}

// count returns errEnough at the limit.
func (r *searcher) count(more int64) error {
	r.found += more
	if r.Limit >= 0 && r.found >= r.Limit {
		r.found = r.Limit
		return errEnough
	}
	return nil
}

// take handles the next hit.
func (r *searcher) take(hit result) (err error) {
	r.writeDirectives(hit.at)
	matches := int64(1)
	switch {
	case r.messages != nil:
		if r.walker != nil {
			matches, err = r.walker.take(hit.at, r.Limit-r.found, nil)
		}
		if err == nil && matches > 0 {
			err = r.messages.write(hit.at, r.printer)
		}
	case r.walker != nil:
		matches, err = r.walker.take(hit.at, r.Limit-r.found, r.printer)
	case r.printer != nil:
		err = r.printer.line(hit.name, hit.text, true)
	}
	if err == nil && matches > 0 && r.tally != nil {
		err = r.tally(hit.time)
	}
	if err != nil {
		return err
	}
	return r.count(matches)
}
