package logindex

import (
	"bytes"
	"slices"

	"mrx/internal/logindex/bitset"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/query"
)

// position is the place of a line in the order of indexing: segment<<32 + block<<16 + line.
type position uint64

func positionOf(segment, block int) position { return position(segment)<<32 + position(block)<<16 }

func (p position) segment() int { return int(p >> 32) }
func (p position) block() int   { return int(uint16(p >> 16)) }
func (p position) line() int    { return int(uint16(p)) }

// blockRef is a block that a search reads.
type blockRef struct {
	segment *segment
	entry   blockEntry
	at      position // of its first line
	// order, if set, keeps only the hits that lie after a rank and have a time, or
	// with untimed have none. It sorts them too.
	order   *timeOrder
	untimed bool
}

// request is what a search wants of each block.
type request struct {
	query  query.Query
	period *Period
	logs   Globs
	// log, if set, keeps only its lines, from a position on.
	log  *label
	from position
	// text and labels say what is needed of a hit beside its place.
	text, labels bool
	// most, if not negative, is the number of a block's first hits that are needed.
	most int64
}

// hit is a line of a block that matches.
type hit struct {
	line, row int32  // row is negative for a loose line
	text      []byte // nil until a row is put together
}

// scan finds the matching lines of one block at a time.
type scan struct {
	*request
	blockRef
	reader  blockReader
	matcher *query.Matcher
	names   nameFilter
	rows    bitset.Set
	hits    []hit
	loose   []hit
	built   []byte
}

func newScan(r *request) *scan {
	sc := idleScans.get()
	sc.request, sc.matcher, sc.names = r, query.NewMatcher(r.query), nameFilter{globs: r.logs}
	return sc
}

// run fills hits. Only the rows that must be printed or tested are put together.
func (sc *scan) run(ref blockRef) error {
	sc.blockRef, sc.hits = ref, sc.hits[:0]
	if err := sc.reader.open(ref.segment, ref.entry); err != nil {
		return err
	}
	if some, err := sc.hasChosenLog(); err != nil || !some {
		return err
	}
	exact, err := sc.find()
	if err != nil || len(sc.hits) == 0 {
		return err
	}
	if err := sc.filter(); err != nil {
		return err
	}
	if !exact {
		sc.build()
		sc.test()
	}
	if sc.order != nil {
		sc.sortHits()
	}
	if sc.most >= 0 {
		sc.hits = sc.hits[:min(int64(len(sc.hits)), sc.most)]
	}
	if exact && sc.text {
		sc.build()
	}
	if ref.entry.isPlain() {
		return nil
	}
	return sc.reader.blame(sc.reader.rows.Err())
}

// hasChosenLog spares the search of a block that has only other logs than those asked for.
func (sc *scan) hasChosenLog() (bool, error) {
	if len(sc.logs) == 0 {
		return true, nil
	}
	if err := sc.reader.readLabels(); err != nil {
		return false, err
	}
	return slices.ContainsFunc(sc.reader.labels, func(run labelRun) bool { return sc.names.chooses(run.name) }), nil
}

// find lists the loose lines that match and the rows that may, and reports whether all of those do.
func (sc *scan) find() (exact bool, err error) {
	b := &sc.reader
	if err := b.readLoose(); err != nil {
		return false, err
	}
	sc.loose = sc.loose[:0]
	sc.matcher.Lines(b.loose, func(number int, text []byte) { sc.loose = append(sc.loose, hit{int32(number), -1, text}) })
	if sc.entry.isPlain() {
		sc.hits, sc.loose = sc.loose, sc.hits
		return true, nil
	}
	exact, err = b.rows.Select(&sc.rows, &sc.query)
	if err != nil || len(sc.loose) == 0 && sc.rows.Empty() {
		return false, b.blame(err)
	}
	order, err := b.rows.Order()
	if err != nil {
		return false, b.blame(err)
	}
	loose, looseNumber := sc.loose, int32(0)
	for line, row := range order {
		switch {
		case row >= 0:
			if sc.rows.Has(int(row)) {
				sc.hits = append(sc.hits, hit{line: int32(line), row: row})
			}
			continue
		case len(loose) > 0 && loose[0].line == looseNumber:
			sc.hits, loose = append(sc.hits, hit{int32(line), row, loose[0].text}), loose[1:]
		}
		looseNumber++
	}
	return exact, nil
}

