package hadoop

import (
	"context"
	"io"
	"math"

	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/split"
)

// mapping accepts the map tasks of one Hadoop job in input order, which settles
// line numbers, the first bad record, the limits and the guessed starts of splits.
// A task that ran on a wrong assumption is done again, here in the driver.
type mapping struct {
	*stageRun
	accepted []result
	// proved has the tasks with their true starts. If stale is set, the
	// reducers have had records from a wrong one.
	proved []mapTask
	stale  bool

	// Where the last accepted task ended: its offset and line in its file.
	end, lines int64
	// left is the number of rows that a stage which only maps may still write.
	left, skipped int64
	// For each side, its good records and the fields that any of them had.
	records [2]int64
	seen    [2][]bool
	// probing says that the limit is reached, and that the input is read on
	// only to learn whether a name is mistyped.
	probing bool
}

// result is the report of an accepted task.
type result struct {
	*report
	side, part int
}

func newMapping(s *stageRun) *mapping {
	m := &mapping{stageRun: s, left: s.mapLimit()}
	for i, side := range s.stage.Sides {
		m.seen[i] = make([]bool, len(side.Input.Fields))
	}
	return m
}

// acceptAll follows the job until its maps are accepted, or enough of them.
func (m *mapping) acceptAll(ctx context.Context, running *submission, tasks []mapTask) error {
	for _, t := range tasks {
		r, err := running.await(ctx, mapName(t.Index))
		if err == nil {
			err = m.accept(ctx, t, r)
		}
		if err != nil {
			return err
		}
		if m.left == 0 && m.unknownName() == nil {
			return nil
		}
	}
	return m.unknownName()
}

func (m *mapping) limits() (rows, bad int64) {
	if m.probing {
		return job.NoLimit, math.MaxInt64
	}
	return m.left, m.allowed() - m.skipped
}

// settle returns the report of an attempt that started where the task before
// it ended, and that stopped where the limits say. It is nil if the task before
// covered it all.
func (m *mapping) settle(ctx context.Context, t *mapTask, r *report) (*report, error) {
	rows, bad := m.limits()
	wrong := t.Limit != rows && (m.probing || r.Rows >= rows) || t.Allowed != bad && (m.probing || r.Skipped > bad)
	if piece := t.Split.Pieces[0]; piece.Guessed {
		if m.end >= piece.End {
			m.stale = m.stale || r.Shuffled.Records > 0
			return nil, nil
		}
		wrong = wrong || r.Extent.Start != m.end
		piece.Start, piece.Guessed = m.end, false
		t.Split.Pieces = []split.Piece{piece}
	}
	if m.proved = append(m.proved, *t); !wrong {
		return r, nil
	}
	m.stale = m.stage.Shape != plan.Map
	t.Limit, t.Allowed = rows, bad
	prefix := m.engine.stagedName(mapName(t.Index))
	r, err := m.runMap(ctx, *t, io.Discard, prefix)
	if err != nil {
		return nil, err
	}
	return r, r.findFiles(ctx, prefix)
}

func (m *mapping) accept(ctx context.Context, t mapTask, r *report) (err error) {
	if r, err = m.settle(ctx, &t, r); r == nil || err != nil {
		return err
	}
	if m.Stage == 0 && !t.Split.Pieces[0].Continues {
		m.lines = 0
	}
	if r.Failure != nil {
		return r.Failure.Err(m.lines, m.Job.SkipBad)
	}
	side := t.Split.Side
	for i, seen := range r.Seen {
		m.seen[side][i] = m.seen[side][i] || seen
	}
	if !m.probing {
		m.accepted = append(m.accepted, result{r, side, t.Part})
		m.records[side] += r.Records - r.Skipped
		if m.skipped += r.Skipped; m.left != job.NoLimit {
			m.left -= r.Rows
		}
		if m.probing = m.left == 0 && m.unknownName() != nil; m.probing {
			// The task stopped at the limit, so its rest is still to be looked at.
			return m.accept(ctx, t, r)
		}
	}
	m.end, m.lines = r.Extent.End, m.lines+r.Extent.Lines
	return nil
}

// unknownName fails if the job reads a name that no JSON or logfmt record has had.
func (m *mapping) unknownName() error {
	for i := range m.stage.Sides {
		if m.Stage == 0 && m.records[i] > 0 {
			if err := m.plan.CheckSeen(i, m.seen[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
