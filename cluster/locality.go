package cluster

import (
	"context"
	"slices"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/plan"
	"mrx/internal/storage/remote"
	"mrx/split"
)

// slowNetwork is the bytes a second at which a block is taken to reach another host.
// A task waits for a peer that has its block no longer than that would take.
const slowNetwork = 100 << 20

// ampleAhead is the started tasks for each thread among which most workers find some of their own.
const ampleAhead = 8

// hosted is a worker that knows the names of its machine.
type hosted interface {
	Machine() remote.Machine
}

// placeInput has the input cut by its blocks, where those lie on the workers' machines.
func (s *scheduler) placeInput() {
	if s.local() {
		return
	}
	var total int64
	for input := range s.Plan.Inputs {
		total += s.Source.Unread(input)
	}
	most := max(1, min(mostSplits, int64(s.Budget.Total/memoryPerPeerTask)))
	s.Source.Placer = &split.Placer{
		Blocks: remote.Blocks,
		Usable: func(node remote.DataNode) bool {
			return slices.ContainsFunc(s.Workers, func(w worker.Worker) bool { return runsAny(w, node) })
		},
		Least: max(s.SplitSize*4/5, total/most),
	}
}

func runsAny(w worker.Worker, nodes ...remote.DataNode) bool {
	h, ok := w.(hosted)
	return ok && slices.ContainsFunc(nodes, h.Machine().Runs)
}

// holdersOf returns the workers whose machines have a split.
func (s *scheduler) holdersOf(ctx context.Context, of split.Split) (holders []int) {
	nodes := s.Source.Placer.Holders(ctx, of)
	if nodes == nil {
		return nil
	}
	for i, w := range s.Workers {
		if runsAny(w, nodes...) {
			holders = append(holders, i)
		}
	}
	return holders
}

// aheadForBlocks starts as many tasks that write output as there is room for. They are
// small and come many to a block, so the usual few would keep only that block's hosts busy.
func (m *mapping) aheadForBlocks(ctx context.Context, total int64) int {
	if m.stage.Shape != plan.Map || !m.stage.ReadsInput() || m.Source.Streams() || !m.Source.Placed(ctx) {
		return m.sizes.ahead
	}
	return max(m.sizes.ahead, min(m.mostHeldTasks(), int(int64(m.Room)/(2*m.sizes.at(total)))))
}

// sendToBlocks makes a task's home the holder that has been given least for its threads.
// If that is lost or slow, or stays busy while another is idle, the task goes elsewhere.
func (m *mapping) sendToBlocks(t *taskState) {
	if len(t.holders) == 0 || len(t.holders) == len(m.Workers) {
		return
	}
	wait := time.Duration(float64(t.size) / slowNetwork * float64(time.Second))
	// With few tasks started, the idle workers have none of their own to come.
	if m.sizes.ahead >= ampleAhead*m.threads {
		wait += homeWait
	}
	m.sendToLeastLoaded(t, t.holders, wait)
}

// countLocal notes an accepted attempt that has run where its input lies.
func (s *scheduler) countLocal(t *taskState, o *outcome) {
	if !o.Resumed && slices.Contains(t.holders, o.worker) {
		s.stats.LocalMapTasks++
	}
}
