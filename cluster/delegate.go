package cluster

import (
	"cmp"
	"context"
	"io"
	"time"

	"golang.org/x/sync/semaphore"

	"mrx/cluster/worker"
	"mrx/internal/output/parquet"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/task"
)

// Delegation says how the workers write the output themselves. Finished output then
// stays with them, and writing it is a task like any other, whose inputs those runs
// are. So what is lost is made again, and exactly one attempt counts.
type Delegation struct {
	Kind DelegationKind
	// Take accepts the parts, in order: one file, or one for each of the folders.
	Take func(worker, part int, folders []string, filled []publish.Filled) error
	// Settle comes before any part of Parquet is written.
	Settle func(parquet.Survey)
}

// DelegationKind is what the workers write.
type DelegationKind int

const (
	// Nothing leaves all to the coordinator.
	Nothing DelegationKind = iota
	// Extents of one file are written as their tasks are accepted.
	Extents
	// SharedParts are each written by one worker, when all their tasks have been accepted.
	SharedParts
	// OwnParts are too, and must be on their owners' disks.
	OwnParts
)

const (
	// homeWait lets a worker be given its own tasks before it takes another's.
	homeWait = 200 * time.Millisecond
	// longWait is as good as for ever.
	longWait = time.Hour
	// usualHeldTasks keeps the queue for slots short.
	usualHeldTasks = 4096
)

// delegating is the scheduler's state for a Delegation.
type delegating struct {
	Delegation
	// job outlasts a phase, whose last writes go on when its tasks have been stopped.
	job   context.Context
	fail  context.CancelCauseFunc // ends job
	homes []int
	parts partWriting
}

func (s *scheduler) startDelegating(ctx context.Context) (err error) {
	if s.Delegate == nil {
		return nil
	}
	d := &s.delegated
	d.homes = threadsInTurn(s.Workers)
	d.parts = partWriting{room: semaphore.NewWeighted(int64(s.mostHeldTasks())), taken: make(chan struct{})}
	close(d.parts.taken)
	if d.Delegation, err = s.Delegate(ctx); d.Kind == Extents {
		s.writes.most = max(s.writes.most, 2*s.threads)
	}
	return err
}

func (s *scheduler) delegatesParts() bool { return s.delegated.Kind >= SharedParts }

// holdOf says what becomes of a task's runs if they are finished output.
func (s *scheduler) holdOf(t *taskState) worker.Hold {
	switch {
	case t.write != nil:
		return worker.Deliver
	case s.Held != nil || s.delegatesParts() && (t.Kind != task.Reduce || !s.writesEarly()):
		return worker.HoldOnDisk
	case s.delegated.Kind != Nothing:
		return worker.HoldBriefly
	}
	return worker.Deliver
}

// homeOf is the worker that should make all of a part, so that it need fetch none to write it.
func (s *scheduler) homeOf(part int) int {
	if s.delegated.Kind == OwnParts {
		// In this order, --peer-input reads them back as they were written.
		return part * len(s.Workers) / s.Plan.Job.Writing.Parts
	}
	return s.delegated.homes[part%len(s.delegated.homes)]
}

// sendToPartsHome leaves alone a task that has a reason of its own to run somewhere.
func (s *scheduler) sendToPartsHome(t *taskState) {
	if !s.delegatesParts() || !t.WritesOutput(s.Plan) || t.pinned != anyWorker || t.home != anyWorker || t.Kind == task.MapRows {
		return
	}
	t.home, t.localityWait = s.homeOf(t.Part), homeWait
	// What another worker reduces crosses the network twice, which pays only if the parts do not go
	// round evenly. A home that turns out slow is still passed over, once it has lost to a backup.
	if parts, n := s.Plan.Job.Writing.Parts, len(s.Workers); t.Kind == task.Reduce && parts > 0 && (parts%n == 0 || parts >= 4*n) {
		t.localityWait = longWait
	}
}