// filter removes the hits that are dropped, or whose logs or times are not wanted.
func (sc *scan) filter() error {
	if dropped, block := sc.segment.dropped, sc.at.block(); dropped.divides(block) {
		sc.hits = slices.DeleteFunc(sc.hits, func(h hit) bool { return dropped.has(block, int(h.line)) })
	}
	if len(sc.logs) > 0 && len(sc.reader.labels) > 1 {
		sc.hits = slices.DeleteFunc(sc.hits, func(h hit) bool { return !sc.names.chooses(sc.reader.label(int(h.line)).name) })
	}
	whole := sc.period.covers(sc.entry.span) && sc.order == nil && sc.log == nil
	if whole && !sc.labels {
		return nil
	}
	if err := sc.reader.readLabels(); err != nil || whole || sc.hasOnlyItsLog() {
		return err
	}
	sc.hits = slices.DeleteFunc(sc.hits, func(h hit) bool {
		if sc.log != nil && (sc.at+position(h.line) < sc.from || *sc.reader.label(int(h.line)) != *sc.log) {
			return true
		}
		t := sc.timeOf(h)
		return !sc.period.has(t) || sc.order != nil && (t.Known() == sc.untimed || !sc.order.done.before(sc.rankOf(h)))
	})
	return nil
}

// hasOnlyItsLog reports whether a request for one log wants every line of the block, by its labels.
func (sc *scan) hasOnlyItsLog() bool {
	labels := sc.reader.labels
	return sc.log != nil && len(labels) == 1 && labels[0].label == *sc.log && sc.at >= sc.from && sc.period.covers(sc.entry.span)
}

// joinedText returns the text of all hits, if that is what was built.
func (sc *scan) joinedText() (text []byte, ok bool) {
	size := 0
	for i := range sc.hits {
		if sc.hits[i].row < 0 {
			return nil, false
		}
		size += len(sc.hits[i].text)
	}
	return sc.built, size == len(sc.built)
}

func (sc *scan) timeOf(h hit) linetime.Time { return sc.reader.times[h.line] }
func (sc *scan) rankOf(h hit) rank          { return sc.order.rank(sc.timeOf(h), sc.at+position(h.line)) }

func (sc *scan) sortHits() {
	if sc.order.newest {
		slices.Reverse(sc.hits) // which nearly sorts most logs
	}
	slices.SortFunc(sc.hits, func(a, b hit) int { return sc.rankOf(a).compare(sc.rankOf(b)) })
}

// build puts the hits that are rows together.
func (sc *scan) build() {
	sc.built = sc.built[:0]
	if len(sc.hits) > 64 {
		sc.built = slices.Grow(sc.built, int(sc.entry.bytes)-len(sc.reader.loose))
	}
	for i := range sc.hits {
		if h, start := &sc.hits[i], len(sc.built); h.row >= 0 {
			sc.built = sc.reader.rows.AppendRow(sc.built, int(h.row))
			h.text = sc.built[start:]
		}
	}
}

// test removes the rows that were built and do not match.
func (sc *scan) test() {
	sc.rows.Reset(bytes.Count(sc.built, []byte{'\n'}))
	sc.matcher.Lines(sc.built, func(number int, _ []byte) { sc.rows.Add(number) })
	kept, number := sc.hits[:0], 0
	for _, h := range sc.hits {
		if h.row < 0 || sc.rows.Has(number) {
			kept = append(kept, h)
		}
		if h.row >= 0 {
			number++
		}
	}
	sc.hits = kept
}

// result returns a hit with as much as was requested.
func (sc *scan) result(h hit) result {
	r := result{at: sc.at + position(h.line), time: linetime.None}
	if sc.text {
		r.text = h.text
	}
	if sc.reader.hasLabels {
		r.name, r.time = sc.reader.label(int(h.line)).name, sc.timeOf(h)
	}
	return r
}

// result is a matching line.
type result struct {
	at   position
	time linetime.Time
	name string
	text []byte
}
