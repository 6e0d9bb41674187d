package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"mrx/cluster/worker"
)

// slots hands the workers' threads to tasks, those that are needed soonest first.
type slots struct {
	mu      sync.Mutex
	workers []workerSlots
	alive   int
	// free has a worker's index for each of its idle threads, longest idle first.
	free    []int
	waiting []*slotRequest // for any worker, by number
}

type workerSlots struct {
	membership context.Context
	retired    bool
	// Until backOffEnd, it gets only tasks that no other worker can run.
	backOffEnd time.Time
	waiting    []*slotRequest
}

// newSlots gives each worker one for each thread, up to most.
func newSlots(workers []worker.Worker, members []membership, most int) *slots {
	s := &slots{workers: make([]workerSlots, len(workers)), alive: len(workers)}
	given := make([]int, len(workers))
	for _, w := range threadsInTurn(workers) {
		if given[w]++; given[w] <= most {
			s.free = append(s.free, w)
		}
	}
	for i := range workers {
		s.workers[i].membership = members[i]
	}
	return s
}

// threadsInTurn has a worker's index for each of its threads, and every worker once before any twice.
func threadsInTurn(workers []worker.Worker) (turns []int) {
	for thread, more := 0, true; more; thread++ {
		more = false
		for i, w := range workers {
			if thread < w.Budget().Threads {
				turns, more = append(turns, i), true
			}
		}
	}
	return turns
}

func (s *slots) queueOf(w preference) *[]*slotRequest {
	if w.pinned != anyWorker {
		return &s.workers[w.pinned].waiting
	}
	return &s.waiting
}

func (s *slots) request(w preference) *slotRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &slotRequest{preference: w, slots: s, granted: make(chan int, 1)}
	if s.alive == 0 || w.pinned != anyWorker && s.workers[w.pinned].retired {
		t.granted <- anyWorker
	} else if at := s.choose(t); at >= 0 {
		t.granted <- s.take(at)
	} else {
		queue := s.queueOf(w)
		at, _ := slices.BinarySearchFunc(*queue, w.number, func(t *slotRequest, number int) int { return t.number - number })
		*queue = slices.Insert(*queue, at, t)
	}
	return t
}

// choose returns the place in free of the slot that suits a request, or -1.
func (s *slots) choose(t *slotRequest) int {
	if t.pinned != anyWorker {
		return slices.Index(s.free, t.pinned)
	}
	if s.prefers(t) {
		if at := slices.Index(s.free, t.prefer); at >= 0 || len(s.free) == 0 || s.waitsForPreferred(t) {
			return at
		}
	}
	if at := slices.IndexFunc(s.free, func(i int) bool { return i != t.avoid && s.healthy(i) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(s.free, s.usable)
}

func (s *slots) take(at int) int {
	w := s.free[at]
	copy(s.free[1:], s.free[:at])
	s.free = s.free[1:]
	return w
}

// healthy reports whether a worker is not in a back-off.
func (s *slots) healthy(w int) bool {
	return s.workers[w].backOffEnd.IsZero() || !time.Now().Before(s.workers[w].backOffEnd)
}

// usable reports whether a worker is healthy, or no other is.
func (s *slots) usable(w int) bool {
	if s.healthy(w) {
		return true
	}
	for other := range s.workers {
		if !s.workers[other].retired && s.healthy(other) {
			return false
		}
	}
	return true
}

// spare takes an idle slot of another worker, for a backup.
func (s *slots) spare(avoid int) (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.free, func(i int) bool { return i != avoid && s.healthy(i) }); at >= 0 {
		return s.take(at), true
	}
	return anyWorker, false
}

func (s *slots) release(w int) {
	if s.workers[w].membership.Err() != nil {
		s.retire(w)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offer(w)
}

func (s *slots) offer(w int) {
	if s.workers[w].retired {
		return
	}
	queue, at := &s.workers[w].waiting, 0
	if len(*queue) == 0 {
		queue, at = &s.waiting, s.next(w)
	}
	if at < 0 {
		s.free = append(s.free, w)
		return
	}
	t := (*queue)[at]
	t.granted <- w
	if t.timeout != nil {
		t.timeout.Stop()
	}
	copy((*queue)[1:], (*queue)[:at])
	*queue = (*queue)[1:]
}

// next returns the place in waiting of the request that gets a slot of w, or -1.
// One that prefers another worker gets it only if no other wants it.
func (s *slots) next(w int) int {
	if !s.usable(w) {
		return slices.IndexFunc(s.waiting, func(t *slotRequest) bool { return t.prefer == w && t.insists })
	}
	if at := slices.IndexFunc(s.waiting, func(t *slotRequest) bool { return t.prefer == w || !s.prefers(t) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(s.waiting, func(t *slotRequest) bool { return !s.waitsForPreferred(t) })
}

// reoffer gives the idle slots to tasks that may have been refused them.
func (s *slots) reoffer() {
	idle := s.free
	s.free = nil
	for _, w := range idle {
		s.offer(w)
	}
}

// backOff gives a slow worker no tasks for a while.
func (s *slots) backOff(w int, period time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workers[w].backOffEnd = time.Now().Add(period)
	s.reoffer()
	// From then on, tasks that prefer it wait for it again, while its slots may lie idle.
	time.AfterFunc(period, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reoffer()
	})
}

// retire takes a lost worker's slots away, and turns down those who waited for them in vain.
func (s *slots) retire(w int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lost := &s.workers[w]
	if lost.retired {
		return
	}
	refused := lost.waiting
	lost.retired, lost.waiting = true, nil
	s.alive--
	if s.alive == 0 {
		refused, s.waiting = append(refused, s.waiting...), nil
	}
	for _, t := range refused {
		t.granted <- anyWorker
	}
	s.reoffer()
}
