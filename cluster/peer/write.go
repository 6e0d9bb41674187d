package peer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"mrx/cluster/worker"
	"mrx/internal/output/publish"
	"mrx/internal/storage/scratch"
	"mrx/spill"
)

var errElsewhere = errors.New("the path leads to another file there")

// ownOutput is what a peer holds open of a job's destination.
type ownOutput struct {
	mu sync.Mutex
	// shared stays open, since its path may be another job's by the time that a late attempt writes.
	shared  *os.File
	portion *publish.Portion
	tidy    func() // removes the portion's directory, if it is new and empty
}

func (o *ownOutput) close() {
	if o.shared != nil {
		o.shared.Close()
	}
	if o.portion != nil {
		o.portion.Close()
		o.tidy()
	}
}

func (s *session) filler() publish.Filler {
	s.output.mu.Lock()
	defer s.output.mu.Unlock()
	f := publish.Filler{Create: s.server.Disk.create, Shared: s.output.shared, Scratch: scratch.New(s.server.Tmp)}
	if s.output.portion != nil {
		f.Create = s.output.portion.Create
	}
	return f
}

// prepareOutput takes a step before or after the writing. Any may be asked for twice.
func (s *session) prepareOutput(ctx context.Context, step outputting) (filled []publish.Filled, err error) {
	if step.Try != nil {
		return s.filler().Fill(ctx, []publish.Slot{*step.Try}, publish.PartFrame{Preamble: "a trial"}, nil)
	}
	o := &s.output
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case step.Open != nil:
		if o.shared == nil {
			o.shared, err = s.server.Disk.openShared(*step.Open, step.Afar)
		}
	case step.Portion != "":
		if o.portion == nil {
			err = s.openPortion(step.Portion)
		}
	case o.portion == nil:
		err = errors.New("the job has no directory here")
	case step.Withdraw:
		o.portion.Withdraw()
		o.tidy()
	case step.Mark:
		err = o.portion.Mark()
	default:
		err = o.portion.Move(step.Move)
	}
	return filled, err
}

func (s *session) openPortion(name string) error {
	dir, tidy, err := s.server.Disk.makeDirectory(name)
	if err != nil {
		return err
	}
	s.output.tidy = tidy
	if s.output.portion, err = publish.NewPortion(dir, s.job, s.index); err != nil {
		tidy()
	}
	return err
}

// write makes an attempt at putting finished output in its place. If this peer
// cannot, the runs go to the coordinator, which succeeds or meets the error itself.
func (s *session) write(ctx context.Context, l *link, job *startedJob, attempt worker.Attempt) error {
	var result worker.Result
	runs, release, err := job.worker.Gather(ctx, attempt, &result)
	defer release()
	filler, rows := s.filler(), rowsOf(job.store, runs)
	filler.Table, filler.Wrote = job.plan.Parquet, attempt.Done
	if frame := attempt.Write.Frame; !frame.Parquet && !frame.Folders {
		for _, run := range runs {
			filler.Least += run.Bytes
		}
	}
	switch {
	case err != nil:
	case attempt.Write.Frame.Parquet != (filler.Table != nil):
		err = errors.New("the job's output has another format")
	case attempt.Write.Survey:
		result.Contents, err = filler.Survey(ctx, attempt.Write.Frame, rows)
	default:
		result.Filled, err = s.fill(ctx, filler, *attempt.Write, rows)
		if errors.Is(err, fs.ErrExist) {
			return err // the request has come twice, and the next attempt has a new slot
		}
		if _, unwritten := errors.AsType[unwrittenError](err); unwritten && !s.keepsOutput() {
			result.Runs, err = runs, nil
		}
	}
	result, err = job.worker.Settle(ctx, result, err)
	return reply(l, job.store, result, err, result.Runs)
}

func (s *session) keepsOutput() bool {
	s.output.mu.Lock()
	defer s.output.mu.Unlock()
	return s.output.portion != nil
}

// unwrittenError is the destination's fault, and not that of the runs.
type unwrittenError struct{ error }

func (e unwrittenError) Unwrap() error { return e.error }

func rowsOf(store *spill.Store, runs []spill.Run) (rows []publish.Run) {
	for _, run := range runs {
		if run.Bytes > 0 {
			rows = append(rows, func(w io.Writer) error { return store.Copy(w, run) })
		}
	}
	return rows
}

func (s *session) fill(ctx context.Context, filler publish.Filler, write worker.Write, rows []publish.Run) ([]publish.Filled, error) {
	if len(write.Slots) == 0 {
		return nil, unwrittenError{errElsewhere}
	}
	filled, err := filler.Fill(ctx, write.Slots, write.Frame, rows)
	if err != nil && ctx.Err() == nil && !errors.Is(err, spill.ErrDamaged) {
		err = unwrittenError{fmt.Errorf("%w (on peer %s)", err, s.peers[s.index].Name)}
	}
	return filled, err
}
