// Package checkpoint keeps the results of map tasks in a directory, and the finished
// front of the output, so that a later job need not do that work again.
//
// It is a cache: a result is filed under a hash
// of all that it depends on, and whatever is not found whole under that name is
// mapped. So resuming after a kill and running over new files are the same thing.
package checkpoint

import (
	"crypto/sha256"
	"sync"
	"sync/atomic"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/spill"
	"mrx/split"
)

// Memory is what a Checkpoint takes: the buffers of the pieces being written, and the names of the others.
const Memory = mostWriters*256*memory.KiB + 512*memory.KiB

// A Checkpoint is a directory in use by one job.
type Checkpoint struct {
	*directory
	clock func() time.Time
	// opened is a time by which the job's files had been listed.
	opened time.Time

	Job
	digest [sha256.Size]byte // of the job
	tables map[sideOf]tables
	sizes  []sizes // by input

	attaching sync.Mutex
	// doubted says that some input was read before it was settled.
	doubted     atomic.Bool
	keepsOutput bool
	output      outputRecord // as the job found it
}

// Job is a planned job, as far as a Checkpoint needs to know it.
type Job struct {
	Plan   *plan.Plan
	Inputs []split.List
	Source *split.Source
	Budget memory.Budget
	// Store is the coordinator's, in which kept runs are read.
	Store *spill.Store
	// Output is nil if the result stays on the peers.
	Output *publish.Framed
	// SplitSize is the user's, or 0.
	SplitSize int64
	// Peers names the workers, unless there is only the one in this process.
	Peers []string
}

// Open takes a directory for a job whose files have been listed, and makes it if
// need be. The caller must Close the result.
func Open(path string, disk publish.Disk, clock func() time.Time) (*Checkpoint, error) {
	d, err := openDirectory(path, disk)
	if err != nil {
		return nil, err
	}
	return &Checkpoint{directory: d, clock: clock, opened: clock()}, nil
}

// Begin comes before any input is mapped. It removes what other jobs have kept.
func (c *Checkpoint) Begin(j Job) (err error) {
	c.Job = j
	if c.digest, err = jobDigest(j.Plan); err != nil {
		return err
	}
	c.tables, c.sizes = map[sideOf]tables{}, make([]sizes, len(j.Inputs))
	for i, stage := range j.Plan.Stages {
		for at, side := range stage.Sides {
			if input := side.Source().From.Input; input != plan.None {
				c.tables[sideOf{i, at}], c.sizes[input] = c.tablesOf(side), c.sizesOf(stage, j.Source.Size(input))
			}
		}
	}
	if err := c.resumeOutput(); err != nil {
		return err
	}
	return c.keepOnly(func(n name) bool { return n == outputName || n.job() == [jobBytes]byte(c.digest[:]) })
}

// Finish follows the job's last task. It waits for the disk, and removes the pieces that have not served.
func (c *Checkpoint) Finish() error {
	if err := c.wait(); err != nil {
		return err
	}
	return c.keepOnly(func(n name) bool { return n == outputName || c.served[n] })
}
