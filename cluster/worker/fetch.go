package worker

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"mrx/internal/base/memory"
)

// fetchesPerHolder keeps a holder's link busy while the next request is on its way.
const fetchesPerHolder = 2

// fetchQueue has what tasks, running or to come, need of other workers. Each holder's part
// of it moves at its own pace, so no link waits for a slower one, or for a merge.
type fetchQueue struct {
	// ahead is the order for what is fetched before its task has started.
	ahead   *order
	streams sync.WaitGroup

	mu      sync.Mutex
	waiting []*batch          // in order of need
	batches map[origin]*batch // those too that are under way, by their first input
	running map[int]int       // by holder
}

// order is on whose behalf batches are fetched. It is cancelled by the first that fails, unless it is the queue's own.
type order struct {
	context.Context
	cancel context.CancelCauseFunc
	early  bool // its copies come during the map
}

func newOrder(ctx context.Context) *order {
	ctx, cancel := context.WithCancelCause(ctx)
	return &order{Context: ctx, cancel: cancel}
}

// batch is what one task reads of one holder.
type batch struct {
	*order
	inputs  []Input
	keep    memory.Size
	started bool
	ended   chan struct{}
}

func (b *batch) holder() int { return b.inputs[0].Worker }

func newFetchQueue() *fetchQueue {
	return &fetchQueue{ahead: newOrder(context.Background()), batches: map[origin]*batch{}, running: map[int]int{}}
}

func (q *fetchQueue) close() {
	q.ahead.cancel(nil)
	q.streams.Wait()
}

// add queues a batch for each holder, unless there is one already. If that is only waiting to be
// fetched ahead, it passes to o. It returns the batches that are o's, and those of other orders.
func (q *fetchQueue) add(o *order, inputs []Input, keep memory.Size) (own, others []*batch) {
	byHolder := map[int][]Input{}
	for _, in := range inputs {
		byHolder[in.Worker] = append(byHolder[in.Worker], in)
	}
	// Tasks that started together would otherwise all queue at one worker.
	groups := slices.Collect(maps.Values(byHolder))
	rand.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, held := range groups {
		b := q.batches[originOf(held[0])]
		if b == nil {
			b = &batch{order: o, inputs: held, keep: keep, ended: make(chan struct{})}
			q.batches[originOf(held[0])], q.waiting = b, append(q.waiting, b)
		} else if !b.started && b.order == q.ahead {
			b.order = o
		}
		if b.order == o {
			own = append(own, b)
		} else {
			others = append(others, b)
		}
	}
	return own, others
}

// fetch has inputs copied, and queues those of later tasks behind them. Without an error, some
// may still be missing: those whose batch was another order's, and has failed.
func (l *Local) fetch(o *order, inputs []Input, later [][]Input, keep memory.Size) error {
	defer o.cancel(nil)
	q := l.fetching
	own, others := q.add(o, inputs, keep)
	for _, inputs := range later {
		q.add(q.ahead, l.worthCopying(inputs), keep)
	}
	l.startStreams()
	l.stream(func(b *batch) bool { return b.order == o })
	l.startStreams() // some may have ended for a holder that this one kept busy
	for _, b := range own {
		<-b.ended
	}
	for _, b := range others {
		select {
		case <-b.ended:
		case <-o.Done():
		}
	}
	return context.Cause(o)
}

// startStreams puts the SpareFetches to work on the queue.
func (l *Local) startStreams() {
	q := l.fetching
	q.mu.Lock()
	defer q.mu.Unlock()
	for range q.waiting {
		if !l.SpareFetches.TryAcquire(1) {
			return
		}
		q.streams.Go(func() {
			defer l.SpareFetches.Release(1)
			l.stream(func(b *batch) bool { return q.running[b.holder()] < fetchesPerHolder })
		})
	}
}

// stream fetches the waiting batches that suit it, until there is none.
func (l *Local) stream(suits func(*batch) bool) {
	q := l.fetching
	q.mu.Lock()
	defer q.mu.Unlock()
	for at := slices.IndexFunc(q.waiting, suits); at >= 0; at = slices.IndexFunc(q.waiting, suits) {
		b := q.waiting[at]
		q.waiting, b.started = slices.Delete(q.waiting, at, at+1), true
		q.running[b.holder()]++
		q.mu.Unlock()
		if b.Err() == nil {
			l.fetchBatch(b)
		}
		q.mu.Lock()
		q.running[b.holder()]--
		delete(q.batches, originOf(b.inputs[0]))
		close(b.ended)
	}
}

func (l *Local) fetchBatch(b *batch) {
	copies, err := l.Fetch(b.order, b.inputs, b.keep)
	for i, copied := range copies {
		copied.early = b.early
		if !l.prefetched.put(b.inputs[i], copied) {
			l.Store.Release(copied.ID)
		}
	}
	if err != nil && b.order != l.fetching.ahead {
		b.cancel(err)
	}
}
