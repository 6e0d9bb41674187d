package logindex

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
	"unsafe"

	"mrx/internal/logindex/columns"
	"mrx/internal/logindex/linetime"
)

// A search by time reads blocks in the order of their first lines, and merges
// their hits. A hit is due once no unread block can have an earlier one. If the
// hits that wait outgrow their memory, the later half are let go, and a further
// pass finds them again.

// rank is a line's place in the order of a search.
type rank struct {
	time int64
	at   position
}

var firstRank, lastRank = rank{time: math.MinInt64}, rank{math.MaxInt64, math.MaxUint64}

func (a rank) compare(b rank) int {
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	return cmp.Compare(a.at, b.at)
}

func (a rank) before(b rank) bool { return a.compare(b) < 0 }

// timeOrder does not change during a pass.
type timeOrder struct {
	newest bool
	done   rank // the last that the passes before have taken
}

func (o *timeOrder) rank(t linetime.Time, at position) rank {
	r := rank{int64(t), at}
	if o.newest {
		r = rank{-r.time, math.MaxUint64 - 1 - at}
	}
	if !t.Known() {
		r.time = math.MaxInt64
	}
	return r
}

// part is the lines of a block that have a time, or those that have none. Their ranks lie from first to last.
type part struct {
	first, last rank
	at          position
}

func (o *timeOrder) part(at position, earliest, latest linetime.Time) part {
	p := part{o.rank(earliest, at), o.rank(latest, at+columns.MaxLines), at}
	if o.newest {
		p.first, p.last = p.last, p.first
	}
	return p
}

// batch is hits in order, which take size bytes.
type batch struct {
	results []result
	size    int
}

// detach gives the results memory of their own.
func (b *batch) detach() {
	size := 0
	for _, r := range b.results {
		size += len(r.text)
	}
	text := make([]byte, 0, size)
	b.results = slices.Clone(b.results)
	for i := range b.results {
		r := &b.results[i]
		text = append(text, r.text...)
		r.text = text[len(text)-len(r.text):]
	}
	b.size = size + len(b.results)*int(unsafe.Sizeof(result{}))
}

// timeMerge is one pass. It is a heap of batches, by their first results.
type timeMerge struct {
	*searcher
	order   *timeOrder
	parts   []part // those that are yet to be consumed
	batches []*batch
	fresh   []result
	held    int
	// ceiling is the first rank that is left to the next pass, and taken the last that this one took.
	ceiling, taken rank
}

func (m *timeMerge) rankOf(r *result) rank { return m.order.rank(r.time, r.at) }
func (m *timeMerge) first(i int) rank      { return m.rankOf(&m.batches[i].results[0]) }
func (m *timeMerge) Len() int              { return len(m.batches) }
func (m *timeMerge) Less(i, j int) bool    { return m.first(i).before(m.first(j)) }
func (m *timeMerge) Swap(i, j int)         { m.batches[i], m.batches[j] = m.batches[j], m.batches[i] }
func (m *timeMerge) Push(b any)            { m.batches = append(m.batches, b.(*batch)) }

func (m *timeMerge) Pop() any {
	m.batches = slices.Delete(m.batches, len(m.batches)-1, len(m.batches))
	return nil
}

// next removes the first result.
func (m *timeMerge) next() result {
	b := m.batches[0]
	r := b.results[0]
	b.results = b.results[1:]
	if len(b.results) > 0 {
		heap.Fix(m, 0)
	} else {
		m.held -= b.size
		heap.Pop(m)
	}
	return r
}

func (r *searcher) mergeByTime() error {
	order := &timeOrder{newest: r.Order == Newest, done: firstRank}
	var parts []part
	err := r.blocks(func(b blockRef) error {
		if b.entry.timed() {
			parts = append(parts, order.part(b.at, b.entry.first, b.entry.last))
		}
		if b.entry.untimed > 0 && r.Period == nil {
			parts = append(parts, order.part(b.at, linetime.None, linetime.None))
		}
		return nil
	})
	slices.SortFunc(parts, func(a, b part) int { return a.first.compare(b.first) })
	for err == nil && len(parts) > 0 {
		m := &timeMerge{searcher: r, order: order, parts: parts, ceiling: lastRank, taken: order.done}
		err = m.pass()
		if m.ceiling == lastRank {
			break
		}
		order = &timeOrder{order.newest, m.taken}
		parts = slices.DeleteFunc(parts, func(p part) bool { return !m.taken.before(p.last) })
	}
	return err
}

func (m *timeMerge) pass() error {
	m.scanner.consume = m.add
	var p pager
	for _, next := range m.parts {
		if !next.first.before(m.ceiling) {
			break
		}
		entry, err := p.entryAt(m.ix, next.at)
		if err == nil {
			err = m.scanner.start(blockRef{p.segment, entry, next.at, m.order, next.first.time == math.MaxInt64})
		}
		if err != nil {
			return err
		}
	}
	return m.scanner.finish()
}

// add takes the hits of the next part, and hands on all that are due.
func (m *timeMerge) add(sc *scan) error {
	m.fresh = m.fresh[:0]
	for _, h := range sc.hits {
		if sc.rankOf(h).before(m.ceiling) {
			m.fresh = append(m.fresh, sc.result(h))
		}
	}
	b := &batch{results: m.fresh}
	if len(b.results) > 0 {
		heap.Push(m, b)
	}
	due := lastRank
	m.parts = m.parts[1:]
	if len(m.parts) > 0 {
		due = m.parts[0].first
	}
	for m.Len() > 0 && m.first(0).before(due) {
		m.taken = m.first(0)
		if err := m.take(m.next()); err != nil {
			return err
		}
	}
	if len(b.results) > 0 {
		b.detach()
		m.held += b.size
	}
	if m.held > int(m.SortMemory) {
		m.keepFirst(int(m.SortMemory) / 2)
	}
	return m.printer.flush()
}

// keepFirst lets go of all results but the first, which take about size bytes.
func (m *timeMerge) keepFirst(size int) {
	kept := &batch{}
	for m.Len() > 0 && kept.size <= size {
		r := m.next()
		kept.results, kept.size = append(kept.results, r), kept.size+len(r.text)+int(unsafe.Sizeof(r))
	}
	if m.Len() > 0 {
		m.ceiling = m.first(0)
	}
	kept.detach()
	m.batches, m.held = []*batch{kept}, kept.size
}
