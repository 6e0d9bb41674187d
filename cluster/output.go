package cluster

import (
	"cmp"
	"io"

	"mrx/internal/output/publish"
	"mrx/spill"
)

// Output takes a job's result, one task's run after another.
type Output interface {
	// Part returns the writer for the next run of a part. Parts are asked for in
	// order, each any number of times.
	Part(i int) (io.Writer, error)
}

// Reserver is an Output that can set a run's place aside, so that the scheduler
// need not wait while the run is written.
type Reserver interface {
	// Reserve is Part for a run of the given size, and may return a *publish.Extent.
	Reserve(part int, size int64) (io.Writer, error)
}

// deliver passes on what an accepted attempt has brought to the coordinator.
// Only what must be written in order is written here.
func (s *scheduler) deliver(t *taskState, o *outcome) error {
	for _, run := range o.Rejects {
		if err := s.writeRun(s.Rejects, run); err != nil {
			return err
		}
	}
	if !t.WritesOutput(s.Plan) {
		return nil
	}
	if s.delegated.Kind != Nothing {
		return s.keepFinished(t)
	}
	for _, run := range o.Runs {
		if s.Held != nil {
			s.Held(o.worker, run)
			continue
		}
		if !s.local() {
			s.outputShipped.Add(run.Bytes)
		}
		if err := s.deliverRun(t.Part, run); err != nil {
			return err
		}
	}
	return nil
}

func (s *scheduler) deliverRun(part int, run spill.Run) (err error) {
	var w io.Writer
	if output, ok := s.Output.(Reserver); ok {
		w, err = output.Reserve(part, run.Bytes)
	} else {
		w, err = s.Output.Part(part)
	}
	if err != nil {
		return err
	}
	if extent, ok := w.(*publish.Extent); ok {
		return s.writes.start(func() error { return cmp.Or(s.writeRun(extent, run), extent.Close()) })
	}
	return s.writeRun(w, run)
}

func (s *scheduler) writeRun(w io.Writer, run spill.Run) error {
	defer s.Store.Release(run.ID)
	return s.Store.Copy(w, run)
}

// writes are the runs that have their places and are being written. Only the
// scheduler's own goroutine uses it.
type writes struct {
	running, most int
	ended         chan error
}

// start runs write on a goroutine, and then waits for one to end if too many are running.
func (w *writes) start(write func() error) error {
	w.running++
	go func() { w.ended <- write() }()
	return w.waitUntil(w.most)
}

// waitUntil returns when at most n are running, with the first error of those that have ended.
func (w *writes) waitUntil(n int) (err error) {
	for ; w.running > n; w.running-- {
		err = cmp.Or(err, <-w.ended)
	}
	return err
}
