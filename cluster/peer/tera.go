package peer

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"mrx/bench"
	"mrx/internal/job"
	"mrx/spill"
	"mrx/split"
)

// Generate makes an equal share of the TeraSort records in each peer's scratch
// space, and returns them as the job's input.
func (t *Team) Generate(ctx context.Context, g bench.Generator, rows uint64) ([]split.File, bench.Checksum, error) {
	n := uint64(len(t.remotes))
	answers := make([]answer, n)
	err := t.eachPeer(func(i int) (err error) {
		first := func(i uint64) uint64 { return rows/n*i + min(i, rows%n) }
		share := &generating{g, first(uint64(i)), first(uint64(i+1)) - first(uint64(i))}
		answers[i], err = t.remotes[i].ask(ctx, request{Generate: share})
		return err
	})
	var files []split.File
	var sum bench.Checksum
	for _, a := range answers {
		files = append(files, a.Files...)
		sum.Join(a.Checksum)
	}
	return files, sum, err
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
	budget := s.server.Budget
	if err := g.Generator.Write(ctx, file, g.First, g.Rows, budget.Threads, int(budget.Tasks), &a.Checksum); err != nil {
		return a, err
	}
	records, err := describe(file.File, "the generated records")
	a.Files = []split.File{{File: records, Peer: s.index + 1}}
	return a, err
}

// Held is a stretch of finished output that has stayed on a peer.
type Held struct {
	Peer int
	Run  spill.Run
}

// Validate summarises TeraSort output where it lies.
func (t *Team) Validate(ctx context.Context, output []Held) (summary bench.Summary, err error) {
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
		return summary, err
	}
	for _, held := range output {
		a := &answers[held.Peer]
		summary.Join(a.Summaries[0])
		a.Summaries = a.Summaries[1:]
	}
	return summary, nil
}

func validate(ctx context.Context, store *spill.Store, runs []spill.Run, threads int) (answer, error) {
	summaries := make([]bench.Summary, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for i, run := range runs {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return store.Copy(&recordWriter{summary: &summaries[i]}, run)
		})
	}
	err := group.Wait()
	return answer{Summaries: summaries}, err
}

// recordWriter adds bytes that are cut anywhere to a summary.
type recordWriter struct {
	summary *bench.Summary
	partial []byte
}

func (w *recordWriter) Write(p []byte) (int, error) {
	front := min(len(p), job.TeraRecord-len(w.partial))
	if w.partial = append(w.partial, p[:front]...); len(w.partial) == job.TeraRecord {
		w.summary.Add(w.partial)
		whole := len(p) - (len(p)-front)%job.TeraRecord
		w.summary.Add(p[front:whole])
		w.partial = append(w.partial[:0], p[whole:]...)
	}
	return len(p), nil
}
