package peer

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"mrx/spill"
	"mrx/split"
)

// Benchmark makes and checks data on a peer, so that none of it crosses the
// network. What it is asked and what it answers mean nothing to this package.
type Benchmark interface {
	Generate(ctx context.Context, w io.Writer, request []byte) ([]byte, error)
	// Summarize describes what write writes.
	Summarize(write func(io.Writer) error) ([]byte, error)
}

// Generate has each peer's Benchmark fill a scratch file, by that peer's request.
// It returns the files, as the job's input, and the answers.
func (t *Team) Generate(ctx context.Context, requests [][]byte) (files []split.File, digests [][]byte, err error) {
	answers := make([]answer, len(t.remotes))
	err = t.eachPeer(func(i int) (err error) {
		answers[i], err = t.remotes[i].ask(ctx, request{Generate: &generating{requests[i]}})
		return err
	})
	for _, a := range answers {
		files, digests = append(files, a.Files...), append(digests, a.Digests...)
	}
	return files, digests, err
}

func (s *session) generate(ctx context.Context, g generating) (a answer, err error) {
	file, err := s.server.Scratch()
	if err != nil {
		return a, err
	}
	if !s.generated.CompareAndSwap(nil, file.File) {
		file.Close()
		return a, errors.New("the job has its input already")
	}
	digest, err := s.server.Benchmark.Generate(ctx, file, g.Request)
	if err != nil {
		return a, err
	}
	records, err := describe(file.File, "the generated records")
	a.Digests = [][]byte{digest}
	a.Files = []split.File{{File: records, Peer: s.index + 1}}
	return a, err
}

// Held is a stretch of finished output that has stayed on a peer.
type Held struct {
	Peer int
	Run  spill.Run
}

// Summarize has the Benchmark describe each stretch of the output where it lies.
func (t *Team) Summarize(ctx context.Context, output []Held) (digests [][]byte, err error) {
	runs := make([][]spill.Run, len(t.remotes))
	for _, held := range output {
		runs[held.Peer] = append(runs[held.Peer], held.Run)
	}
	answers := make([]answer, len(t.remotes))
	err = t.eachPeer(func(i int) (err error) {
		if len(runs[i]) > 0 {
			answers[i], err = t.remotes[i].ask(ctx, request{Validate: &validating{runs[i]}})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, held := range output {
		a := &answers[held.Peer]
		digests, a.Digests = append(digests, a.Digests[0]), a.Digests[1:]
	}
	return digests, nil
}

func (s *session) summarize(ctx context.Context, store *spill.Store, runs []spill.Run) (answer, error) {
	digests := make([][]byte, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.server.Budget.Threads)
	for i, run := range runs {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			digests[i], err = s.server.Benchmark.Summarize(func(w io.Writer) error { return store.Copy(w, run) })
			return err
		})
	}
	err := group.Wait()
	return answer{Digests: digests}, err
}
