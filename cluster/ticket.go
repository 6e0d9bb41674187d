package cluster

import (
	"context"
	"errors"
	"slices"
	"time"
)

// errNoWorker says that every worker that could run a task has been lost.
var errNoWorker = errors.New("no worker is left")

// wish is where a task wants to run. Each worker in it may be anyWorker.
type wish struct {
	number                int
	pinned, prefer, avoid int
	// patience is how long it waits for the worker that it prefers while another is idle.
	patience time.Duration
}

// ticket is a place in the queue for a slot.
type ticket struct {
	wish
	slots   *slots
	granted chan int    // a worker, or anyWorker if there is none
	waning  *time.Timer // ends its patience
}

// wait returns the worker whose slot the caller now holds.
func (t *ticket) wait(ctx context.Context) (int, error) {
	select {
	case w := <-t.granted:
		if w == anyWorker {
			return w, errNoWorker
		}
		return w, nil
	case <-ctx.Done():
	}
	s := t.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.queueOf(t.wish)
	if at := slices.Index(*queue, t); at >= 0 {
		*queue = slices.Delete(*queue, at, at+1)
	} else if w := <-t.granted; w != anyWorker {
		s.offer(w)
	}
	return anyWorker, context.Cause(ctx)
}

// prefers reports whether a ticket prefers a worker that it can hope for.
func (s *slots) prefers(t *ticket) bool {
	return t.prefer != anyWorker && !s.workers[t.prefer].retired && s.fit(t.prefer)
}

// holdsOut reports whether a ticket turns down a worker that it does not prefer.
// Its patience runs from the first time that it does.
func (s *slots) holdsOut(t *ticket) bool {
	if t.patience > 0 && t.waning == nil {
		t.waning = time.AfterFunc(t.patience, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			t.patience = 0
			s.reoffer()
		})
	}
	return t.patience > 0
}
