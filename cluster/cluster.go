// Package cluster schedules a job's tasks on workers: one in this process, or
// many on peers. Tasks run in any order and any number of times, but they are
// accepted in input order and once each, which is what makes the answer one.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"mrx/cluster/checkpoint"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
	"mrx/spill"
	"mrx/split"
)

// Job is a planned job and the means to run it.
type Job struct {
	Plan   *plan.Plan
	Source *split.Source
	// Budget is the memory of this process. Each worker has its own.
	Budget memory.Budget
	// SplitSize is the size of a map task, or 0 to leave it to the scheduler.
	SplitSize int64
	// Checkpoint, if set, keeps the results of the tasks that map the input.
	Checkpoint *checkpoint.Checkpoint

	Workers []worker.Worker
	// Peers names the workers, unless there is only the one in this process.
	Peers []string
	// Store is where finished output arrives, and Room its memory for that.
	Store *spill.Store
	Room  memory.Size

	Output  Output
	Rejects io.Writer
	// Held, if set, is told of the output in order instead, as it stays with the workers.
	Held func(worker int, run spill.Run)
	// Delegate, if set, says which of the output the workers write themselves.
	Delegate func(context.Context) (Delegation, error)
	Tracker  *progress.Tracker
}

type scheduler struct {
	Job
	slots *slots
	// writers are for the parts that are written beside the tasks.
	writers *slots
	// members end when the workers' own do, or when dismiss gives one up.
	members     []membership
	dismissing  sync.Mutex
	lostWorkers atomic.Int64
	// budget is that of the worker with the least memory for each thread.
	budget    memory.Budget
	threads   int // of all the workers
	running   sync.WaitGroup
	writes    writes
	delegated delegating
	tasks     int // made so far

	stats                         task.Stats
	retried, backups              atomic.Int64
	outputShipped, fetchedToWrite atomic.Int64
	// damaged counts the checkpoint's pieces that were restored in vain, and reread the input that was read for them.
	damaged, reread atomic.Int64
	// redone says that some task's runs have been made a second time.
	redone atomic.Bool
}

// Run runs the job to its end. When it returns, no attempt is at work.
func Run(ctx context.Context, j Job) (task.Stats, error) {
	s := &scheduler{Job: j, members: newMembers(j.Workers), budget: j.Workers[0].Budget()}
	s.slots, s.writers = newSlots(j.Workers, s.members, math.MaxInt), newSlots(j.Workers, s.members, mostWriters)
	s.writes = writes{most: j.Budget.Threads, ended: make(chan error)}
	if s.local() {
		s.stats = task.NewStats(j.Plan, s.name(0))
	} else {
		s.stats = task.NewStats(j.Plan, j.Peers...)
	}
	for name := range s.stats.Counters {
		s.Tracker.Count(name, 0)
	}
	for i, w := range j.Workers {
		if w.Budget().Share().Total < s.budget.Share().Total {
			s.budget = w.Budget()
		}
		s.threads += w.Budget().Threads
		defer s.members[i].end(nil)
		defer context.AfterFunc(s.members[i], func() {
			s.Tracker.PeerLost(i, context.Cause(s.members[i]).Error())
			s.slots.retire(i)
			s.writers.retire(i)
			s.lostWorkers.Add(1)
		})()
	}
	job, cancel := context.WithCancelCause(ctx)
	s.delegated.job, s.delegated.fail = job, cancel
	err := s.runStages(job)
	stopped := ctx.Err() != nil
	if err != nil && job.Err() != nil && !stopped {
		err = context.Cause(job) // a write has failed
	}
	cancel(nil)
	s.running.Wait()
	// An input that has changed is the cause of whatever else went wrong.
	if local, ok := j.Workers[0].(*worker.Local); ok && !stopped {
		err = cmp.Or(local.Mapped.Verify(), err)
	}
	s.stats.TasksRetried, s.stats.BackupTasks = s.retried.Load(), s.backups.Load()
	s.stats.TasksResumed -= s.damaged.Load()
	s.stats.BytesRead += s.reread.Load()
	s.stats.OutputShipped = s.outputShipped.Load()
	s.stats.ShuffleBytes += s.fetchedToWrite.Load()
	for i, membership := range s.members {
		if cause := context.Cause(membership); cause != nil {
			s.stats.Peers[i].Lost = cause.Error()
		}
		if peer, ok := j.Workers[i].(worker.Routed); ok {
			s.stats.Peers[i].Route = peer.Route()
		}
	}
	return s.stats, err
}

