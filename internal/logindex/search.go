package logindex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/query"
)

// Search says which lines are wanted, and how they are written.
type Search struct {
	Query query.Query
	// Period, if set, keeps only the lines that have a time within it.
	Period *Period
	// Limit is the most lines to find, or negative for all.
	Limit    int64
	WithFile bool
	// Terminal escapes control characters, and Colour also marks the matches.
	Terminal, Colour bool
	// Threads is the most blocks to work on at a time. Each takes ThreadMemory.
	Threads int
	// Memory, if not 0, is the limit within which a long line must be held.
	Memory memory.Size
}

// ThreadMemory is what a thread of a search takes, unless lines are longer than a block.
const ThreadMemory = 2 << 20

// WordMemory is what a thread takes for each word of the query.
const WordMemory = 64

// BaseMemory is what a process takes to search, threads and long lines aside.
// QueryMemory is the part of it that is for the query.
const BaseMemory, QueryMemory = 24 * memory.MiB, 3 * memory.MiB

// Period is the times from Since up to, but without, Until.
type Period struct{ Since, Until linetime.Time }

func (p *Period) meets(s span) bool {
	return p == nil || s.timed() && s.last >= p.Since && s.first < p.Until
}

var errEnough = errors.New("the limit is reached")

// Search writes the matching lines to w in the order they were indexed, and
// returns their number. With a nil w it only counts.
func (ix *Index) Search(ctx context.Context, s Search, w io.Writer) (int64, error) {
	if s.Limit == 0 {
		return 0, nil
	}
	r := &searcher{Search: s, printer: printer{w: w}, scans: make([]*scan, 2*max(1, s.Threads))}
	defer r.running.Wait()
	var p pager
	var err error
	for i := 0; i < len(ix.segments) && err == nil; i++ {
		if s.Period.meets(ix.segments[i].span) {
			err = r.searchSegment(ctx, &ix.manifest, &p, ix.segments[i])
		}
	}
	if err == nil {
		err = r.drain(0)
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return r.found, err
}

// searcher scans blocks side by side, and writes what they hold in order.
type searcher struct {
	Search
	found int64
	// scans is a ring, in which those from written up to started are under way.
	scans            []*scan
	written, started int
	running          sync.WaitGroup
	idle             []*scan
	printer          printer
}

func (r *searcher) searchSegment(ctx context.Context, m *manifest, p *pager, s *segment) error {
	if err := p.turnTo(s); err != nil {
		return err
	}
	candidates, err := p.candidates(r.Query)
	if err != nil {
		return err
	}
	for block := range candidates.each {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		entry, err := p.entry(block)
		if err == nil && r.Period.meets(entry.span) && !m.isStruck(entry.tail) {
			err = r.start(s, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *searcher) start(s *segment, entry blockEntry) error {
	// The ring is used only as far as the search has got, since fresh memory
	// costs more than a few blocks do. A long line has the memory to itself.
	const perScan = 8
	width := min(len(r.scans), 1+r.started/perScan)
	if entry.isLong() {
		if need := BaseMemory + memory.Size(entry.size+entry.decoded); r.Memory != 0 && need > r.Memory {
			return cmp.Or(r.drain(0), fmt.Errorf("a line of %d bytes needs --memory %s", entry.bytes, need))
		}
		width = 1
	}
	if err := r.drain(width - 1); err != nil {
		return err
	}
	sc := r.idleScan()
	if entry.isLong() {
		r.idle = nil // their memory is needed
		defer sc.blocks.release()
	}
	r.scans[r.started%len(r.scans)] = sc
	r.started++
	if width > 1 {
		r.running.Go(func() { sc.done <- sc.run(s, entry) })
		return nil
	}
	sc.done <- sc.run(s, entry)
	return r.drain(0)
}

// idleScan returns the scan that ended last, which is warm, or else a new one.
func (r *searcher) idleScan() *scan {
	if n := len(r.idle); n > 0 {
		sc := r.idle[n-1]
		r.idle = r.idle[:n-1]
		return sc
	}
	return &scan{Search: &r.Search, matcher: query.NewMatcher(r.Query), done: make(chan error, 1)}
}

// drain writes the results of scans until at most left are under way.
func (r *searcher) drain(left int) error {
	for r.started-r.written > left {
		sc := r.scans[r.written%len(r.scans)]
		r.written++
		if err := <-sc.done; err != nil {
			return err
		}
		if err := r.write(sc); err != nil {
			return err
		}
		r.idle = append(r.idle, sc)
		r.scans[(r.written-1)%len(r.scans)] = nil
	}
	return nil
}

func (r *searcher) write(sc *scan) error {
	count := int64(len(sc.matches))
	if r.Limit >= 0 {
		count = min(count, r.Limit-r.found)
	}
	r.found += count
	if r.printer.w != nil && count > 0 {
		if err := r.printer.print(sc, sc.matches[:count]); err != nil {
			return err
		}
	}
	if r.found == r.Limit {
		return errEnough
	}
	return nil
}

// scan finds the matching lines of one block at a time.
type scan struct {
	*Search
	blocks  blockDecoder
	matcher *query.Matcher
	matches []match
	done    chan error
}

// match is a line of a block's text.
type match struct {
	start, end int
	source     string
}

func (sc *scan) run(s *segment, entry blockEntry) error {
	if err := sc.blocks.read(s, entry); err != nil {
		return err
	}
	text, at := sc.blocks.text, cursor{block: &sc.blocks.block}
	sc.matcher.Reset(text)
	sc.matches = sc.matches[:0]
	for end := 0; ; at.line++ {
		start := sc.matcher.Skip(end)
		if start == len(text) {
			return nil
		}
		if start > end {
			at.line += bytes.Count(text[end:start], []byte{'\n'})
		}
		end = start + bytes.IndexByte(text[start:], '\n') + 1
		if sc.matcher.Matches(start, end) && (sc.Period == nil || sc.Period.meets(spanAt(at.time(), 1))) {
			sc.matches = append(sc.matches, match{start, end, at.source().name})
		}
	}
}
