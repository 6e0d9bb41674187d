package peer

import (
	"context"
	"errors"
	"io"
	"syscall"

	"mrx/cluster/worker"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

func (r *remote) Run(ctx context.Context, attempt worker.Attempt) (result worker.Result, err error) {
	ctx, done := r.whileAlive(ctx)
	defer done()
	if attempt.Write != nil {
		write, err := r.team.delegation.assign(r.index, attempt.Task)
		if err != nil {
			return worker.Result{Result: task.Result{Failure: &task.Failure{Message: err.Error()}}}, nil
		}
		attempt.Write = &write
	}
	var missing *worker.MissingError
	var arrived []spill.RunID
	err = r.team.call(ctx, r.index, request{Run: &attempt.Task}, func(l *link) error {
		l.progress = attempt.Done
		a, err := r.ship(ctx, l, attempt)
		if result, missing = a.Result, a.Missing; err != nil {
			return err
		}
		return l.receiveData(func(data io.Reader) (err error) {
			arrived, err = r.collect(ctx, data, attempt.Task, &result)
			return err
		})
	})
	if err != nil {
		r.team.store.Release(arrived...)
	}
	if attempt.Write != nil {
		if n := len(result.Filled); n > 0 && n != len(attempt.Write.Slots) {
			return worker.Result{}, errors.New("a peer has filled other slots than it was given")
		}
		for i := range result.Filled {
			result.Filled[i].Slot = attempt.Write.Slots[i] // not the peer's word for it
		}
		if len(result.Runs) > 0 {
			r.team.delegation.reaches[r.index].Store(false)
		}
	}
	// A dead peer refuses attempts faster than the end of its heartbeat may be noticed.
	if unreached, ok := errors.AsType[*unreachedError](err); ok && errors.Is(unreached, syscall.ECONNREFUSED) {
		r.lose(err)
	}
	if full, ok := errors.AsType[storeError](err); ok {
		return worker.Result{Result: task.Result{Failure: &task.Failure{Message: full.Error()}}}, nil
	}
	// Trouble with scratch space is one machine's, and so is its cure.
	if f := result.Failure; f != nil && f.Scratch {
		f.Message += " (on peer " + r.team.peers[r.index].Name + ")"
	}
	if err == nil && missing != nil {
		err = missing
	}
	return result, err
}

// ship gives a running task the input that it asks for, until its answer comes.
func (r *remote) ship(ctx context.Context, l *link, attempt worker.Attempt) (answer, error) {
	var opened split.Bytes
	var at int
	defer func() {
		if opened != nil {
			opened.Close()
		}
	}()
	for {
		kind, payload, err := l.next(nil, longestMessage)
		if err != nil {
			return answer{}, err
		}
		if kind == kindAnswer {
			return decode[answer](l, payload)
		}
		if kind == kindWantKept {
			if err := r.shipKept(l, payload); err != nil {
				return answer{}, err
			}
			continue
		}
		want, err := decode[stretch](l, payload)
		if pieces := attempt.Split.Pieces; err != nil || kind != kindWant || want.Piece < 0 || want.Piece >= len(pieces) {
			return answer{}, unexpected(kind)
		}
		piece := attempt.Split.Pieces[want.Piece]
		if opened == nil || at != want.Piece {
			if opened != nil {
				opened.Close()
			}
			at = want.Piece
			opened, err = attempt.Open(ctx, piece)
		}
		if err != nil {
			err = l.refuse(err)
		} else {
			err = l.sendStretch(piece.File, opened, want)
		}
		if err != nil {
			return answer{}, err
		}
	}
}

func (r *remote) shipKept(l *link, payload []byte) error {
	want, err := decode[request](l, payload)
	if err != nil || want.Fetch == nil {
		return unexpected(kindWantKept)
	}
	return l.sendRuns(r.team.store, *want.Fetch)
}

// deliverables returns those of a result's runs that go to the coordinator.
func deliverables(result *worker.Result, t worker.Task, p *plan.Plan) []*spill.Run {
	finished := t.WritesOutput(p) && t.Hold == worker.Deliver
	var runs []*spill.Run
	for i := range result.Rejects {
		runs = append(runs, &result.Rejects[i])
	}
	for i := 0; finished && i < len(result.Runs); i++ {
		runs = append(runs, &result.Runs[i])
	}
	return runs
}

// collect copies a result's deliverables into the coordinator's store.
func (r *remote) collect(ctx context.Context, data io.Reader, spec worker.Task, result *worker.Result) (arrived []spill.RunID, err error) {
	t := r.team
	runs := deliverables(result, spec, t.plan)
	if len(runs) == 0 {
		return nil, nil
	}
	if err := t.collecting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.collecting.Release(1)
	for _, run := range runs {
		if *run, err = importRun(t.store, spill.ResultOptions(true, t.room), data, *run); err != nil {
			break
		}
		arrived = append(arrived, run.ID)
	}
	return arrived, err
}

// storeError is a copy that failed at this end, which another attempt would not cure.
type storeError struct{ error }

func importRun(store *spill.Store, options spill.Options, data io.Reader, run spill.Run) (spill.Run, error) {
	w := store.NewWriter(options)
	if err := w.Import(data, run); err != nil {
		w.Discard()
		return spill.Run{}, err
	}
	copied, err := w.Close()
	if err != nil {
		return copied, storeError{err}
	}
	return copied, nil
}