// mostHeldTasks bounds the tasks of a last stage whose parts are delegated. They are all
// started at once, since each worker's come one after another, and are kept to the end.
func (s *scheduler) mostHeldTasks() int {
	return max(8*s.threads, min(usualHeldTasks, int(s.Budget.Total/memoryPerPinnedTask)))
}

// holdRanges adjusts what sizeRanges has returned.
func (s *scheduler) holdRanges(stage *plan.Stage, count, ahead int) (int, int) {
	if !stage.Last || !s.delegatesParts() {
		return count, ahead
	}
	parts, most := max(1, s.Plan.Job.Writing.Parts), s.mostHeldTasks()
	return min(count, max(parts, most/parts*parts)), most
}

// holdMaps adjusts what sizeMaps has returned.
func (s *scheduler) holdMaps(stage *plan.Stage, total int64, sizes mapSizes) mapSizes {
	if !stage.Last || stage.Shape != plan.Map || !s.delegatesParts() || s.Source.Streams() {
		return sizes
	}
	most, planned := s.mostHeldTasks(), sizes.at
	sizes.ahead = max(sizes.ahead, most)
	sizes.at = func(left int64) int64 { return max(planned(left), total/int64(most)) }
	return sizes
}

// keepFinished is deliver for output that the workers write.
func (s *scheduler) keepFinished(t *taskState) error {
	switch {
	case t.bytes == 0:
		s.release([]*taskState{t})
		return nil
	case s.delegatesParts():
		s.delegated.parts.finished = append(s.delegated.parts.finished, t)
		return nil
	}
	w, err := s.Output.(Reserver).Reserve(0, t.bytes)
	if err != nil {
		return err
	}
	extent := w.(*publish.Extent) // as in every file that is shared
	return s.writes.start(func() error { return cmp.Or(s.fillExtent(t, extent), extent.Close()) })
}

func (s *scheduler) fillExtent(finished *taskState, extent *publish.Extent) error {
	t := s.newWrite(0, []*taskState{finished})
	t.write.Slots, t.Index = []publish.Slot{extent.Slot()}, finished.Index
	t.throughput, t.quiet = new(throughput), true
	o, err := s.produce(s.delegated.job, t, s.request(t, anyWorker), false)
	if err != nil {
		return err
	}
	s.release(t.inputs)
	for _, filled := range o.Filled {
		s.outputShipped.Add(int64(len(filled.Head) + len(filled.Tail)))
		if err := extent.Complete(filled); err != nil {
			return err
		}
	}
	return s.endWrite(o, func(int64) (io.Writer, error) { return extent, nil })
}

// newWrite returns the task that writes finished runs, for the worker that has most of them.
func (s *scheduler) newWrite(part int, finished []*taskState) *taskState {
	t := newTask(task.Reduce, len(s.Plan.Stages)-1, finished)
	t.write, t.Index, t.Part, t.units = new(worker.Write), part, part, t.size
	if len(finished) > 0 {
		t.number = finished[0].number
	}
	if s.delegated.Kind == OwnParts {
		t.pinned = s.homeOf(part)
		return t
	}
	held := map[int]int64{}
	for _, in := range finished {
		if p := s.placementOf(in); p != nil && p.worker != worker.Coordinator {
			if held[p.worker] += in.bytes; held[p.worker] > held[t.home] {
				t.home, t.localityWait = p.worker, longWait
			}
		}
	}
	return t
}

// endWrite writes the runs of a worker that could not.
func (s *scheduler) endWrite(o *outcome, next func(size int64) (io.Writer, error)) error {
	if o.Failure != nil {
		return o.Failure.Err(0, 0)
	}
	s.fetchedToWrite.Add(o.Fetched)
	for _, run := range o.Runs {
		s.outputShipped.Add(run.Bytes)
		w, err := next(run.Bytes)
		if err == nil {
			err = s.writeRun(w, run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
