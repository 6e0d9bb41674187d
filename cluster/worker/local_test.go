package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/spill"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSorter returns the worker of a job that sorts lines.
func newSorter(t *testing.T) *Local {
	j := job.Job{Sort: new(job.Sort), Reading: job.Reading{Format: job.Lines}}
	p, err := plan.New(j, []job.Input{{Reading: j.Reading, First: job.Layout{Format: job.Lines, Newline: '\n', LineEnd: "\n"}}}, nil)
	must(t, err)
	budget, space := memory.Divide(memory.Least, memory.Reserved{}, 2), scratch.New([]string{t.TempDir()})
	store := spill.NewStore(job.SpillS2, budget.Index, func() (spill.File, error) { return space.Create() })
	l := NewLocal(p, budget, store)
	t.Cleanup(func() { l.Close(); store.Close() })
	return l
}

// sortedRun writes records whose keys are one byte.
func sortedRun(t *testing.T, l *Local, records ...string) Input {
	w := l.Store.NewWriter(spill.Options{BlockSize: spill.RecordBlock, Sorted: true})
	for _, record := range records {
		w.AppendPair(record, 1)
	}
	run, err := w.Close()
	must(t, err)
	return Input{Run: run}
}

func compact(ctx context.Context, l *Local, inputs ...Input) (Result, error) {
	return l.Run(ctx, Attempt{Task: Task{Spec: task.Spec{Kind: task.Compact, Limit: job.NoLimit}, Inputs: inputs}, Done: new(atomic.Int64)})
}

func TestMoreRunsThanOneMergeTakesKeepTheirOrder(t *testing.T) {
	l := newSorter(t)
	var inputs []Input
	var want, got []string
	for i := range 3000 {
		want = append(want, fmt.Sprint(i*7%10, " from ", i))
		inputs = append(inputs, sortedRun(t, l, want[i]))
	}
	slices.SortStableFunc(want, func(a, b string) int { return strings.Compare(a[:1], b[:1]) })
	result, err := compact(t.Context(), l, inputs...)
	if err != nil || result.Failure != nil {
		t.Fatal(err, result.Failure)
	}
	reader, err := l.Store.Open(result.Runs[0].ID, spill.Range{})
	must(t, err)
	for block, err := range spill.Blocks(reader, result.Runs[0]) {
		must(t, err)
		for at := 0; at < len(block); {
			key, _, end := spill.Bounds(block, at)
			got, at = append(got, string(block[key:end])), end
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the %d records are not those of a stable sort", len(got))
	}
}

func TestAMissingRunFailsALocalJobButOnlyLosesAPeersAttempt(t *testing.T) {
	l := newSorter(t)
	gone := sortedRun(t, l, "a")
	l.Release([]spill.Run{gone.Run})
	if result, err := compact(t.Context(), l, gone); err != nil || result.Failure == nil {
		t.Errorf("locally, got the error %v and the failure %v", err, result.Failure)
	}
	l.Fetch = func(context.Context, []Input, memory.Size) ([]Copy, error) { return nil, nil }
	if _, err := compact(t.Context(), l, gone); !errors.As(err, new(*MissingError)) {
		t.Errorf("on a peer, got %v", err)
	}
}

func TestACancelledAttemptIsNoFailure(t *testing.T) {
	l := newSorter(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := compact(ctx, l, sortedRun(t, l, "a")); !errors.Is(err, context.Canceled) || result.Failure != nil {
		t.Errorf("got the error %v and the failure %v", err, result.Failure)
	}
}
