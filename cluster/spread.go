package cluster

import (
	"time"

	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/task"
)

// shufflesAll reports whether a stage's runs are about as large as its input.
func shufflesAll(stage *plan.Stage) bool {
	return stage.Shape == plan.Join || stage.Shape == plan.Sort && stage.Best() == job.NoLimit && !stage.Ranks()
}

// spread gives a task without a home the worker that has been given least for its threads. Whoever
// maps a byte must send it too, so the peer that has mapped most sets the time of the shuffle.
// The task still goes elsewhere if its home stays busy while another is idle.
func (m *mapping) spread(t *taskState) {
	if len(m.Workers) == 1 || t.Kind != task.MapSplit || t.pinned != anyWorker || t.home != anyWorker || !shufflesAll(m.stage) {
		return
	}
	everyone := make([]int, len(m.Workers))
	for w := range everyone {
		everyone[w] = w
	}
	m.sendToLeastLoaded(t, everyone, homeWait)
}

// sendToLeastLoaded makes a task's home the one of some workers that has been given least for its threads.
func (m *mapping) sendToLeastLoaded(t *taskState, workers []int, wait time.Duration) {
	load := func(w int) int64 { return (m.given[w] + t.size) / int64(m.Workers[w].Budget().Threads) }
	for _, w := range workers {
		if m.members[w].Err() == nil && (t.home == anyWorker || load(w) < load(t.home)) {
			t.home = w
		}
	}
	if t.home != anyWorker {
		m.given[t.home] += t.size
		t.localityWait = wait
	}
}