// runStages goes through the graph in the plan's order, in which a stage follows all that it reads.
func (s *scheduler) runStages(ctx context.Context) error {
	if err := s.startDelegating(ctx); err != nil {
		return err
	}
	s.placeInput()
	results := make([][]*taskState, len(s.Plan.Stages))
	for i, stage := range s.Plan.Stages {
		early := s.startPrefetch(ctx, stage)
		mapped, err := s.mapStage(ctx, i, results, early)
		early.stop()
		if err != nil || !slices.ContainsFunc(s.Plan.Stages[i+1:], (*plan.Stage).ReadsInput) {
			s.Source.FreeReadAhead()
		}
		if err != nil {
			return err
		}
		for _, read := range stage.Reads() {
			s.release(results[read])
			results[read] = nil
		}
		results[i] = mapped
		if stage.Shape == plan.Map {
			continue
		}
		if results[i], err = s.reduceStage(ctx, i, mapped, early); err != nil {
			return err
		}
	}
	return s.writeParts(ctx)
}

// local reports whether the only worker is this process, which loses nothing.
func (s *scheduler) local() bool { return s.Peers == nil }

// mayRedo reports whether an accepted task's runs may be lost, with a peer or a piece of the checkpoint.
func (s *scheduler) mayRedo() bool { return !s.local() || s.Checkpoint != nil }

// lossOf returns why a holder of runs is lost, or nil.
func (s *scheduler) lossOf(holder int) error {
	if holder == worker.Coordinator {
		return nil
	}
	return context.Cause(s.members[holder])
}

func (s *scheduler) name(w int) string {
	if s.local() {
		return "local"
	}
	return s.Peers[w]
}

func (s *scheduler) beginPhase(stage int, name string, total int64) {
	if stage > 0 {
		name = fmt.Sprintf("stage %d %s", stage+1, name)
	}
	s.Tracker.Phase(name, total)
}

// account makes an attempt the task's, and adds it to the statistics.
func (s *scheduler) account(t *taskState, o *outcome) error {
	if err := s.stats.Add(&t.Spec, &o.Result.Result, o.worker); err != nil {
		return err
	}
	t.accept(o)
	s.stats.ShuffleBytes += o.Fetched
	s.stats.PrefetchedBytes += o.Prefetched
	s.stats.ShippedBytes += o.Shipped
	for name, n := range task.Counts(s.Plan, &t.Spec, &o.Result.Result) {
		s.Tracker.Count(name, n)
	}
	for _, run := range o.Runs {
		if run.Spilled > 0 && !t.WritesOutput(s.Plan) && !o.Resumed {
			s.Tracker.Spilled(run.Spilled)
		}
	}
	return nil
}

// discard frees what an attempt that does not count has made.
func (s *scheduler) discard(t *taskState, o *outcome) {
	s.releaseFrom(worker.Coordinator, o.Rejects)
	if s.delivers(t) {
		s.releaseFrom(worker.Coordinator, o.Runs)
	} else {
		s.releaseFrom(o.holder(), o.Runs)
	}
}

// delivers reports whether a task's runs arrive in the coordinator's store.
func (s *scheduler) delivers(t *taskState) bool {
	return t.WritesOutput(s.Plan) && s.holdOf(t) == worker.Deliver
}

func (s *scheduler) releaseFrom(holder int, runs []spill.Run) {
	if holder != worker.Coordinator {
		s.Workers[holder].Release(runs)
		return
	}
	for _, run := range runs {
		s.Store.Release(run.ID)
	}
}

// release frees the runs of tasks whose readers have all been accepted. Should
// a reader have to run again, so must they.
func (s *scheduler) release(tasks []*taskState) {
	runs := map[int][]spill.Run{}
	for _, t := range tasks {
		if p := t.placed.Swap(nil); p != nil {
			runs[p.worker] = append(runs[p.worker], p.runs...)
		}
	}
	for w, held := range runs {
		s.releaseFrom(w, held)
	}
}
