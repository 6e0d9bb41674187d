package cluster

import (
	"iter"
	"slices"
	"sync"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
)

// mostAhead is the input of a worker's next reduces that it may fetch before they start.
const mostAhead = 32 * memory.MiB

// lookahead knows which reduces will run on each worker, since their parts have homes.
type lookahead struct {
	mu     sync.Mutex
	untold map[int][]*taskState // by home, in order
	// told has the tasks that their homes have heard of and not started. One that goes elsewhere
	// stays, so a slow worker is soon told no more.
	told map[int][]*taskState
}

// lookAhead returns the same tasks, which it has sorted by their homes.
func (s *scheduler) lookAhead(tasks iter.Seq[*taskState]) iter.Seq[*taskState] {
	ahead := &lookahead{untold: map[int][]*taskState{}, told: map[int][]*taskState{}}
	var all []*taskState
	for t := range tasks {
		home := s.homeOf(t.Part)
		t.ahead, all, ahead.untold[home] = ahead, append(all, t), append(ahead.untold[home], t)
	}
	return slices.Values(all)
}

// inputsAhead notes that a task starts on a worker, and returns what that should fetch for the next ones.
func (s *scheduler) inputsAhead(t *taskState, w int) (inputs [][]worker.Input) {
	if t.ahead == nil {
		return nil
	}
	for _, next := range t.ahead.start(t, w, s.homeOf(t.Part), int64(min(mostAhead, s.budget.Total/8))) {
		inputs = append(inputs, slices.DeleteFunc(s.runsOf(next), func(in worker.Input) bool { return in.Worker == w }))
	}
	return inputs
}

func (l *lookahead) start(t *taskState, w, home int, room int64) []*taskState {
	l.mu.Lock()
	defer l.mu.Unlock()
	isThis := func(other *taskState) bool { return other == t }
	l.untold[home] = slices.DeleteFunc(l.untold[home], isThis)
	if w != home {
		return nil
	}
	told, untold := slices.DeleteFunc(l.told[w], isThis), l.untold[w]
	for _, t := range told {
		room -= t.size
	}
	n := 0
	for ; n < len(untold) && untold[n].size <= room; n++ {
		room -= untold[n].size
	}
	l.told[w], l.untold[w] = append(told, untold[:n]...), untold[n:]
	return untold[:n]
}
