package reducestage

import (
	"cmp"
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/output/encode"
	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
	"mrx/merge"
	"mrx/reducestage/emit"
)

// grouper writes a row for each group of a Group stage.
type grouper struct {
	*Task
	emitter   *emit.Emitter
	program   *expr.Program
	region    *memory.Region
	reducers  []reducing
	streams   *agg.Streams
	sectioned bool // see plan.Stage.Streams
	atOnce    int  // the most groups whose rows are computed together

	// The groups whose rows are not yet written; the last may have more records to come.
	keys  []string
	arena column.Arena
	// heavy says that they hold too much memory to wait for more.
	heavy bool
	// States not yet merged, and their groups:
	states []string
	groups []uint32
	firsts []int32

	decoders []sortkey.Decoder
	results  column.Batch
}

type reducing struct {
	states agg.Combiner
	long   *spool // the front of the last group's result, if it is too long to hold
}

func newGrouper(t *Task, emitter *emit.Emitter) (_ *grouper, err error) {
	g := &grouper{atOnce: t.Stage.BatchRows(), Task: t, emitter: emitter, sectioned: t.Stage.Streams(), decoders: make([]sortkey.Decoder, len(t.Stage.KeyTypes))}
	g.results.Columns = make([]column.Vector, len(t.Stage.Finish.Input.Types))
	if g.program, err = t.Stage.Finish.Compile(); err != nil {
		return nil, err
	}
	size := 0
	for _, r := range t.Stage.Reducers {
		size += g.atOnce*r.StateSize() + 256
	}
	if g.region, err = memory.NewRegion(size); err != nil {
		return nil, err
	}
	for _, r := range t.Stage.Reducers {
		g.reducers = append(g.reducers, reducing{states: r.NewCombiner(g.region, g.atOnce)})
	}
	if g.streams, err = newStreams(t); err != nil {
		g.region.Free()
		return nil, err
	}
	return g, nil
}

func (g *grouper) add(records []merge.Record) (err error) {
	if g.sectioned {
		err = g.addSections(records)
	} else {
		err = g.addStates(records)
	}
	if err != nil {
		return err
	}
	g.mergeStates()
	held := g.arena.Size()
	for i := range g.reducers {
		r := &g.reducers[i]
		if r.states != nil {
			held += r.states.Heap()
		}
		held += g.streams.Heap(i)
	}
	g.heavy = g.heavy || held > int(g.Share.Longest)/2
	if held > int(g.Share.Longest) {
		return g.drain()
	}
	return nil
}

func (g *grouper) addStates(records []merge.Record) error {
	for len(records) > 0 {
		if !records[0].Repeats && (len(g.keys) == g.atOnce || g.heavy) {
			if err := g.writeRows(); err != nil {
				return err
			}
		}
		room := g.atOnce - len(g.keys)
		if g.heavy {
			room = 0
		}
		g.states, g.groups, g.firsts = column.Resize(g.states, len(records)), column.Resize(g.groups, len(records)), column.Resize(g.firsts, len(records))
		taken, started := number(records, g.states, g.groups, g.firsts, len(g.keys), room)
		for _, first := range g.firsts[:started] {
			g.keys = append(g.keys, records[first].Key())
		}
		g.arena.CopyAll(g.keys[len(g.keys)-started:])
		g.states, g.groups, records = g.states[:taken], g.groups[:taken], records[taken:]
		g.mergeStates()
	}
	return nil
}

// number notes the state and the group of each record, given the groups held before,
// and the first record of up to room new groups. Whether a key repeats is as good as
// random, so no branch depends on it.
func number(records []merge.Record, states []string, groups []uint32, firsts []int32, held, room int) (taken, started int) {
	for i := range records {
		r, next := &records[i], started
		if !r.Repeats {
			next++
		}
		if next > room {
			return i, started
		}
		states[i], groups[i], firsts[started], started = r.Value(), uint32(held+next-1), int32(i), next
	}
	return len(records), started
}

