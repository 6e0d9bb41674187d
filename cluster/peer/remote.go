package peer

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync/atomic"

	"mrx/cluster/worker"
	"mrx/internal/memory"
	"mrx/spill"
	"mrx/split"
)

// remote is one peer as a worker.
type remote struct {
	team     *Team
	index    int
	budget   memory.Budget
	machine  string
	control  *link
	life     context.Context
	lose     context.CancelCauseFunc
	resident atomic.Int64
}

func (t *Team) join(ctx context.Context, index int) (*remote, error) {
	control, err := t.dial(ctx, index)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { control.Close() })()
	var welcome answer
	if err = send(control, kindRequest, request{Job: t.job, Join: &joining{index, t.peers, t.timeout}}); err == nil {
		welcome, err = receive[answer](control, kindAnswer)
	}
	if err != nil {
		control.Close()
		return nil, err
	}
	r := &remote{team: t, index: index, budget: welcome.Budget, machine: welcome.Machine, control: control}
	r.life, r.lose = context.WithCancelCause(context.Background())
	context.AfterFunc(r.life, func() { control.Close() })
	control.progress = &r.resident
	go func() { r.lose(t.inWords(control.beat(r.life, t.timeout/beatsInTimeout, func() int64 { return 0 }))) }()
	go func() {
		kind, _, err := control.next(make([]byte, 8), dataFrame)
		if err == nil {
			err = unexpected(kind)
		}
		r.lose(t.inWords(err))
	}()
	return r, nil
}

func (r *remote) Budget() memory.Budget { return r.budget }
func (r *remote) Life() context.Context { return r.life }

func (r *remote) Release(runs []spill.Run) {
	var ids []byte
	for _, run := range runs {
		ids = binary.LittleEndian.AppendUint64(ids, uint64(run.ID))
	}
	if err := r.control.Send(kindRelease, ids); err != nil {
		r.lose(r.team.inWords(err))
	}
}

// whileAlive returns a context that also ends when the peer is lost.
func (r *remote) whileAlive(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(r.life, func() { cancel(context.Cause(r.life)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

func (r *remote) ask(ctx context.Context, q request) (answer, error) {
	ctx, done := r.whileAlive(ctx)
	defer done()
	return r.team.ask(ctx, r.index, q)
}

func (r *remote) Run(ctx context.Context, attempt worker.Attempt) (result worker.Result, err error) {
	ctx, done := r.whileAlive(ctx)
	defer done()
	var missing *worker.MissingError
	err = r.team.call(ctx, r.index, request{Run: &attempt.Task}, func(l *link) error {
		l.progress = attempt.Done
		a, err := ship(ctx, l, attempt)
		if result, missing = a.Result, a.Missing; err != nil {
			return err
		}
		return l.receiveData(func(data io.Reader) error { return r.collect(data, attempt.Task, &result) })
	})
	if full, ok := errors.AsType[storeError](err); ok {
		return worker.Result{Failure: &worker.Failure{Message: full.Error()}}, nil
	}
	if err == nil && missing != nil {
		err = missing
	}
	return result, err
}

// ship gives a running task the input that it asks for, until its answer comes.
func ship(ctx context.Context, l *link, attempt worker.Attempt) (answer, error) {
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
			return decode[answer](payload)
		}
		want, err := decode[stretch](payload)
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
			err = l.sendStretch(piece.File.Name, opened, want)
		}
		if err != nil {
			return answer{}, err
		}
	}
}

// deliverables returns those of a result's runs that go to the coordinator.
func deliverables(result *worker.Result, finished bool) []*spill.Run {
	var runs []*spill.Run
	for i := range result.Rejects {
		runs = append(runs, &result.Rejects[i])
	}
	for i := 0; finished && i < len(result.Runs); i++ {
		runs = append(runs, &result.Runs[i])
	}
	return runs
}

func (r *remote) collect(data io.Reader, task worker.Task, result *worker.Result) error {
	t := r.team
	wanted := deliverables(result, worker.WritesOutput(t.plan.Stages[task.Stage], task.Kind) && !t.setup.HoldOutput)
	for i, run := range wanted {
		copied, err := importRun(t.store, spill.ResultOptions(true, t.room), data, *run)
		if err != nil {
			for _, run := range wanted[:i] {
				t.store.Release(run.ID)
			}
			return err
		}
		*run = copied
	}
	return nil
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
