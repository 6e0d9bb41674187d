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
	stage   *plan.Stage
	longest memory.Size
	states  []oneState
	streams *agg.Streams

	encoded []byte   // the results of the current group
	rows    []string // those of each row of the batch
	vectors []column.Vector
}

func newTotals(task *Task, region *memory.Region) (_ *totals, err error) {
	t := &totals{stage: task.Stage, longest: task.Share.Longest}
	for _, r := range t.stage.Reducers {
		t.states, t.vectors = append(t.states, oneState{Combiner: r.NewCombiner(region, 1)}), append(t.vectors, column.Vector{Type: r.Type()})
	}
	t.streams, err = newStreams(task)
	return t, err
}

// add takes a record whose key starts with its section; see plan.Stage.Streams.
func (t *totals) add(key, value string, repeats bool) error {
	if key[0] > 0 {
		return t.streams.Add(key, value, repeats)
	}
	for i := range t.states {
		if s := &t.states[i]; s.Combiner != nil {
			value = s.merge(value)
		}
	}
	return nil
}

// checkSize asks for a larger share if a list or set has outgrown this one, since every row gets a copy.
func (t *totals) checkSize() error {
	for i := range t.states {
		if size := memory.Size(t.streams.Heap(i)); size > t.longest {
			return &memory.ShortError{What: "a " + t.stage.Reducers[i].Def.Name + " that is used further", Need: size}
		}
	}
	return nil
}

// finish computes the results of the group.
func (t *totals) finish() error {
	if err := t.checkSize(); err != nil {
		return err
	}
	if err := t.streams.End(); err != nil {
		return err
	}
	t.encoded = t.encoded[:0]
	for i := range t.states {
		result := t.streams.Results(i)
		var faults []column.Fault
		if result == nil {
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