func (g *grouper) addSections(records []merge.Record) error {
	for i := range records {
		r := &records[i]
		key := r.Key()
		if !r.Repeats && (len(g.keys) == 0 || !strings.HasPrefix(key, g.keys[len(g.keys)-1])) {
			if err := g.endGroup(); err != nil {
				return err
			}
			if len(g.keys) == g.atOnce || g.heavy {
				if err := g.writeRows(); err != nil {
					return err
				}
			}
			g.keys = append(g.keys, g.arena.Copy(key[:g.Stage.GroupLen(key)]))
		}
		key = key[len(g.keys[len(g.keys)-1]):]
		if key[0] == 0 {
			g.states, g.groups = append(g.states, r.Value()), append(g.groups, uint32(len(g.keys)-1))
		} else if err := g.streams.Add(key, r.Value(), r.Repeats); err != nil {
			return err
		}
	}
	return nil
}

func (g *grouper) mergeStates() {
	if len(g.states) == 0 {
		return
	}
	for _, r := range g.reducers {
		if r.states != nil {
			r.states.Merge(g.groups, g.states)
		}
	}
	g.states, g.groups = g.states[:0], g.groups[:0]
}

func (g *grouper) endGroup() error {
	if len(g.keys) == 0 || !g.sectioned {
		return nil
	}
	return g.streams.End()
}

func (g *grouper) finish() error {
	// Without a key there is one group, even of no records.
	if len(g.keys) == 0 && len(g.Stage.KeyTypes) == 0 {
		g.keys = append(g.keys, "")
	}
	if err := g.endGroup(); err != nil {
		return err
	}
	return g.writeRows()
}

// writeRows finishes all the groups held.
func (g *grouper) writeRows() error {
	g.mergeStates()
	n, keyColumns := len(g.keys), len(g.decoders)
	if n == 0 {
		return nil
	}
	results := &g.results
	results.Len, results.Faults = n, results.Faults[:0]
	for i, t := range g.Stage.KeyTypes {
		results.Columns[i] = *g.decoders[i].Group(g.keys, t)
	}
	for i, r := range g.reducers {
		v := g.streams.Results(i)
		var faults []column.Fault
		if r.states != nil {
			v, faults = r.states.Results(n)
		}
		if len(faults) > 0 && (len(results.Faults) == 0 || faults[0].Row < results.Faults[0].Row) {
			results.Faults = append(results.Faults[:0], faults[0])
		}
		results.Columns[keyColumns+i] = *v
	}
	if err := g.finishRows(); err != nil {
		return err
	}
	for _, r := range g.reducers {
		if r.states != nil {
			r.states.Reset(n)
		}
	}
	g.arena.Reset()
	g.keys, g.heavy = g.keys[:0], false
	return nil
}

// finishRows computes and writes the rows of the groups in results.
func (g *grouper) finishRows() error {
	long, err := g.longCells()
	if err != nil {
		return err
	}
	defer g.dropSpools()
	var writeErr error
	before, written := g.emitter.Count(), int32(0) // the groups up to the last that was written
	found, err := g.program.Run(&g.results, int(2*g.Share.Longest), func(rows *expr.Rows) error {
		if writeErr != nil {
			return nil
		}
		last := rows.Len
		if long != nil && int(rows.Records[last-1]) == g.results.Len-1 {
			last--
		}
		if writeErr = g.emitter.Rows(rows.Columns, 0, last); writeErr == nil && last < rows.Len {
			writeErr = g.emitter.LongRow(rows.Columns, last, long)
		}
		if count := g.emitter.Count(); count > before {
			before, written = count, rows.Records[count-before-1]+1
		}
		return nil
	})
	if len(found.Faults) > 0 && (writeErr == nil || found.Faults[0].Row < int(written)) {
		return g.blame(found.Faults[0])
	}
	return cmp.Or(writeErr, err)
}

func (g *grouper) blame(fault column.Fault) error {
	if len(g.decoders) == 0 {
		return fmt.Errorf("--reduce: %w", fault.Err)
	}
	key := make([]*column.Vector, len(g.decoders))
	for i := range key {
		key[i] = &g.results.Columns[i]
	}
	text := encode.NewEncoder(encode.Style{Format: job.CSV, Names: make([]string, len(key))}).AppendRows(nil, key, fault.Row, fault.Row+1)
	return fmt.Errorf("--reduce, for the key %s: %w", hint.Value(string(text[:len(text)-1])), fault.Err)
}

func (g *grouper) release() {
	g.dropSpools()
	g.streams.Release()
	g.region.Free()
}
