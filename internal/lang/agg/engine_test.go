package agg

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// record is a group, a value, and a second value to pick or sort by.
type record struct {
	group uint32
	x, by string
}

// newCall returns a call of a reducer on text.
func newCall(name string) Call {
	def, _ := Lookup(name)
	call := Call{Def: def, Param: decimal.New(75, 2), Section: 1}
	for _, use := range def.Args {
		call.Types = append(call.Types, map[expr.Use]column.Type{expr.AsNumber: column.Number, expr.AsAveraged: column.Number, expr.AsCounted: column.Number, expr.AsExtreme: column.Mixed}[use])
	}
	return call
}

func newCombiner(t testing.TB, call Call, capacity int) Combiner {
	region, err := memory.NewRegion(capacity*call.StateSize() + 256)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(region.Free)
	return call.NewCombiner(region, capacity)
}

// vector presents texts as expr does. They lie in memory that spoil overwrites.
func vector(texts []string, use expr.Use, t column.Type) *column.Vector {
	v := &column.Vector{Type: t}
	for _, s := range texts {
		n, _ := decimal.Parse(s, decimal.Point)
		tag := column.Literal
		if time, ok := timestamp.ParseYearFirst(s, nil); ok && n.Missing() {
			n, tag = time, column.String
		}
		v.Text, v.Num, v.Tags = append(v.Text, word.String([]byte(s))), append(v.Num, n), append(v.Tags, tag)
	}
	if use != expr.AsExtreme || t != column.Mixed || !slices.Contains(v.Tags, column.String) {
		v.Tags = nil
	}
	return v
}

func spoil(texts []string) {
	for _, s := range texts {
		clear(word.Bytes(s))
	}
}

func arguments(call Call, records []record) (groups []uint32, args []*column.Vector) {
	var texts [2][]string
	for _, r := range records {
		groups, texts[0], texts[1] = append(groups, r.group), append(texts[0], r.x), append(texts[1], r.by)
	}
	for i, t := range call.Types {
		args = append(args, vector(texts[i], call.Def.Args[i], t))
	}
	if call.Sorted {
		args = append(args, vector(texts[1], expr.AsOrder, column.Bytes))
	}
	return groups, args
}

// reduce runs a call as the engine might, cut into batches at random, each of
// which is added, combined or sent row by row.
func reduce(t *testing.T, random *rand.Rand, call Call, records []record, groupCount int) []string {
	final, partial, streamer := newCombiner(t, call, groupCount), newCombiner(t, call, groupCount), call.NewStreamer()
	streams := make([][][2]string, groupCount)
	region, err := memory.NewRegion(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	defer region.Free()
	collector, packer := NewCollector(region, groupCount, 100<<random.IntN(12)), call.NewPacker(region, 1<<random.IntN(16))
	for len(records) > 0 {
		n := 1 + random.IntN(len(records))
		groups, args := arguments(call, records[:n])
		records = records[n:]
		if final != nil {
			combine(t, random, final, partial, groups, args, groupCount)
		}
		if streamer != nil {
			send(random, call, streamer, collector, packer, groups, args, streams)
		}
		for _, v := range args {
			spoil(v.Text)
		}
	}
	if streamer != nil {
		return stream(t, random, call, streams)
	}
	v, faults := final.Results(groupCount)
	results := printed(t, call, v)
	for _, fault := range faults {
		results[fault.Row] = "fault"
	}
	return results
}

func combine(t *testing.T, random *rand.Rand, final, partial Combiner, groups []uint32, args []*column.Vector, groupCount int) {
	var states []string
	switch random.IntN(3) {
	case 0:
		final.Add(groups, args)
		return
	case 1:
		states = partial.Singles(args, len(groups))
	default:
		partial.Add(groups, args)
		groups = nil
		for _, group := range random.Perm(groupCount) {
			groups = append(groups, uint32(group))
		}
		states = partial.States(groups)
	}
	sent := make([]string, len(states))
	for i, state := range states {
		sent[i] = word.String([]byte(state + "rest"))
	}
	partial.Reset(groupCount)
	states = slices.Clone(sent)
	final.Merge(groups, states)
	if slices.ContainsFunc(states, func(rest string) bool { return rest != "rest" }) {
		t.Fatalf("Merge left %q", states)
	}
	spoil(sent)
}

// send adds the records of a batch to its groups' streams, in packs or one by one.
func send(random *rand.Rand, call Call, s Streamer, c *Collector, p *Packer, groups []uint32, args []*column.Vector, streams [][][2]string) {
	keys, values, rows := s.Map(args)
	groups = column.Gather(nil, groups, rows)
	var heads []string
	if call.Collects() {
		for random.IntN(8) > 0 {
			taken := c.Add(groups, values)
			groups, values = groups[taken:], values[taken:]
			for _, group := range c.Groups() {
				p.Group(c, group, func(key, value string) {
					streams[group] = append(streams[group], [2]string{strings.Clone(key), strings.Clone(value)})
				})
			}
			c.Reset()
		}
		keys, heads, values = p.Singles(values)
	}
	for i, group := range groups {
		var pair [2]string
		for piece, texts := range [][]string{keys, heads, values} {
			if texts != nil {
				pair[min(piece, 1)] += strings.Clone(texts[i])
			}
		}
		streams[group] = append(streams[group], pair)
	}
}

// memorySpool counts in open the spools that are not yet dropped.
type memorySpool struct {
	packs []string
	open  *int
}

func (s *memorySpool) Add(pack string) { s.packs = append(s.packs, strings.Clone(pack)) }
func (s *memorySpool) Close()          {}
func (s *memorySpool) Drop()           { *s.open-- }
func (s *memorySpool) Packs(yield func(string, error) bool) {
	for _, pack := range s.packs {
		if !yield(pack, nil) {
			return
		}
	}
}

// testLongest is small, so that a few thousand values need the spools.
const testLongest = 16 * memory.KiB

func stream(t *testing.T, random *rand.Rand, call Call, streams [][][2]string) (results []string) {
	open := 0
	s, err := NewStreams([]Call{call}, testLongest, func() Spool {
		open++
		return &memorySpool{open: &open}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Release()
	drained := make([]string, len(streams))
	for group, pairs := range streams {
		slices.SortStableFunc(pairs, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
		for i, pair := range pairs {
			key, value := word.String([]byte("\x01"+pair[0])), word.String([]byte(pair[1]))
			if err := s.Add(key, value, i > 0 && pair[0] == pairs[i-1][0]); err != nil {
				t.Fatal(err)
			}
			spoil([]string{key, value})
			if random.IntN(4) == 0 {
				drained[group] = strings.Clone(drained[group] + s.Drain(0))
			}
		}
		if err := s.End(); err != nil || open != 0 {
			t.Fatalf("End left %d spools: %v", open, err)
		}
		if random.IntN(2) == 0 {
			results = append(results, printed(t, call, s.Results(0))...)
		}
	}
	results = append(results, printed(t, call, s.Results(0))...)
	for group := range results {
		results[group] = drained[group] + results[group]
	}
	return results
}

const missing = "missing"

func printed(t *testing.T, call Call, v *column.Vector) []string {
	if v.Type != call.Type() {
		t.Fatalf("the results have type %d, want %d", v.Type, call.Type())
	}
	results := make([]string, v.Len())
	for row := range results {
		text, _ := v.AppendPrinted(nil, row, nil)
		results[row] = string(text)
		if v.Type.Numeric() && v.Num[row].Missing() || !v.Type.Numeric() && v.Tag(row) == column.Absent {
			results[row] = missing
		}
	}
	return results
}
