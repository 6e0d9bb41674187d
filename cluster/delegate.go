package cluster

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/task"
)

// Delegation says how the workers write the output themselves. Finished output then
// stays with them, and writing it is a task like any other, whose inputs those runs
// are. So what is lost is made again, and exactly one attempt counts.
type Delegation struct {
	Kind DelegationKind
	// Take accepts the parts, in order.
	Take func(worker, part int, filled publish.Filled) error
}

// DelegationKind is what the workers write.
type DelegationKind int

const (
	// Nothing leaves all to the coordinator.
	Nothing DelegationKind = iota
	// Extents of one file are written as their tasks are accepted.
	Extents
	// SharedParts are each written by one worker, when the last stage has ended.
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
	job      context.Context
	homes    []int
	finished []*taskState // accepted, in order, and waiting for their parts to be written
}

func (s *scheduler) startDelegating(ctx context.Context) (err error) {
	if s.Delegate == nil {
		return nil
	}
	d := &s.delegated
	d.job, d.homes = ctx, threadsInTurn(s.Workers)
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
	case s.Held != nil || s.delegatesParts():
		return worker.HoldOnDisk
	case s.delegated.Kind == Extents:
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
	if parts, n := s.Plan.Job.Writing.Parts, len(s.Workers); t.Kind == task.Reduce && (parts%n == 0 || parts >= 4*n) {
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
	parts, most := s.Plan.Job.Writing.Parts, s.mostHeldTasks()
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
		s.delegated.finished = append(s.delegated.finished, t)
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
	t.write.Slot, t.Index = extent.Slot(), finished.Index
	t.number, t.throughput, t.quiet = finished.number, new(throughput), true
	o, err := s.produce(s.delegated.job, t, s.request(t, anyWorker), false)
	if err != nil {
		return err
	}
	if len(o.Runs) == 0 {
		extent.Filled(o.Filled.Size)
	}
	return s.endWrite(t, o, func(int64) (io.Writer, error) { return extent, nil })
}

// newWrite returns the task that writes finished runs, for the worker that has most of them.
func (s *scheduler) newWrite(part int, finished []*taskState) *taskState {
	t := newTask(task.Reduce, len(s.Plan.Stages)-1, finished)
	t.write, t.Index, t.Part, t.units = new(worker.Write), part, part, t.size
	if s.delegated.Kind == OwnParts {
		t.pinned = s.homeOf(part)
		return t
	}
	held := map[int]int64{}
	for _, in := range finished {
		if p := s.placementOf(in); p != nil {
			if held[p.worker] += in.bytes; held[p.worker] > held[t.home] {
				t.home, t.localityWait = p.worker, longWait
			}
		}
	}
	return t
}

// endWrite frees a write's inputs, and writes the runs of a worker that could not.
func (s *scheduler) endWrite(t *taskState, o *outcome, next func(size int64) (io.Writer, error)) error {
	if o.Failure != nil {
		return o.Failure.Err(0, 0)
	}
	s.release(t.inputs)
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

// writeParts is the last phase of a job whose parts are delegated.
func (s *scheduler) writeParts(ctx context.Context) error {
	if !s.delegatesParts() {
		return nil
	}
	s.Tracker.Phase("write", newTask(task.Reduce, 0, s.delegated.finished).size)
	accept := func(_ context.Context, t *taskState, o *outcome) error {
		err := s.endWrite(t, o, func(size int64) (io.Writer, error) {
			if size == 0 {
				return io.Discard, nil
			}
			return s.Output.Part(t.Part)
		})
		if err != nil || len(o.Runs) > 0 || o.Filled.Slot == (publish.Slot{}) {
			return err
		}
		return s.delegated.Take(o.worker, t.Part, o.Filled)
	}
	return s.runPhase(ctx, phase{tasks: s.partWrites(), ahead: s.mostHeldTasks(), accept: accept})
}

// partWrites leaves empty parts to the coordinator, if they are within its reach.
func (s *scheduler) partWrites() iter.Seq2[*taskState, error] {
	return func(yield func(*taskState, error) bool) {
		rest := s.delegated.finished
		for part := range s.Plan.Job.Writing.Parts {
			n := slices.IndexFunc(rest, func(t *taskState) bool { return t.Part > part })
			if n < 0 {
				n = len(rest)
			}
			if (n > 0 || s.delegated.Kind == OwnParts) && !yield(s.newWrite(part, rest[:n]), nil) {
				return
			}
			rest = rest[n:]
		}
	}
}
