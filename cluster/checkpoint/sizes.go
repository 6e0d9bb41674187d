package checkpoint

import (
	"math/bits"

	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/split"
)

const (
	// A file is cut into stretchesPerFile, so that a kill loses little of it.
	stretchesPerFile = 32
	leastStretch     = int64(4 * memory.MiB)
	largestStretch   = int64(256 * memory.MiB)
	// leastGroupStretch is larger, since each task writes its groups once.
	leastGroupStretch = int64(32 * memory.MiB)

	// Small files are batched to keep them to about usualPieces, since each piece is synced.
	usualPieces  = 256
	largestBatch = int64(64 * memory.MiB)

	// mostPieces is about the most of an input. With peers, the coordinator
	// holds every task to the end, and needs memoryPerPeerTask for each.
	mostPieces        = 4096
	memoryPerPeerTask = 256 * memory.KiB
)

// sizes say how one input is cut. They depend neither on threads nor on peers, and
// change with the input's size only where that passes a power of two.
type sizes struct{ least, largest, batch int64 }

func powerOfTwoBelow(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

func (c *Checkpoint) sizesOf(stage *plan.Stage, total int64) sizes {
	s := sizes{leastStretch, largestStretch, min(powerOfTwoBelow(total/usualPieces), largestBatch)}
	switch {
	case c.SplitSize > 0:
		s.least, s.largest = c.SplitSize, c.SplitSize
	case stage.Shape == plan.Group:
		s.least = leastGroupStretch
	case stage.Shape == plan.Map:
		// A task that writes output is small, so that its result waits in memory, and each part needs some.
		if parts := int64(c.Plan.Job.Writing.Parts); parts > 0 {
			s.least = min(s.least, powerOfTwoBelow(c.Source.Unread(stage.Sides[0].Source().From.Input)/(2*parts)))
		}
		s.largest = s.least
	}
	most := int64(mostPieces)
	if c.Peers != nil {
		most = min(most, int64(c.Budget.Total/memoryPerPeerTask))
	}
	floor := powerOfTwoBelow(total / most)
	return sizes{max(s.least, floor), max(s.largest, floor), max(s.batch, floor)}
}

// Stretch and Batch make a Checkpoint a split.Steady.
func (c *Checkpoint) Stretch(input int, file split.File) int64 {
	return min(max(file.Size/stretchesPerFile, c.sizes[input].least), c.sizes[input].largest)
}

// Batch is the usual size of a split of small files.
func (c *Checkpoint) Batch(input int) int64 { return c.sizes[input].batch }
