package reducestage

import (
	"mrx/internal/lang/agg"
	"mrx/internal/plan"
	"mrx/internal/value/rowcode"
)

// oneState is a reducer's state for a single group.
type oneState struct {
	agg.Combiner
	group  [1]uint32
	states [1]string
}

// merge folds in the state at the front of s, and returns what follows it.
func (o *oneState) merge(s string) (rest string) {
	o.states[0] = s
	o.Merge(o.group[:], o.states[:])
	return o.states[0]
}

func (o *oneState) state() string { return o.States(o.group[:])[0] }

// frame is running or moving for a reducer that cannot take a row away, such as
// max. It keeps a moving one as a queue of two stacks, so that each row is
// merged a fixed number of times, however long the window is:
//
//	older: the states of c, b+c, a+b+c    newer: d, e    the window: (a+b+c) + (d+e)
type frame struct {
	encodedColumn
	*plan.Window
	older, newer *deque
	// ofNewer is all of newer merged, or for running, all the rows so far.
	ofNewer, scratch oneState
}

func newFrame(w *windower, planned *plan.Window, out encodedColumn) *frame {
	f := &frame{encodedColumn: out, Window: planned, older: w.newDeque(), newer: w.newDeque()}
	f.ofNewer.Combiner, f.scratch.Combiner = planned.Reducer.NewCombiner(w.region, 1), planned.Reducer.NewCombiner(w.region, 1)
	return f
}

func (f *frame) compute(b *windowBatch) error {
	for i, row := range b.rows {
		if b.numbers[i] == 1 {
			f.older.clear()
			f.newer.clear()
			f.ofNewer.Reset(1)
		}
		if f.Kind == plan.Moving && b.numbers[i] > f.Rows {
			if err := f.dropOldest(); err != nil {
				return err
			}
		}
		b.rows[i] = f.ofNewer.merge(row)
		whole, err := f.add(row[:len(row)-len(b.rows[i])])
		if err != nil {
			return err
		}
		result, faults := whole.Results(1)
		if len(faults) > 0 {
			b.fail(i, f.Window, faults[0].Err)
		}
		f.values = append(f.values, b.arena.Keep(rowcode.Append(b.arena.Tail(32), result, 0)))
	}
	f.decode()
	return nil
}

// add notes the newest row, which ofNewer has merged, and returns the state of the whole window.
func (f *frame) add(newest string) (*oneState, error) {
	if f.Kind == plan.Running {
		return &f.ofNewer, nil
	}
	if err := f.newer.push(newest); err != nil || f.older.count == 0 {
		return &f.ofNewer, err
	}
	ofOlder, err := f.older.last()
	if err != nil {
		return nil, err
	}
	f.scratch.Reset(1)
	f.scratch.merge(ofOlder)
	f.scratch.merge(f.ofNewer.state())
	return &f.scratch, nil
}

func (f *frame) dropOldest() error {
	if f.older.count == 0 {
		f.ofNewer.Reset(1)
		for f.newer.count > 0 {
			if err := f.moveToOlder(); err != nil {
				return err
			}
		}
	}
	_, err := f.older.popBack()
	return err
}

// moveToOlder moves the top of newer, merged with the rows that came after it.
func (f *frame) moveToOlder() error {
	row, err := f.newer.popBack()
	if err != nil {
		return err
	}
	f.scratch.Reset(1)
	f.scratch.merge(row)
	if f.older.count > 0 {
		after, err := f.older.last()
		if err != nil {
			return err
		}
		f.scratch.merge(after)
	}
	return f.older.push(f.scratch.state())
}
