package cluster

import (
	"context"
	"errors"
	"io"

	"mrx/cluster/checkpoint"
	"mrx/cluster/worker"
	"mrx/internal/task"
	"mrx/spill"
)

// exporter is a worker that holds its runs in a store of its own.
type exporter interface {
	Export(ctx context.Context, runs []spill.Run, read func(io.Reader) error) error
}

// runOn makes one attempt on a worker. With a checkpoint, it restores a map that
// has been kept, and keeps one that has not. Either way the outcome is still to be
// judged by the ledger, like any other.
func (s *scheduler) runOn(ctx context.Context, w int, t *taskState, a worker.Attempt) (worker.Result, error) {
	if s.Checkpoint == nil || a.Kind != task.MapSplit {
		return s.Workers[w].Run(ctx, a)
	}
	piece := s.Checkpoint.Piece(&a.Spec)
	if kept, found := piece.Restore(int(s.budget.Share().Longest)); found {
		return worker.Result{Result: kept}, nil
	}
	settled := piece.Settled()
	result, err := s.Workers[w].Run(ctx, a)
	if err != nil || !settled {
		return result, err
	}
	var export checkpoint.Exporter
	if holder, far := s.Workers[w].(exporter); far && !s.delivers(t) {
		export = func(runs []spill.Run, read func(io.Reader) error) error { return holder.Export(ctx, runs, read) }
	}
	if err = piece.Keep(ctx, result.Result, export); err == nil {
		return result, nil
	}
	s.discard(t, &outcome{result, w})
	if _, full := errors.AsType[*checkpoint.WriteError](err); !full && (!s.local() || ctx.Err() != nil) {
		return worker.Result{}, err // the peer's trouble, which another attempt may not have
	}
	result.Runs, result.Rejects, result.Failure = nil, nil, task.NewFailure(err, s.Budget.Explain)
	return result, nil
}

// dropDamaged follows an attempt that did not succeed. If it may have met a damaged piece of
// the checkpoint, it reads those again, and reports whether it has found any to be mapped anew.
func (s *scheduler) dropDamaged(t *taskState, places []*placement, o *outcome, lost error) (found bool) {
	missing, isMissing := errors.AsType[*worker.MissingError](lost)
	if suspect := isMissing && missing.Worker == worker.Coordinator || o != nil && o.Failure != nil && o.Failure.Scratch; !suspect {
		return false
	}
	for i, p := range places {
		damaged := false
		for _, run := range p.runs {
			damaged = damaged || p.worker == worker.Coordinator && s.Store.Verify(run, t.keysIn(i)) != nil
		}
		// Its runs stay in the store, for other attempts to find the same, and so that it is not restored again.
		if in := t.inputs[i]; damaged && in.placed.CompareAndSwap(p, nil) {
			spec := in.spec(nil).Spec
			s.Checkpoint.Piece(&spec).Discard()
			s.damaged.Add(1)
		}
		found = found || damaged
	}
	return found
}
