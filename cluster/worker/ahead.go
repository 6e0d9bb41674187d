package worker

import (
	"context"
	"slices"
	"sync"

	"mrx/internal/base/memory"
)

// fetchesPerHolder keeps a holder's link busy while the next request is on its way.
const fetchesPerHolder = 2

// fetchQueue has what later tasks will read from other workers. Each holder's part of it
// moves at its own pace, so no link waits for a slower one, or for a merge.
// It only saves time: a task fetches whatever has not arrived.
type fetchQueue struct {
	ctx     context.Context
	stop    context.CancelFunc
	streams sync.WaitGroup

	mu      sync.Mutex
	waiting []*batch          // in order of need
	batches map[origin]*batch // those too that are under way, by their first input
	running map[int]int       // by holder
}

// batch is what one task reads of one holder.
type batch struct {
	inputs []Input
	keep   memory.Size
	ended  chan struct{}
}

func (b *batch) holder() int { return b.inputs[0].Worker }

func newFetchQueue() *fetchQueue {
	q := &fetchQueue{batches: map[origin]*batch{}, running: map[int]int{}}
	q.ctx, q.stop = context.WithCancel(context.Background())
	return q
}

func (q *fetchQueue) close() {
	q.stop()
	q.streams.Wait()
}

// fetchAhead queues the inputs of a task that is running and of those that will follow it,
// and returns once the first have had their turn.
func (l *Local) fetchAhead(ctx context.Context, t Task, keep memory.Size) {
	q := l.ahead
	q.mu.Lock()
	own := l.enqueue(t.Inputs, keep)
	for _, inputs := range t.Ahead {
		l.enqueue(inputs, keep)
	}
	q.mu.Unlock()
	l.startStreams()
	l.stream(ctx, func(b *batch) bool { return slices.Contains(own, b) })
	l.startStreams() // some may have ended for a holder that this task kept busy
	for _, b := range own {
		select {
		case <-b.ended:
		case <-ctx.Done():
		}
	}
}

// startStreams puts the SpareFetches to work on the queue.
func (l *Local) startStreams() {
	q := l.ahead
	q.mu.Lock()
	defer q.mu.Unlock()
	for range q.waiting {
		if !l.SpareFetches.TryAcquire(1) {
			return
		}
		q.streams.Go(func() {
			defer l.SpareFetches.Release(1)
			l.stream(q.ctx, func(b *batch) bool { return q.running[b.holder()] < fetchesPerHolder })
		})
	}
}

// enqueue returns the batches of a task's inputs that have not arrived, and adds those that the queue lacks.
func (l *Local) enqueue(inputs []Input, keep memory.Size) (batches []*batch) {
	q := l.ahead
	for _, at := range byHolder(inputs, l.worthCopying(inputs)) {
		b := q.batches[originOf(inputs[at[0]])]
		if b == nil {
			b = &batch{inputs: pick(inputs, at), keep: keep, ended: make(chan struct{})}
			q.batches[originOf(b.inputs[0])], q.waiting = b, append(q.waiting, b)
		}
		batches = append(batches, b)
	}
	return batches
}

// stream fetches the waiting batches that suit it, until there is none.
func (l *Local) stream(ctx context.Context, suits func(*batch) bool) {
	q := l.ahead
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil {
		at := slices.IndexFunc(q.waiting, suits)
		if at < 0 {
			return
		}
		b := q.waiting[at]
		q.waiting = slices.Delete(q.waiting, at, at+1)
		q.running[b.holder()]++
		q.mu.Unlock()
		copies, _ := l.Fetch(ctx, b.inputs, b.keep) // the task meets the same trouble, and knows the cure
		for i, copied := range copies {
			l.keepCopy(b.inputs[i], copied)
		}
		q.mu.Lock()
		q.running[b.holder()]--
		delete(q.batches, originOf(b.inputs[0]))
		close(b.ended)
	}
}
