package cluster

import (
	"context"
	"errors"
	"slices"
	"time"
)

// errNoWorker says that every worker that could run a task has been lost.
var errNoWorker = errors.New("no worker is left")

// preference is where a task wants to run. Each worker in it may be anyWorker.
type preference struct {
	number                int
	pinned, prefer, avoid int
	// localityWait is how long it waits for the worker that it prefers while another is idle.
	localityWait time.Duration
	// insists says that the worker is preferred even while it is slow.
	insists bool
}

// slotRequest is a place in the queue for a slot.
type slotRequest struct {
	preference
	slots   *slots
	granted chan int    // a worker, or anyWorker if there is none
	timeout *time.Timer // ends its localityWait
}

// wait returns the worker whose slot the caller now holds.
func (t *slotRequest) wait(ctx context.Context) (int, error) {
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
	queue := s.queueOf(t.preference)
	if at := slices.Index(*queue, t); at >= 0 {
		*queue = slices.Delete(*queue, at, at+1)
	} else if w := <-t.granted; w != anyWorker {
		s.offer(w)
	}
	return anyWorker, context.Cause(ctx)
}

// prefers reports whether a request prefers a worker that it can hope for.
func (s *slots) prefers(t *slotRequest) bool {
	return t.prefer != anyWorker && !s.workers[t.prefer].retired && (t.insists || s.healthy(t.prefer))
}

// waitsForPreferred reports whether a request turns down a worker that it does not prefer.
// Its localityWait runs from the first time that it does.
func (s *slots) waitsForPreferred(t *slotRequest) bool {
	if t.localityWait > 0 && t.timeout == nil {
		t.timeout = time.AfterFunc(t.localityWait, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			t.localityWait = 0
			s.reoffer()
		})
	}
	return t.localityWait > 0
}
