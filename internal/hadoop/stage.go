package hadoop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/task"
)

// Unless the user says, there is a reducer for each reducerInput bytes that are mapped.
const (
	reducerInput   = 1 << 30
	fewestReducers = 3
	mostReducers   = 1000
)

// stageRun is one stage on its way through Hadoop. Its worker is the driver's own.
type stageRun struct {
	*worker
	engine *Engine
}

func (s *stageRun) newLedger() *task.Ledger {
	return task.NewLedger(s.Plan, s.Stage, s.engine.stats.RecordsSkipped)
}

// run returns the stage's accepted map and reduce tasks, in order.
func (s *stageRun) run(ctx context.Context, tasks []mapTask) (mapped, reduced []result, _ error) {
	ledger := s.newLedger()
	if ledger.Enough() {
		return nil, nil, nil
	}
	for i := range tasks {
		tasks[i].Limit, tasks[i].Allowed = ledger.Limits()
	}
	if s.stage.Shape != plan.Map {
		s.Ranges = s.cutRanges(ctx, tasks)
	}
	if len(tasks) == 0 {
		ledger.CountUnmatched(&s.engine.stats)
		reduced, err := s.reduceNothing(ctx)
		return nil, reduced, err
	}
	for {
		m := &mapping{stageRun: s, ledger: ledger}
		reduced, err := s.runJob(ctx, m, tasks)
		if err != nil || !m.stale {
			ledger.CountUnmatched(&s.engine.stats)
			return m.accepted, reduced, err
		}
		s.engine.Say("a split began inside a record, so the stage runs again with the true starts")
		tasks, ledger = m.proved, s.newLedger()
	}
}

func (s *stageRun) runJob(ctx context.Context, m *mapping, tasks []mapTask) (reduced []result, _ error) {
	running, err := s.engine.submit(ctx, s.spec, s.title(), tasks)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	if err := m.acceptAll(ctx, running, tasks); err != nil || m.stale || m.ledger.Enough() {
		return nil, err
	}
	var sent, received int64
	for _, r := range m.accepted {
		sent += r.Shuffled.Records
	}
	for i := range s.Ranges {
		r, err := running.await(ctx, reduceName(i))
		if err != nil {
			return nil, err
		}
		if r.Failure != nil {
			return nil, r.Failure.Err(0, 0)
		}
		reduced, received = append(reduced, result{r, s.reduceSpec(i)}), received+r.Shuffled.Records
	}
	if err := running.wait(ctx); err != nil {
		return nil, err
	}
	s.engine.stats.TasksRetried += running.failedAttempts
	if full := len(reduced) > 0 && reduced[0].Rows == s.stage.Limit; sent != received && !full {
		return nil, fmt.Errorf("%w: %d records were sent and %d received", errGarbled, sent, received)
	}
	return reduced, nil
}

// title names the Hadoop job. Hadoop would expand ${...} in the user's own words.
func (s *stageRun) title() string {
	command := "run"
	switch {
	case s.Job.Reading.Format == job.Tera:
		command = "terasort"
	case s.Job.Sort != nil:
		command = "sort"
	case s.Job.Join != nil:
		command = "join"
	}
	return fmt.Sprintf("mrx %s, stage %d of %d", command, s.Stage+1, len(s.Plan.Stages))
}

// reduceNothing spares Hadoop a job without input. A count of no records is still a row.
func (s *stageRun) reduceNothing(ctx context.Context) (reduced []result, _ error) {
	for i := range s.Ranges {
		prefix := s.engine.stagedName(reduceName(i))
		r, err := s.runReduce(ctx, i, strings.NewReader(""), prefix)
		if err != nil {
			return nil, err
		}
		if r.Failure != nil {
			return nil, r.Failure.Err(0, 0)
		}
		if err := r.findFiles(ctx, prefix); err != nil {
			return nil, err
		}
		reduced = append(reduced, result{r, s.reduceSpec(i)})
	}
	return reduced, nil
}

// cutRanges decides the stage's reducers.
func (s *stageRun) cutRanges(ctx context.Context, tasks []mapTask) []task.Range {
	parts, count := 1, s.engine.Reducers
	if s.stage.Last {
		parts = max(1, s.Job.Writing.Parts)
	}
	switch {
	case s.stage.Hashed():
		return slices.Collect(task.CutRanges(s.stage, nil, 0, 0, s.Job.Writing.Parts))
	case s.stage.WholeParts() || s.stage.Limit != job.NoLimit:
		// Only one reducer can know when the limit is reached.
		return make([]task.Range, 1)
	case s.stage.TaskPerPart() || count == 0 && parts > 1:
		count = parts
	case count == 0:
		count = min(max(int(totalSize(tasks)/reducerInput), min(len(tasks), fewestReducers), 1), mostReducers)
	}
	count = (count + parts - 1) / parts * parts
	var samples []task.Sample
	if count > 1 {
		samples = s.sample(ctx, tasks, count)
	}
	return slices.Collect(task.CutRanges(s.stage, samples, 0, count, parts))
}
