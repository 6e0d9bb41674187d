package reducestage_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/mapstage"
	"mrx/merge"
	"mrx/reducestage"
	"mrx/spill"
	"mrx/split"
)

// bench runs a job's first stage as one map task for each side and one reduce
// task, with buffers so small that a few thousand records make several runs.
type bench struct {
	testing.TB
	plan  *plan.Plan
	sides []split.Side
	share memory.Share
	store *spill.Store
	shelf memory.BufferPool
}

func newBench(t testing.TB, j job.Job, inputs ...string) *bench {
	j.Reading = job.Reading{Format: job.CSV, Sep: ",", Header: job.Yes}
	b := &bench{TB: t, share: memory.ShareFor(memory.MiB, 0)}
	for _, input := range inputs {
		path := filepath.Join(t.TempDir(), "in.csv")
		writeErr := os.WriteFile(path, []byte(input), 0o600)
		files, err := storage.List([]string{path}, "", nil)
		b.must(errors.Join(writeErr, err))
		b.sides = append(b.sides, split.Side{Rules: split.Rules{Reading: j.Reading}, List: split.ListOf(split.File{File: files[0]})})
	}
	q, err := plan.Parse(j, nil)
	b.must(err)
	b.plan, _, err = task.Plan(t.Context(), q, split.NewSource(b.sides, split.Open), memory.NewAccount(memory.Least, memory.Reserved{}), 1, memory.Least)
	b.must(err)
	space := scratch.New([]string{t.TempDir()})
	b.store = spill.NewStore(job.SpillNone, memory.MiB, func() (spill.File, error) { return space.Create() })
	t.Cleanup(b.store.Close)
	t.Cleanup(b.shelf.Clear)
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) mapAll() (runs []spill.Run) {
	for i, side := range b.sides {
		task := mapstage.Task{
			Plan: b.plan, Stage: b.plan.Stages[0], Side: i, Index: i, Limit: job.NoLimit,
			Share: b.share, RunSize: b.share.Total, Store: b.store, Buffers: &b.shelf, Done: new(atomic.Int64),
		}
		whole := split.Split{}
		for _, file := range side.List.All() {
			whole.Pieces = append(whole.Pieces, split.Piece{File: file, End: file.Size})
		}
		result, err := task.MapSplit(b.Context(), whole, split.Open)
		b.must(err)
		runs = append(runs, result.Runs...)
	}
	return runs
}

func (b *bench) task() *reducestage.Task {
	stage := b.plan.Stages[0]
	return &reducestage.Task{Plan: b.plan, Stage: stage, Limit: stage.Limit, Share: b.share, Store: b.store, Done: new(atomic.Int64)}
}

func (b *bench) sources(runs []spill.Run) (sources []merge.Source) {
	for _, run := range runs {
		reader, err := b.store.Open(run.ID, spill.Range{})
		b.must(err)
		sources = append(sources, merge.Source{Reader: reader, Buffer: make([]byte, run.LongestBlock)})
	}
	return sources
}

// reduce returns the rows that come of runs.
func (b *bench) reduce(runs []spill.Run) (string, reducestage.Result) {
	result, err := b.task().Reduce(b.Context(), b.sources(runs))
	b.must(err)
	var rows strings.Builder
	b.must(b.store.Copy(&rows, result.Run))
	return rows.String(), result
}

// step is a job of one step, without limits unless the step sets them above 0.
func step(s job.Step) job.Job {
	for _, limit := range []*int64{&s.PerKey, &s.Limit} {
		if *limit == 0 {
			*limit = job.NoLimit
		}
	}
	return job.Job{Steps: []job.Step{s}}
}

func list(items ...string) []string { return items }

// lines joins what line makes of each number below n.
func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i))
	}
	return text.String()
}
