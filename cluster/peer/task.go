package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/storage"
	"mrx/spill"
	"mrx/split"
)

const (
	// shipMargin covers the record that reaches over a split's end.
	shipMargin = 128 << 10
	// largestShipment is the most input that is asked for at once.
	largestShipment = 2 * memory.MiB
)

// run makes an attempt, and sends its result with the runs that are the coordinator's.
func (s *session) run(ctx context.Context, l *link, job *startedJob, attempt worker.Attempt) error {
	if !attempt.Within(job.plan) {
		return l.refuse(errors.New("the job has no such stage"))
	}
	attempt.FetchKept = keptFetcher(l, job.store)
	if attempt.Write != nil {
		return s.write(ctx, l, job, attempt)
	}
	input := s.newTaskInput(l, job.Dir, attempt.Split.Pieces)
	attempt.Open, l.received = input.open, 0
	result, err := job.worker.Run(ctx, attempt)
	result.Shipped = l.received
	var sent []spill.Run
	for _, run := range deliverables(&result, attempt.Task, job.plan) {
		sent = append(sent, *run)
		defer job.store.Release(run.ID)
	}
	if err = reply(l, job.store, result, cmp.Or(input.broken, err), sent); err != nil {
		job.worker.Release(result.Runs)
	}
	return err
}

// reply sends how an attempt has ended, and then the runs that go with that.
func reply(l *link, store *spill.Store, result worker.Result, lost error, runs []spill.Run) error {
	missing, isMissing := errors.AsType[*worker.MissingError](lost)
	if lost != nil && !isMissing {
		return lost
	}
	if err := send(l, kindAnswer, answer{Result: result, Missing: missing}); err != nil {
		return err
	}
	sent := make([]worker.Input, len(runs))
	for i, run := range runs {
		sent[i].Run = run
	}
	return l.sendRuns(store, fetching{Inputs: sent})
}

func (l *link) sendRuns(store *spill.Store, wanted fetching) error {
	to := spill.Receiver{Far: !l.WithinMachine(), TakesPacked: wanted.TakesPacked}
	buffer := frameBuffers.Get().(*[dataFrame]byte)
	defer frameBuffers.Put(buffer)
	return l.sendData(func(w io.Writer) error {
		for _, in := range wanted.Inputs {
			if err := store.Export(w, in.Run.ID, in.Range, buffer[:], to); err != nil {
				return err
			}
		}
		return nil
	})
}

// fetch is the session's worker.Fetcher.
func (s *session) fetch(ctx context.Context, inputs []worker.Input, keep memory.Size) (copies []worker.Copy, err error) {
	store, holder := s.started.Load().store, inputs[0].Worker
	err = s.call(ctx, holder, request{Fetch: newFetching(inputs)}, func(l *link) error {
		return l.receiveData(func(data io.Reader) (err error) {
			copies, err = importInputs(l, data, store, inputs, keep)
			return err
		})
	})
	if _, own := errors.AsType[storeError](err); err != nil && !own {
		if _, unreached := errors.AsType[*unreachedError](err); unreached {
			err = fmt.Errorf("%w; %s", err, portAdvice)
		}
		err = &worker.MissingError{Worker: holder, Cause: fmt.Sprintf("fetching from peer %s: %v", s.peers[holder].Name, err)}
	}
	return copies, err
}

// importInputs returns the first few with an error.
func importInputs(l *link, data io.Reader, store *spill.Store, inputs []worker.Input, keep memory.Size) (copies []worker.Copy, _ error) {
	for _, in := range inputs {
		before := l.received
		copied, err := importRun(store, spill.Options{BlockSize: spill.RecordBlock, Keep: keep}, data, in.Run)
		if err != nil {
			return copies, err
		}
		copies = append(copies, worker.Copy{Run: copied, Crossed: l.received - before})
	}
	return copies, nil
}

// keptFetcher fetches from the checkpoint, through the link on which the task came.
func keptFetcher(l *link, store *spill.Store) worker.Fetcher {
	return func(_ context.Context, inputs []worker.Input, keep memory.Size) (copies []worker.Copy, err error) {
		if err = send(l, kindWantKept, request{Fetch: newFetching(inputs)}); err == nil {
			err = l.receiveData(func(data io.Reader) (err error) {
				if copies, err = importInputs(l, data, store, inputs, keep); err != nil && !errors.As(err, new(refusal)) {
					_, _ = io.Copy(io.Discard, data) // so that the link can carry the answer
				}
				return err
			})
		}
		for i := range copies {
			copies[i].Crossed = 0 // it counts as shipped, not as shuffled
		}
		if _, own := errors.AsType[storeError](err); err != nil && !own {
			err = &worker.MissingError{Worker: worker.Coordinator, Cause: fmt.Sprintf("fetching from the checkpoint: %v", err)}
		}
		return copies, err
	}
}

// taskInput opens a task's files where they lie, or else has them shipped.
type taskInput struct {
	*session
	link   *link
	pieces []split.Piece
	// found has those of the coordinator's files that this peer sees too, by their name there.
	found map[string]storage.File
	ahead []byte
	// broken is the link's failure, which loses the attempt and does not fail the job.
	broken error
}

// newTaskInput gives the pieces that are found here the identity that they have here.
func (s *session) newTaskInput(l *link, dir string, pieces []split.Piece) *taskInput {
	t := &taskInput{session: s, link: l, pieces: pieces, found: map[string]storage.File{}}
	for i := range pieces {
		file := &pieces[i].File
		if file.Peer != 0 || file.Remote() || pieces[i].Chunk != nil {
			continue
		}
		if own, same := s.server.Disk.find(dir, file.OnDisk()); same {
			t.found[file.OnDisk().Name], file.ID = own, own.ID
		}
	}
	return t
}

func (t *taskInput) open(ctx context.Context, piece split.Piece) (split.Bytes, error) {
	file := piece.File
	switch {
	case file.Peer != 0:
		return t.openOwn(file)
	case piece.Chunk != nil:
		return t.shipped(piece, max(piece.End, file.Size)), nil
	case file.Remote():
		if opened := reachStore(ctx, piece); opened != nil {
			return opened, nil
		}
	case t.found[file.OnDisk().Name].Name != "":
		if opened, err := t.server.Disk.openOwn(t.found[file.OnDisk().Name]); err == nil {
			return file.Within(opened), nil
		}
	}
	return t.shipped(piece, file.Size), nil
}

// reachStore returns nil if this peer cannot read the object for itself.
func reachStore(ctx context.Context, piece split.Piece) split.Bytes {
	opened, err := split.Open(ctx, piece)
	if err != nil {
		return nil
	}
	if err := split.Touch(opened); err != nil {
		opened.Close()
		return nil
	}
	return opened
}

func (t *taskInput) shipped(piece split.Piece, size int64) split.Bytes {
	if t.ahead == nil {
		// It takes the place of the mapped window.
		t.ahead = make([]byte, 0, min(t.started.Load().worker.Budget().Share().Longest, largestShipment))
	}
	at := slices.IndexFunc(t.pieces, func(p split.Piece) bool { return p.File == piece.File })
	return &farFile{size: size, from: piece.Start - 1, to: piece.End + shipMargin, ahead: t.ahead, fetch: func(p []byte, want stretch) error {
		want.Piece = at
		err := send(t.link, kindWant, want)
		if err == nil {
			err = t.link.receiveStretch(p)
		}
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			t.broken = err
		}
		return err
	}}
}
