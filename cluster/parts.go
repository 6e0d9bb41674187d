package cluster

import (
	"context"
	"io"
	"iter"
	"slices"

	"golang.org/x/sync/semaphore"

	"mrx/cluster/checkpoint"
	"mrx/internal/output/parquet"
	"mrx/internal/output/publish"
	"mrx/internal/task"
)

// partWriting is the state of a job whose parts are delegated. With folders, a
// part is a stretch of whole folders, which one worker writes.
//
// A part is written while later ones are made, and is given to the output in its turn.
type partWriting struct {
	finished []*taskState // accepted, in order, and waiting for their parts to be written
	next     int          // the first part that is not yet started
	room     *semaphore.Weighted
	// taken is closed when the latest part that was started has had its turn.
	taken chan struct{}
}

// foldersIntoParts starts a part wherever a range starts a folder.
func foldersIntoParts(ranges iter.Seq[task.Range]) iter.Seq[task.Range] {
	return func(yield func(task.Range) bool) {
		part := 0
		for keys := range ranges {
			if startsKey(keys.From) {
				part++
			}
			if keys.Part = part; !yield(keys) {
				return
			}
		}
	}
}

// writesEarly reports whether a part can be written without knowing the whole result.
func (s *scheduler) writesEarly() bool {
	return s.Plan.Parquet == nil && !s.Plan.Job.Writing.Folders()
}

// mostWriters is how many parts a worker writes beside its tasks.
const mostWriters = 4

// slotsFor spares a worker's threads the writes of parts, which mostly wait for a disk or a store.
func (s *scheduler) slotsFor(t *taskState) *slots {
	if t.write != nil && s.delegatesParts() && s.writesEarly() {
		return s.writers
	}
	return s.slots
}

// partsBefore returns the writes of the parts before the given one, all of whose tasks have been accepted.
// It leaves empty parts to the coordinator, if they are within its reach.
func (s *scheduler) partsBefore(end int) (writes []*taskState) {
	p := &s.delegated.parts
	for ; p.next < end; p.next++ {
		n := slices.IndexFunc(p.finished, func(t *taskState) bool { return t.Part > p.next })
		if n < 0 {
			n = len(p.finished)
		}
		if n > 0 || s.delegated.Kind == OwnParts {
			writes = append(writes, s.newWrite(p.next, p.finished[:n:n]))
		}
		p.finished = p.finished[n:]
	}
	return writes
}

// writeBefore starts to write the parts before the given one, and then has mark kept, if it is set.
func (s *scheduler) writeBefore(part int, mark *checkpoint.Progress) error {
	if !s.writesEarly() {
		return nil
	}
	for _, t := range s.partsBefore(part) {
		if err := s.startPart(t, true); err != nil {
			return err
		}
	}
	if mark == nil {
		return nil
	}
	return s.inTurn(func() func() error { return func() error { return s.Checkpoint.KeepOutput(*mark) } })
}

// inTurn runs work on a goroutine, and then the step that it returns, after those of earlier calls.
// A step that fails ends the job.
func (s *scheduler) inTurn(work func() (step func() error)) error {
	d := &s.delegated
	if err := d.parts.room.Acquire(d.job, 1); err != nil {
		return context.Cause(d.job)
	}
	earlier, taken := d.parts.taken, make(chan struct{})
	d.parts.taken = taken
	s.running.Go(func() {
		defer d.parts.room.Release(1)
		defer close(taken)
		step := work()
		if <-earlier; d.job.Err() != nil {
			return
		}
		if err := step(); err != nil {
			d.fail(err)
		}
	})
	return nil
}

func (s *scheduler) startPart(t *taskState, quiet bool) error {
	t.throughput, t.quiet = new(throughput), quiet
	return s.inTurn(func() func() error {
		o, err := s.produce(s.delegated.job, t, s.request(t, anyWorker), false)
		if err != nil {
			return func() error { return err }
		}
		s.release(t.inputs)
		return func() error { return s.takePart(t, o) }
	})
}

func (s *scheduler) takePart(t *taskState, o *outcome) error {
	err := s.endWrite(o, func(size int64) (io.Writer, error) {
		if size == 0 {
			return io.Discard, nil
		}
		return s.Output.Part(t.Part)
	})
	if err != nil || len(o.Filled) == 0 {
		return err
	}
	return s.delegated.Take(o.worker, t.Part, t.write.Folders, o.Filled)
}

// writeParts is the last phase of a job whose parts are delegated.
func (s *scheduler) writeParts(ctx context.Context) error {
	if !s.delegatesParts() {
		return nil
	}
	d, end := &s.delegated, s.Plan.Job.Writing.Parts
	if n := len(d.parts.finished); n > 0 {
		end = max(end, d.parts.finished[n-1].Part+1)
	}
	s.Tracker.Phase("write", newTask(task.Reduce, 0, d.parts.finished).size)
	writes := s.partsBefore(end)
	if !s.writesEarly() {
		if err := s.survey(ctx, writes); err != nil {
			return err
		}
	}
	for _, t := range writes {
		if err := s.startPart(t, false); err != nil {
			return err
		}
	}
	<-d.parts.taken
	return context.Cause(d.job)
}

// survey tells each write its folders, and the output the types of its columns.
func (s *scheduler) survey(ctx context.Context, writes []*taskState) error {
	surveys := make([]*taskState, len(writes))
	for i, t := range writes {
		surveys[i] = s.newWrite(t.Part, t.inputs)
		surveys[i].write.Survey = true
	}
	var columns parquet.Survey
	var folders, accepted int
	accept := func(_ context.Context, _ *taskState, o *outcome) error {
		if o.Failure != nil {
			return o.Failure.Err(0, 0)
		}
		s.fetchedToWrite.Add(o.Fetched)
		writes[accepted].write.Folders = o.Contents.Folders
		accepted, folders, columns = accepted+1, folders+len(o.Contents.Folders), columns.Add(o.Contents.Columns)
		return publish.CheckFolders(folders)
	}
	if err := s.runPhase(ctx, phase{tasks: each(slices.Values(surveys)), ahead: s.mostHeldTasks(), accept: accept, quiet: true}); err != nil {
		return err
	}
	s.delegated.Settle(columns)
	return nil
}
