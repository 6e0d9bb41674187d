package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/task"
	"mrx/spill"
)

// holders stands for other workers, whose runs hold one record each.
type holders struct {
	mu      sync.Mutex
	fetched []spill.RunID
	// before, if set, may delay or fail a fetch.
	before func(context.Context, Input) error
}

func newFetcher(t *testing.T, h *holders) *Local {
	l := newSorter(t)
	l.SpareFetches = semaphore.NewWeighted(2)
	l.Fetch = func(ctx context.Context, inputs []Input, _ memory.Size) (copies []Copy, _ error) {
		for _, in := range inputs {
			if h.before != nil {
				if err := h.before(ctx, in); err != nil {
					return copies, &MissingError{in.Worker, err.Error()}
				}
			}
			h.mu.Lock()
			h.fetched = append(h.fetched, in.Run.ID)
			h.mu.Unlock()
			copies = append(copies, Copy{Run: sortedRun(t, l, "a record").Run, Crossed: 10})
		}
		return copies, nil
	}
	return l
}

// heldBy returns a run of each of the workers 1 and 2.
func heldBy(first, second spill.RunID) []Input {
	return []Input{{Worker: 1, Run: spill.Run{ID: first, Records: 1}}, {Worker: 2, Run: spill.Run{ID: second, Records: 1}}}
}

func compactBefore(t *testing.T, l *Local, inputs []Input, ahead ...[]Input) {
	t.Helper()
	spec := task.Spec{Kind: task.Compact, Limit: job.NoLimit}
	result, err := l.Run(t.Context(), Attempt{Task: Task{Spec: spec, Inputs: inputs, Ahead: ahead}, Done: new(atomic.Int64)})
	if err != nil || result.Failure != nil || result.Records != 2 || result.Fetched != 20 || result.Prefetched != 0 {
		t.Errorf("%+v and %v", result, err)
	}
}

func (h *holders) expect(t *testing.T, want ...spill.RunID) {
	t.Helper()
	synctest.Wait()
	if slices.Sort(h.fetched); !slices.Equal(h.fetched, want) {
		t.Errorf("fetched %v, not %v", h.fetched, want)
	}
}

func TestLaterTasksFindTheirInputsFetchedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := new(holders)
		l := newFetcher(t, h)
		compactBefore(t, l, heldBy(1, 2), heldBy(3, 4), heldBy(5, 6))
		h.expect(t, 1, 2, 3, 4, 5, 6)
		compactBefore(t, l, heldBy(3, 4), heldBy(5, 6))
		compactBefore(t, l, heldBy(5, 6))
		h.expect(t, 1, 2, 3, 4, 5, 6)
	})
}

func TestAStalledHolderHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &holders{before: func(ctx context.Context, in Input) error {
			if in.Run.ID == 3 {
				<-ctx.Done() // until the worker is closed
			}
			return ctx.Err()
		}}
		l := newFetcher(t, h)
		l.SpareFetches = semaphore.NewWeighted(16)
		compactBefore(t, l, heldBy(1, 2), heldBy(3, 4), heldBy(5, 6))
		h.expect(t, 1, 2, 4, 5, 6)
	})
}

func TestATaskFetchesWhatFailedToArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var failed atomic.Bool
		h := &holders{before: func(_ context.Context, in Input) error {
			if in.Run.ID == 4 && !failed.Swap(true) {
				return errors.New("the connection broke")
			}
			return nil
		}}
		l := newFetcher(t, h)
		compactBefore(t, l, heldBy(1, 2), heldBy(3, 4))
		h.expect(t, 1, 2, 3)
		compactBefore(t, l, heldBy(3, 4))
		h.expect(t, 1, 2, 3, 4)
	})
}
