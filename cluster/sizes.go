package cluster

import (
	"math"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/spill"
	"mrx/split"
)

const (
	// leastSplit and leastRange are the work for which a task of its own pays.
	leastSplit = int64(512 * memory.KiB)
	leastRange = int64(128 * memory.KiB)
	// largestSplit bounds the work that is lost with a task.
	largestSplit     = int64(1 * memory.GiB)
	largestPeerSplit = int64(256 * memory.MiB)
	// mostSplits keeps a tiny --split-size from drowning a large job in tasks.
	mostSplits = 1 << 14
	// With peers, the coordinator keeps every task in case it is lost, and starts
	// all those at once that read the peers' own files. These are what its
	// --memory must have for each.
	memoryPerPeerTask   = 16 * memory.KiB
	memoryPerPinnedTask = 128 * memory.KiB

	// A task that writes output is small, so that its result waits in memory.
	largestOutputSplit = int64(4 * memory.MiB)
	// A search for a text passes over that in little more time than its task takes to start. And on
	// over fewThreads, starting a task and placing its output, which take turns, would bound the job.
	largestQuickSplit = int64(16 * memory.MiB)
	fewThreads        = 8
	// A command takes time to start.
	largestCommandSplit = int64(64 * memory.MiB)
	largestRange        = int64(16 * memory.MiB)

	// leastRun is what the processor's cache holds while it is sorted. Runs grow
	// beyond it to keep their number down to usualRuns.
	leastRun   = 4 * memory.MiB
	largestRun = 1 * memory.GiB
	usualRuns  = 64
)

// mapSizes says how a stage's input is cut.
type mapSizes struct {
	// at gives the size of a task from the bytes that are left.
	at    func(left int64) int64
	run   memory.Size
	ahead int
}

func clamp[T ~int | ~int64](n, least, most T) T { return max(least, min(n, most)) }

func (s *scheduler) sizeMaps(stage *plan.Stage, total int64) mapSizes {
	sizes := mapSizes{run: clamp(memory.Size(total/usualRuns), leastRun, largestRun), ahead: 8 * s.threads}
	shares, largest := int64(2*s.threads), largestSplit
	if !s.local() {
		shares, largest = 2*shares, largestPeerSplit
	}
	switch {
	case s.Plan.Job.Index != nil:
		// Packed lines are a quarter of their size, and each task lists its words anew.
		sizes.ahead = 2*s.threads + 1
		most := 4 * clamp(int64(s.Room)/int64(2*sizes.ahead), 2*leastSplit, largestOutputSplit)
		sizes.at = func(left int64) int64 { return clamp(left/shares, 2*leastSplit, most) }
	case stage.Shape == plan.Map:
		sizes.ahead = 2*s.threads + 1
		most := largestOutputSplit
		if side := stage.Sides[0].Source(); expr.LinePattern(side.Spec, side.Input) != nil || s.local() && s.threads > fewThreads {
			most = largestQuickSplit
		}
		size := clamp(min(total/shares, int64(s.Room)/int64(2*sizes.ahead)), leastSplit, most)
		if stage.MapsByCommand() {
			size = clamp(total/shares, leastSplit, largestCommandSplit)
		}
		if parts := s.Plan.Job.Writing.Parts; parts > 0 && !s.Source.Streams() {
			size = min(size, max(1, total/int64(parts)))
		}
		sizes.at = func(int64) int64 { return size }
	case stage.Shape == plan.Group && !stage.Streams() || stage.Best() != job.NoLimit || stage.Ranks():
		// Each task writes its groups once, so there are few and none is small.
		rounds := (total + shares*largest - 1) / (shares * largest)
		size := max(total/(shares*max(rounds, 1))+1, leastSplit)
		sizes.at = func(int64) int64 { return size }
	default:
		// Tasks shrink towards the end, so that the threads finish together.
		least := clamp(total/(4*shares), leastSplit, int64(leastRun))
		sizes.at = func(left int64) int64 { return clamp(left/shares, least, largest) }
	}
	most, floor := int64(mostSplits), int64(0)
	if !s.local() {
		most = min(most, int64(s.Budget.Total/memoryPerPeerTask))
	}
	if s.Source.Pinned() {
		// The peers' files come one peer after another, and all must be at work.
		sizes.ahead = math.MaxInt
		floor = total / max(int64(s.Budget.Total/memoryPerPinnedTask), shares)
	}
	planned := sizes.at
	sizes.at = func(left int64) int64 {
		switch {
		case s.SplitSize > 0:
			return max(s.SplitSize, total/most, floor)
		case left == split.Unknown && stage.Shape == plan.Map:
			return clamp(int64(s.Room)/int64(4*s.threads+2), leastSplit, largestOutputSplit)
		case left == split.Unknown:
			return largest
		}
		return max(planned(left), floor)
	}
	return sizes
}

// sizeRanges returns how many ranges a stage's runs are cut into, and how many
// of them may be started and not yet accepted.
func (s *scheduler) sizeRanges(stage *plan.Stage, runs []worker.Input, total int64) (count, ahead int) {
	threads := int64(s.threads)
	size, ahead := total/(4*threads), 8*s.threads
	if stage.Last {
		ahead = s.threads + 1 + s.threads/2
		window := int64(worker.Window(s.budget, stage, runs)) + max(0, int64(s.budget.Runs)-total/int64(len(s.Workers)))
		if s.local() {
			window /= int64(ahead + 1)
		} else {
			// A peer holds a range as fetched and as finished, and the coordinator many finished ones.
			ahead *= 2
			window = min(window/int64(2*s.budget.Threads+1), int64(s.Room)/int64(ahead+1))
		}
		size = min(total/(8*threads), largestRange, window)
		if s.local() {
			size = min(size, largestRange/2) // each byte that waits takes a fresh page
		}
		if s.Plan.Parquet != nil {
			// A row group ends with its range, and small ones compress badly.
			size = min(largestRange, window)
			if s.local() {
				size = min(largestRange, 3*window) // what waits here is compressed
			}
		}
	}
	// A range reads a block too many from each run.
	if size = max(size, leastRange); total > leastRange*8*threads {
		size = max(size, min(4*int64(len(runs))*spill.RecordBlock, total/(2*threads)))
	}
	count = int(total/size) + 1
	if parts := s.Plan.Job.Writing.Parts; stage.Last && parts > 0 && !stage.Hashed() {
		count = (count + parts - 1) / parts * parts
	}
	return count, ahead
}
