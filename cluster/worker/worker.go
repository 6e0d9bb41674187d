// Package worker is what the scheduler asks of a process that runs tasks, and
// the one implementation that does the work. Tasks and results are plain values,
// so the same ones cross a network.
package worker

import (
	"context"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

// Worker runs one job's tasks, as many at a time as its Budget has threads.
type Worker interface {
	Budget() memory.Budget
	// Run makes one attempt. An error means that the attempt was lost and another
	// may succeed; a fault of the job itself is the Result's Failure. Rejects, and finished
	// output that is not held, arrive in the coordinator's store. Other runs stay here.
	Run(ctx context.Context, attempt Attempt) (Result, error)
	// Prefetch copies what a later task here will read from other workers. It takes no thread.
	Prefetch(ctx context.Context, inputs []Input) error
	Release(runs []spill.Run)
	// Context ends, with the cause, when the worker and its runs are lost.
	Context() context.Context
}

// Routed is a Worker in another process.
type Routed interface {
	// Route says how it has been reached: "direct" or "ssh".
	Route() string
}

// Setup is what every worker needs to know of a job.
type Setup struct {
	Job    job.Job
	Inputs []job.Input
}

// Task is a task with the runs that it reads.
type Task struct {
	task.Spec
	Inputs []Input
	// Ahead has the inputs of tasks that are likely to follow on this worker, to be fetched meanwhile.
	Ahead [][]Input
	Hold  Hold
	// Write, if set, makes it a task that only writes its Inputs, which are finished output.
	Write *Write
}

// Hold says what becomes of finished output.
type Hold uint8

const (
	// Deliver sends it to the coordinator.
	Deliver Hold = iota
	// HoldBriefly leaves it with the worker, in memory if there is room.
	HoldBriefly
	// HoldOnDisk leaves it in the worker's scratch space.
	HoldOnDisk
)

// Write says where finished output goes. Without Slots, it is delivered.
type Write struct {
	Slots []publish.Slot
	Frame publish.PartFrame
	// Survey says that it is not yet written, and only its Contents are wanted.
	Survey bool
	// Folders are those that the survey has found. Each gets a slot.
	Folders []string
}

// Coordinator stands for the holder of runs that lie in the checkpoint.
const Coordinator = -2

// Input is one run, or a range of it, that a task reads.
type Input struct {
	Worker int // that holds it
	Stage  int // that made it
	Run    spill.Run
	Range  spill.Range
}

// Attempt is a task and what ties one attempt at it to the coordinator.
type Attempt struct {
	Task
	Open split.Opener
	// FetchKept, on a peer, fetches what the Coordinator holds.
	FetchKept Fetcher
	// Done grows as the work goes on: by bytes in a map, and by records in a merge.
	Done *atomic.Int64
}

// Result is what an attempt did, and what crossed the network for it.
type Result struct {
	task.Result
	// Fetched counts the bytes that came from other workers, of which Prefetched
	// were here already, and Shipped those of the input that came from the coordinator.
	Fetched, Prefetched, Shipped int64
	// Filled is what a Write has written. If that has Runs instead, it could not.
	Filled   []publish.Filled
	Contents publish.Contents
}

// MissingError is an attempt that was lost because another worker's runs, or
// its own, could not be read.
type MissingError struct {
	Worker int
	Cause  string
}

func (e *MissingError) Error() string { return e.Cause }

// Within reports whether the plan has the stages and the side that the task names.
func (t Task) Within(p *plan.Plan) bool {
	beyond := func(stage int) bool { return uint(stage) >= uint(len(p.Stages)) }
	return !beyond(t.Stage) && uint(t.Side) < uint(len(p.Stages[t.Stage].Sides)) &&
		!slices.ContainsFunc(t.Inputs, func(in Input) bool { return beyond(in.Stage) })
}
