package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/split"
)

// mapping is the map phase of one stage.
type mapping struct {
	*scheduler
	index   int
	stage   *plan.Stage
	sizes   mapSizes
	results [][]*taskState

	accepted runSet
	started  int
	ledger   *task.Ledger
	given    map[int]int64 // the bytes of input sent to each worker for its blocks
}

// mapStage returns a stage's map tasks, all accepted. results has the tasks that
// hold the result of each stage before.
func (s *scheduler) mapStage(ctx context.Context, index int, results [][]*taskState, early *prefetch) ([]*taskState, error) {
	m := &mapping{scheduler: s, index: index, stage: s.Plan.Stages[index], results: results, given: map[int]int64{}}
	m.accepted, m.ledger = runSet{scheduler: s, stage: index}, task.NewLedger(s.Plan, index, s.stats.RecordsSkipped)
	if m.ledger.Enough() {
		return nil, nil
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	p := phase{prepare: m.prepare, accept: m.accept}
	p.ended = func(t *taskState, o *outcome) { t.prefetched = early.offer(o) }
	var total, known int64
	for _, side := range m.stage.Sides {
		if from := side.Source().From; from.Input != plan.None {
			total, known = total+s.Source.Size(from.Input), known+s.Source.Unread(from.Input)
		} else {
			size := newTask(task.MapRows, index, results[from.Stage]).size
			total, known = total+size, known+size
		}
	}
	if s.Source.Streams() && m.stage.ReadsInput() {
		known = 0
	}
	m.sizes, p.tasks = s.holdMaps(m.stage, total, s.sizeMaps(m.stage, total)), m.tasks(reading)
	s.beginPhase(index, "map", known)
	m.sizes.ahead = m.aheadForBlocks(ctx, total)
	p.ahead = m.sizes.ahead
	err := s.runPhase(ctx, p)
	if unread, ok := errors.AsType[inputError](err); ok {
		err = task.NewFailure(unread.error, s.Budget.Explain).Err(m.ledger.Lines(), 0)
	}
	if err == nil {
		err = m.ledger.Check()
	}
	m.ledger.CountUnmatched(&s.stats)
	return m.accepted.tasks, err
}

// inputError is a fault met in cutting the input, whose line counts from the last split.
type inputError struct{ error }

// tasks yields those of each side in turn.
func (m *mapping) tasks(ctx context.Context) iter.Seq2[*taskState, error] {
	var tables []*taskState
	for _, stage := range m.stage.Tables() {
		tables = append(tables, m.results[stage]...)
	}
	return func(yield func(*taskState, error) bool) {
		for i, side := range m.stage.Sides {
			from := side.Source().From
			tasks := m.splitTasks(ctx, from.Input)
			if from.Input == plan.None {
				tasks = m.rowTasks(m.results[from.Stage])
			}
			for t, err := range tasks {
				if err == nil {
					t.Side = i
				}
				if err == nil && side.Lookup != nil {
					t.inputs = slices.Concat(t.inputs, tables)
				}
				if !yield(t, err) || err != nil {
					return
				}
			}
		}
	}
}

func (m *mapping) splitTasks(ctx context.Context, input int) iter.Seq2[*taskState, error] {
	return func(yield func(*taskState, error) bool) {
		for s, err := range m.Source.Splits(ctx, input, m.sizes.at) {
			if err != nil {
				yield(nil, inputError{err})
				return
			}
			t := newTask(task.MapSplit, m.index, nil)
			t.size, t.units, t.pinned = s.Size(), s.Size(), s.Pieces[0].File.Peer-1
			t.Split, t.moreFiles = s.Pack()
			t.holders = m.holdersOf(ctx, s)
			t.Part = task.PartAt(m.Plan, s.Progress)
			if !yield(t, nil) {
				return
			}
		}
	}
}

func (m *mapping) rowTasks(results []*taskState) iter.Seq2[*taskState, error] {
	total := newTask(task.MapRows, m.index, results).size
	return func(yield func(*taskState, error) bool) {
		for done := int64(0); len(results) > 0; {
			n, wanted := 1, m.sizes.at(total-done)
			for size := results[0].bytes; n < len(results) && size+results[n].bytes <= wanted; n++ {
				size += results[n].bytes
			}
			t := newTask(task.MapRows, m.index, results[:n])
			t.units, t.Part = t.size, task.PartAt(m.Plan, float64(done)/float64(total+1))
			done, results = done+t.size, results[n:]
			if !yield(t, nil) {
				return
			}
		}
	}
}

// prepare gives a task what is left of the limits, before the tasks ahead of it have had their share.
func (m *mapping) prepare(t *taskState) {
	t.Index, t.RunSize = m.started, m.sizes.run
	m.started++
	m.sendToBlocks(t)
	m.spread(t)
	m.sendToPartsHome(t)
	t.Limit, t.Allowed = m.ledger.Limits()
}

func (m *mapping) accept(ctx context.Context, t *taskState, o *outcome) (err error) {
	switch m.ledger.Judge(&t.Spec, &o.Result.Result) {
	case task.Discard:
		m.discard(t, o)
		return nil
	case task.Redo:
		t.Limit, t.Allowed = m.ledger.Limits()
		if o, err = m.redo(ctx, t, o); err != nil {
			return err
		}
	case task.Accept:
	}
	counts, err := m.ledger.Enter(&t.Spec, &o.Result.Result)
	switch {
	case err != nil && t.pinned != anyWorker:
		return fmt.Errorf("%w (on peer %s)", err, m.name(t.pinned))
	case err != nil:
		return err
	case !counts:
		m.discard(t, o)
	default:
		if err := m.take(ctx, t, o); err != nil {
			return err
		}
		if m.ledger.Probing() {
			return m.probe(ctx, &taskState{recipe: t.recipe, redoing: make(chan struct{}, 1)})
		}
	}
	if m.ledger.Enough() {
		return errEnough
	}
	t.Split.Release()
	if !m.mayRedo() {
		t.Split, t.moreFiles, t.inputs = split.Split{}, split.List{}, nil
	}
	return nil
}

// probe reads the whole split of a task that has stopped at the limit.
func (m *mapping) probe(ctx context.Context, t *taskState) error {
	t.Limit, t.Allowed = m.ledger.Limits()
	o, err := m.produce(ctx, t, m.request(t, anyWorker), true)
	if err != nil {
		return err
	}
	return m.accept(ctx, t, o)
}

// take makes an attempt count.
func (m *mapping) take(ctx context.Context, t *taskState, o *outcome) error {
	if err := m.account(t, o); err != nil {
		return err
	}
	m.countLocal(t, o)
	if t.Kind == task.MapSplit && len(o.Extent.Unended) > 0 {
		m.Source.NoteUnended(t.Split.Unpack(t.moreFiles).Pieces, o.Extent)
	}
	if err := m.deliver(t, o); err != nil || t.WritesOutput(m.Plan) {
		return err
	}
	return m.accepted.add(ctx, t)
}
