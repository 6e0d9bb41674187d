package oracle

import (
	"cmp"
	"fmt"
	"slices"
)

// noLimit is a --limit or --per-key that is not given.
const noLimit = -1

// These keep a draw from growing beyond what is quick to check.
const (
	mostRows = 200_000
	// mostCarried bounds the text that a step's pieces take along, as each may have a copy of a long record.
	mostCarried = 256 << 20
)

// row is a record of the input, or a row that a step has made.
type row struct {
	values []value
	piece  value // see explosion

	// For a record:
	raw    string // as it is written out, with a line end
	read   string // as it is rejected
	line   string // without its end
	place  string // FILE:LINE
	broken bool   // it does not fit its format
}

// step is the part of a job between two `then`s.
type step struct {
	where     []condition
	counters  map[string]condition
	explosion *explosion
	key       []expr
	values    []expr   // nil passes rows on whole
	windows   []window // among the values
	// reducers give the row from which results are computed.
	reducers   []reducer
	results    []expr
	sortValues ordering
	perKey     int
	byInput    bool
	order      ordering
	limit      int

	carried int
}

type ordering []orderItem

type orderItem struct {
	expr
	desc bool
}

func (o ordering) of(r *row) []value {
	return mapped(o, func(item orderItem) value {
		switch v := item.eval(r).settled(); {
		case v.empty():
			return absent
		case v.missing:
			v.rat = nil // as --missing can call a number
			return v
		case v.rat == nil && v.iso == "" && v.kind == textKind && numberLike.MatchString(v.text):
			panic(discarded{})
		default:
			return v
		}
	})
}

func (o ordering) compare(a, b []value) int {
	for i, item := range o {
		if c := compare(a[i], b[i], item.desc); c != 0 {
			return c
		}
	}
	return 0
}

// entry is a row on its way through a step.
type entry struct {
	*row
	index      int
	key, order []value
	samples    []sample
}

func byKey(a, b entry) int { return slices.CompareFunc(a.key, b.key, compareKeys) }

func (o ordering) byOrder(a, b entry) int { return o.compare(a.order, b.order) }

// tally is what a job reports besides its rows.
type tally struct {
	Stats
	allowed int
	rejects []byte
	// lateRejects says that a step has skipped rows that another has made, whose spelling is left open.
	lateRejects bool
	failure     string // where the job stops
	stage       int    // from 1
}

// visit hands f each sound row, until it returns false or too many are bad.
func (t *tally) visit(rows []*row, f func(*row) (more bool)) {
	more := true
	for i := 0; i < len(rows) && more && t.failure == ""; i++ {
		r := rows[i]
		if t.stage == 1 {
			t.In++
		}
		if !r.broken && survives[badRecord](func() { more = f(r) }) {
			continue
		}
		place := fmt.Sprintf("row %d of the input of stage %d: ", i+1, t.stage)
		switch {
		case t.stage == 1:
			t.rejects, place = append(t.rejects, r.read...), r.place+": "
		case r.place != "":
			t.rejects = append(t.rejects, r.line+"\n"...)
		default:
			t.lateRejects = true
		}
		if t.Skipped++; t.Skipped > t.allowed {
			t.failure = place
		}
	}
}

func (s *step) arranges() bool {
	return s.key != nil || s.sortValues != nil || s.perKey != noLimit || s.windows != nil
}

// samplers are the step's reducers, or else those of its windows.
func (s *step) samplers() []reducer {
	return append(mapped(s.windows, func(w window) reducer { return w.reducer }), s.reducers...)
}

// stops says that the step only maps, and so reads no further than its limit.
func (s *step) stops() bool {
	return s.limit != noLimit && s.reducers == nil && !s.arranges() && s.order == nil && len(s.counters) == 0
}

func (s *step) apply(rows []*row, t *tally) []*row {
	stops := s.stops()
	if stops && s.limit == 0 {
		return nil
	}
	for name := range s.counters {
		t.Counters[name] = 0
	}
	var entries []entry
	t.visit(rows, func(r *row) bool {
		var counted []string
		for name, counter := range s.counters {
			if counter.holds(r) {
				counted = append(counted, name)
			}
		}
		entries = append(entries, s.entriesOf(r, len(entries))...)
		for _, name := range counted {
			t.Counters[name]++
		}
		if len(entries) > mostRows {
			panic(discarded{})
		}
		return !stops || len(entries) < s.limit
	})
	t.judgeOrder(s.sortValues, entries)
	for i, red := range s.samplers() {
		if red.doubtsNA && mayBeNamibia(mapped(entries, func(e entry) value { return e.samples[i].x })) {
			t.refuse("--missing")
		}
	}
	rows = s.resultOf(entries)
	if s.order != nil {
		ordered := mapped(rows, func(r *row) entry { return entry{row: r, order: s.order.of(r)} })
		t.judgeOrder(s.order, ordered)
		rows = rowsOf(sortedStably(ordered, s.order.byOrder))
	}
	return first(rows, s.limit)
}

func (s *step) entriesOf(r *row, index int) []entry {
	if slices.ContainsFunc(s.where, func(c condition) bool { return !c.holds(r) }) {
		return nil
	}
	pieces := []value{absent}
	if s.explosion != nil {
		pieces = s.explosion.cut(r)
	}
	return mapped(pieces, func(piece value) entry {
		index, r.piece = index+1, piece
		e := entry{row: r, index: index, order: s.sortValues.of(r)}
		e.key = mapped(s.key, func(x expr) value { return x.key(r) })
		e.samples = mapped(s.samplers(), func(red reducer) sample { return red.sample(r) })
		if s.values != nil {
			e.row = &row{values: mapped(s.values, func(x expr) value { return x.eval(r) })}
		}
		if s.explosion != nil {
			s.carry(e)
		}
		return e
	})
}

func (s *step) carry(e entry) {
	values := slices.Concat(e.key, e.order, mapped(e.samples, func(taken sample) value { return taken.x }))
	if s.reducers == nil {
		values = append(values, e.values...)
	}
	for _, v := range values {
		s.carried += len(v.text)
	}
	if s.carried > mostCarried {
		panic(discarded{})
	}
}

func (s *step) resultOf(entries []entry) (rows []*row) {
	groups := groupBy(entries, byKey)
	if s.byInput {
		slices.SortFunc(groups, func(a, b []entry) int { return cmp.Compare(a[0].index, b[0].index) })
	}
	if len(groups) == 0 && s.key == nil {
		groups = [][]entry{nil}
	}
	for _, group := range groups {
		sorted := sortedStably(group, s.sortValues.byOrder)
		if s.reducers == nil {
			s.fillWindows(group, sorted)
			rows = append(rows, rowsOf(first(sorted, s.perKey))...)
		} else {
			rows = append(rows, s.reduce(group, sorted))
		}
	}
	return rows
}

func (s *step) reduce(group, sorted []entry) *row {
	var reduced, result row
	for i, red := range s.reducers {
		entries := group
		if red.sorted {
			entries = sorted
		}
		reduced.values = append(reduced.values, red.reduce(mapped(entries, func(e entry) sample { return e.samples[i] })))
	}
	if len(group) > 0 {
		result.values = slices.Clone(group[0].key)
	}
	for _, x := range s.results {
		result.values = append(result.values, x.eval(&reduced))
	}
	return &result
}

func rowsOf(entries []entry) []*row { return mapped(entries, func(e entry) *row { return e.row }) }

func first[T any](items []T, n int) []T {
	if n == noLimit {
		return items
	}
	return items[:min(n, len(items))]
}
