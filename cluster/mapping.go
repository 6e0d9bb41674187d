package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"mrx/cluster/worker"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/mapstage"
	"mrx/split"
)

// mapping is the map phase of one stage.
type mapping struct {
	*scheduler
	index int
	stage *plan.Stage
	sizes mapSizes

	accepted runSet
	started  int
	// Where the last accepted task ended: its offset and line in its file.
	end, lines int64
	// left is the number of rows that a stage which only maps may still write.
	left int64
	// For each side, its good records and the fields that any of them had.
	records [2]int64
	seen    [2][]bool
	// probing says that the limit is reached, and that the input is read on
	// only to learn whether a name is mistyped.
	probing bool
}

// mapStage returns a stage's map tasks, all accepted. The first stage reads the
// job's input, and a later one the results of the stage before.
func (s *scheduler) mapStage(ctx context.Context, index int, results []*task, early *prefetch) ([]*task, error) {
	m := &mapping{scheduler: s, index: index, stage: s.Plan.Stages[index], left: job.NoLimit}
	m.accepted = runSet{scheduler: s, stage: index}
	if m.stage.Shape == plan.Map {
		m.left = m.stage.Limit
	}
	for i, side := range m.stage.Sides {
		m.seen[i] = make([]bool, len(side.Input.Fields))
		for _, name := range side.CounterNames {
			s.count(name, 0)
		}
	}
	if m.left == 0 {
		return nil, nil
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	p := phase{prepare: m.prepare, accept: m.accept}
	p.ended = func(t *task, o *outcome) { t.prefetched = early.offer(o) }
	if index == 0 {
		m.sizes, p.tasks = s.sizeMaps(m.stage, s.Source.Size()), m.splitTasks(reading)
		if s.Source.Streams() {
			s.beginPhase(index, "map", 0)
		} else {
			s.beginPhase(index, "map", s.Source.Unread())
		}
	} else {
		total := newTask(worker.MapRows, index, results).size
		m.sizes, p.tasks = s.sizeMaps(m.stage, total), m.rowTasks(results, total)
		s.beginPhase(index, "map", total)
	}
	p.ahead = m.sizes.ahead
	err := s.runPhase(ctx, p)
	if unread, ok := errors.AsType[inputError](err); ok {
		err = mapstage.NewFailure(unread.error, s.Source.Budget().Explain).Err(m.lines, 0)
	}
	if err == nil {
		err = m.unknownName()
	}
	return m.accepted.tasks, err
}

// inputError is a fault met in cutting the input, whose line counts from the last split.
type inputError struct{ error }

func (m *mapping) splitTasks(ctx context.Context) iter.Seq2[*task, error] {
	return func(yield func(*task, error) bool) {
		for s, err := range m.Source.Splits(ctx, m.sizes.at) {
			if err != nil {
				yield(nil, inputError{err})
				return
			}
			t := newTask(worker.MapSplit, m.index, nil)
			t.size, t.units, t.pinned = s.Size(), s.Size(), s.Pieces[0].File.Peer-1
			t.Split, t.moreFiles = s.Pack()
			if t.Part = m.partAt(s.Progress); !yield(t, nil) {
				return
			}
		}
	}
}

func (m *mapping) rowTasks(results []*task, total int64) iter.Seq2[*task, error] {
	return func(yield func(*task, error) bool) {
		for done := int64(0); len(results) > 0; {
			n, wanted := 1, m.sizes.at(total-done)
			for size := results[0].bytes; n < len(results) && size+results[n].bytes <= wanted; n++ {
				size += results[n].bytes
			}
			t := newTask(worker.MapRows, m.index, results[:n])
			t.units, t.Part = t.size, m.partAt(float64(done)/float64(total+1))
			if done, results = done+t.size, results[n:]; !yield(t, nil) {
				return
			}
		}
	}
}

func (m *mapping) partAt(progress float64) int {
	parts := m.Plan.Job.Writing.Parts
	return max(0, min(parts-1, int(progress*float64(parts)+0.01)))
}

// prepare gives a task what is left of the limits, before the tasks ahead of it have had their share.
func (m *mapping) prepare(t *task) {
	t.Index, t.RunSize = m.started, m.sizes.run
	m.started++
	t.Limit, t.Allowed = m.limits()
}

func (m *mapping) limits() (rows, bad int64) {
	if m.probing {
		return job.NoLimit, math.MaxInt64
	}
	return m.left, m.Plan.Job.SkipBad - m.stats.RecordsSkipped
}

// settle returns an attempt that started where the task before it ended, and
// that stopped where the limits say. It is nil if the task before covered it all.
func (m *mapping) settle(ctx context.Context, t *task, o *outcome) (*outcome, error) {
	rows, bad := m.limits()
	wrong := t.Limit != rows && (m.probing || o.Rows >= rows) || t.Allowed != bad && (m.probing || o.Skipped > bad)
	if t.Kind == worker.MapSplit && t.Split.Pieces[0].Guessed {
		piece := t.Split.Pieces[0]
		if m.end >= piece.End {
			m.discard(t, o)
			return nil, nil
		}
		wrong = wrong || o.Extent.Start != m.end
		piece.Start, piece.Guessed = m.end, false
		t.Split.Pieces = []split.Piece{piece}
	}
	if !wrong {
		return o, nil
	}
	t.Limit, t.Allowed = rows, bad
	return m.redo(ctx, t, o)
}

func (m *mapping) accept(ctx context.Context, t *task, o *outcome) (err error) {
	if o, err = m.settle(ctx, t, o); o == nil {
		return err
	}
	if t.Kind == worker.MapSplit && !t.Split.Pieces[0].Continues {
		m.lines = 0
	}
	if o.Failure != nil {
		if err = o.Failure.Err(m.lines, m.Plan.Job.SkipBad); t.pinned != anyWorker {
			err = fmt.Errorf("%w (on peer %s)", err, m.name(t.pinned))
		}
		return err
	}
	for i, seen := range o.Seen {
		m.seen[t.Split.Side][i] = m.seen[t.Split.Side][i] || seen
	}
	if m.probing {
		m.discard(t, o)
	} else if err := m.take(ctx, t, o); err != nil {
		return err
	}
	switch {
	case m.left == 0 && m.unknownName() == nil:
		return errEnough
	case m.left == 0 && !m.probing:
		// The task stopped at the limit, so its rest is still to be looked at.
		m.probing = true
		rest := &task{recipe: t.recipe}
		rest.Limit, rest.Allowed = m.limits()
		if o, err = m.produce(ctx, rest, m.request(rest, anyWorker), true); err != nil {
			return err
		}
		return m.accept(ctx, rest, o)
	}
	m.end, m.lines = o.Extent.End, m.lines+o.Extent.Lines
	if t.Split.Release(); m.local() {
		t.Split, t.moreFiles, t.inputs = split.Split{}, split.List{}, nil
	}
	return nil
}

// take makes an attempt count.
func (m *mapping) take(ctx context.Context, t *task, o *outcome) error {
	if err := m.account(t, o); err != nil {
		return err
	}
	if m.index == 0 {
		m.stats.RecordsIn += o.Records
		m.stats.BytesIn += o.Extent.Bytes
		m.stats.TitleRows += o.Extent.TitleRows
	}
	m.stats.RecordsSkipped += o.Skipped
	m.records[t.Split.Side] += o.Records - o.Skipped
	for i, name := range m.stage.Sides[t.Split.Side].CounterNames {
		m.count(name, o.Counts[i])
	}
	if m.left != job.NoLimit {
		m.left -= o.Rows
	}
	if err := m.deliver(t, o); err != nil || m.writesOutput(t) {
		return err
	}
	return m.accepted.add(ctx, t)
}

// unknownName fails if the job reads a name that no JSON or logfmt record has had.
func (m *mapping) unknownName() error {
	for i := range m.stage.Sides {
		if m.index == 0 && m.records[i] > 0 {
			if err := m.Plan.CheckSeen(i, m.seen[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
