package hadoop

import (
	"context"
	"io"

	"mrx/internal/plan"
	"mrx/internal/task"
)

// mapping accepts the map tasks of one Hadoop job in input order. A task that
// ran on a wrong assumption is done again, here in the driver.
type mapping struct {
	*stageRun
	ledger   *task.Ledger
	accepted []result
	// proved has the tasks with their true starts. If stale is set, the
	// reducers have had records from a wrong one.
	proved []mapTask
	stale  bool
}

// result is the report of an accepted task.
type result struct {
	*report
	task task.Spec
}

// acceptAll follows the job until its maps are accepted, or enough of them.
func (m *mapping) acceptAll(ctx context.Context, running *submission, tasks []mapTask) error {
	for _, t := range tasks {
		r, err := running.await(ctx, mapName(t.Index))
		if err == nil {
			err = m.accept(ctx, t, r)
		}
		if err != nil || m.ledger.Enough() {
			return err
		}
	}
	return m.ledger.Check()
}

func (m *mapping) accept(ctx context.Context, t mapTask, r *report) (err error) {
	verdict := m.ledger.Judge(&t.Spec, &r.Result)
	if verdict == task.Discard {
		m.stale = m.stale || r.Shuffled.Records > 0
		return nil
	}
	m.proved = append(m.proved, t)
	if verdict == task.Redo {
		m.stale = m.stage.Shape != plan.Map
		t.Limit, t.Allowed = m.ledger.Limits()
		if r, err = m.redo(ctx, t); err != nil {
			return err
		}
	}
	if counts, err := m.ledger.Enter(&t.Spec, &r.Result); err != nil || !counts {
		return err
	}
	m.accepted = append(m.accepted, result{r, t.Spec})
	if m.ledger.Probing() {
		return m.accept(ctx, t, r)
	}
	return nil
}

func (m *mapping) redo(ctx context.Context, t mapTask) (*report, error) {
	prefix := m.engine.stagedName(mapName(t.Index))
	r, err := m.runMap(ctx, t, io.Discard, prefix)
	if err != nil {
		return nil, err
	}
	return r, r.findFiles(ctx, prefix)
}
