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
	Export(ctx context.Context, w io.Writer, runs []spill.Run) error
}

// runOn makes one attempt on a worker. With a checkpoint, it restores a map that
// has been kept, and keeps one that has not. Either way the outcome is still to be
// judged by the ledger, like any other.
func (s *scheduler) runOn(ctx context.Context, w int, t *taskState, a worker.Attempt) (worker.Result, error) {
	if s.Checkpoint == nil || a.Kind != task.MapSplit {
		return s.Workers[w].Run(ctx, a)
	}
	piece := s.Checkpoint.Piece(&a.Spec)
	if result, err := piece.Restore(ctx, s.Workers[w], a); err != nil || result.Resumed {
		return result, err
	}
	settled := piece.Settled()
	result, err := s.Workers[w].Run(ctx, a)
	if err != nil || !settled {
		return result, err
	}
	o := &outcome{result, w}
	err = piece.Keep(ctx, result.Result, func(to io.Writer) error { return s.export(ctx, to, t, o) })
	if err == nil {
		return result, nil
	}
	s.discard(t, o)
	if _, full := errors.AsType[*checkpoint.WriteError](err); !full && (!s.local() || ctx.Err() != nil) {
		return worker.Result{}, err // the peer's trouble, which another attempt may not have
	}
	result.Runs, result.Rejects, result.Failure = nil, nil, task.NewFailure(err, s.Budget.Explain)
	return result, nil
}

// export writes an outcome's runs and then its rejects, from wherever they lie.
func (s *scheduler) export(ctx context.Context, to io.Writer, t *taskState, o *outcome) error {
	here := o.Rejects
	if holder, far := s.Workers[o.worker].(exporter); !far || t.WritesOutput(s.Plan) && s.holdOf(t) == worker.Deliver {
		here = append(o.Runs[:len(o.Runs):len(o.Runs)], here...)
	} else if err := holder.Export(ctx, to, o.Runs); err != nil {
		return err
	}
	buffer := make([]byte, 2*spill.RecordBlock)
	for _, run := range here {
		if err := s.Store.Export(to, run.ID, spill.Range{}, buffer); err != nil {
			return err
		}
	}
	return nil
}
