package reducestage

import (
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/lang/agg"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
)

// totals reduces each group for total(R). What that takes is sorted ahead of the
// group's rows, so no row has to wait for it.
type totals struct {
	stage     *plan.Stage
	longest   memory.Size
	states    []oneState
	streamers []agg.Streamer
	streaming bool // the group's states have all come

	encoded []byte   // the results of the current group
	rows    []string // those of each row of the batch
	vectors []column.Vector
}

func newTotals(stage *plan.Stage, region *memory.Region, longest memory.Size) *totals {
	t := &totals{stage: stage, longest: longest}
	for _, r := range stage.Reducers {
		t.states, t.streamers = append(t.states, oneState{Combiner: r.NewCombiner(region, 1)}), append(t.streamers, r.NewStreamer())
		t.vectors = append(t.vectors, column.Vector{Type: r.Type()})
	}
	return t
}

// add takes a record whose key starts with its section; see plan.Stage.Streams.
func (t *totals) add(key, value string, repeats bool) {
	if section := key[0]; section > 0 {
		t.startStreaming()
		t.streamers[section-1].Add(key[1:], value, repeats)
		return
	}
	for i := range t.states {
		if s := &t.states[i]; s.Combiner != nil {
			value = s.merge(value)
		}
	}
}

func (t *totals) startStreaming() {
	if t.streaming {
		return
	}
	t.streaming = true
	for i, s := range t.streamers {
		if s != nil {
			s.Begin(t.states[i].Combiner, 0)
		}
	}
}

// checkSize asks for a larger share if a list or set has outgrown this one, since every row gets a copy.
func (t *totals) checkSize() error {
	for i, s := range t.streamers {
		if s != nil && memory.Size(s.Heap()) > t.longest {
			return &memory.ShortError{What: "a " + t.stage.Reducers[i].Def.Name + " that is used further", Need: memory.Size(s.Heap())}
		}
	}
	return nil
}

// finish computes the results of the group.
func (t *totals) finish() error {
	if err := t.checkSize(); err != nil {
		return err
	}
	t.startStreaming()
	t.encoded, t.streaming = t.encoded[:0], false
	for i, streamer := range t.streamers {
		var result *column.Vector
		var faults []column.Fault
		if streamer != nil {
			streamer.End()
			result = streamer.Results()
		} else {
			result, faults = t.states[i].Results(1)
		}
		if len(faults) > 0 {
			at := slices.IndexFunc(t.stage.Windows, func(w plan.Window) bool { return w.Kind == plan.Total && w.Total == i })
			return windowError(t.stage.Windows[at].Text, faults[0].Err)
		}
		t.encoded = rowcode.Append(t.encoded, result, 0)
		if t.states[i].Combiner != nil {
			t.states[i].Reset(1)
		}
	}
	return nil
}

// take gives the next row of the batch the results of the current group.
func (t *totals) take(arena *column.Arena) {
	t.rows = append(t.rows, arena.Copy(word.String(t.encoded)))
}

func (t *totals) decode() {
	for i := range t.vectors {
		rowcode.Decode(t.rows, &t.vectors[i])
	}
	t.rows = t.rows[:0]
}
