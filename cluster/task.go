package cluster

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mrx/cluster/worker"
	"mrx/internal/job"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

const (
	anyWorker = -1
	// redoneAtOnce bounds the goroutines with which one task recovers its inputs.
	redoneAtOnce = 64
)

// taskState is a piece of work, and all that it takes to do it again.
type taskState struct {
	recipe
	// prefetched says that other workers copy its runs as they are, so they are not merged.
	prefetched bool

	// Once it has been accepted:
	placed  atomic.Pointer[placement]
	redoing chan struct{} // a lock
	samples []spill.Sample
	resumed bool
	runs    int
	bytes   int64
	records int64
}

// recipe is what a task's attempts are made from.
type recipe struct {
	task.Spec
	// moreFiles is the rest of its Split, packed: with peers, every task is kept to the end.
	moreFiles split.List
	number    int // among the job's tasks: the lower, the sooner it is needed
	pinned    int // the only worker that has its input, or anyWorker
	// home, unless it is anyWorker, has much of its input and is worth waiting for, up to localityWait.
	home         int
	localityWait time.Duration
	holders      []int // the workers whose machines have its blocks
	inputs       []*taskState
	write        *worker.Write // if set, it only writes its inputs
	// from and to bound the keys that a reduce takes from its inputs.
	from, to task.Cut
	nextPart int        // of the range that follows
	ahead    *lookahead // nil unless its worker is known before it starts
	// size is its bytes of input, and units what its attempts count up to, if known.
	size, units int64
	throughput  *throughput
	quiet       bool // see phase
}

// placement is where a task's runs lie.
type placement struct {
	worker int
	runs   []spill.Run
}

// outcome is an attempt that came to its end.
type outcome struct {
	worker.Result
	worker int
}

// holder is the worker that has the attempt's runs, or worker.Coordinator.
func (o *outcome) holder() int {
	if o.Resumed {
		return worker.Coordinator
	}
	return o.worker
}

func newTask(kind task.Kind, stage int, inputs []*taskState) *taskState {
	t := &taskState{redoing: make(chan struct{}, 1)}
	t.recipe = recipe{Spec: task.Spec{Kind: kind, Stage: stage, Limit: job.NoLimit}, pinned: anyWorker, home: anyWorker, inputs: inputs}
	for _, in := range inputs {
		t.size += in.bytes
		t.units += in.records
	}
	return t
}

// accept makes an attempt's runs the task's.
func (t *taskState) accept(o *outcome) {
	t.runs, t.resumed = len(o.Runs), o.Resumed
	for _, run := range o.Runs {
		t.samples = append(t.samples, run.Samples...)
		t.bytes += run.Bytes
		t.records += run.Records
	}
	t.place(o)
}

func (t *taskState) place(o *outcome) {
	for i := range o.Runs {
		o.Runs[i].Samples = nil
	}
	t.placed.Store(&placement{o.holder(), o.Runs})
}

// placementOf returns nil if the task's runs are lost or released.
func (s *scheduler) placementOf(t *taskState) *placement {
	if p := t.placed.Load(); p != nil && s.lossOf(p.worker) == nil {
		return p
	}
	return nil
}

// locate returns where each of a task's inputs lies, or false if one is gone.
func (s *scheduler) locate(t *taskState) ([]*placement, bool) {
	places := make([]*placement, len(t.inputs))
	for i, in := range t.inputs {
		if places[i] = s.placementOf(in); places[i] == nil {
			return nil, false
		}
	}
	return places, true
}

// spec returns the task as a worker takes it.
func (t *taskState) spec(places []*placement) worker.Task {
	spec := worker.Task{Spec: t.Spec, Inputs: t.runsAt(places), Write: t.write}
	spec.Split = t.Split.Unpack(t.moreFiles)
	return spec
}

// runsAt returns what a task reads, given where its inputs lie.
func (t *taskState) runsAt(places []*placement) []worker.Input {
	runs := make([]worker.Input, 0, len(places))
	for i, p := range places {
		keys := t.keysIn(i)
		for _, run := range p.runs {
			runs = append(runs, worker.Input{Worker: p.worker, Stage: t.inputs[i].Stage, Run: run, Range: keys})
		}
	}
	return runs
}

// keysIn is what a task reads of one of its inputs.
func (t *taskState) keysIn(input int) spill.Range {
	return spill.Range{From: t.from.KeyIn(input), To: t.to.KeyIn(input)}
}

// runsOf returns what a task would read now, or nothing if some of that is gone.
func (s *scheduler) runsOf(t *taskState) []worker.Input {
	places, _ := s.locate(t)
	return t.runsAt(places)
}

// recoverInputs makes again those of a task's inputs that are gone.
func (s *scheduler) recoverInputs(ctx context.Context, t *taskState) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(redoneAtOnce)
	for _, in := range t.inputs {
		if s.placementOf(in) == nil {
			group.Go(func() error { return s.recover(ctx, in) })
		}
	}
	return group.Wait()
}

func (s *scheduler) recover(ctx context.Context, t *taskState) error {
	select {
	case t.redoing <- struct{}{}:
		defer func() { <-t.redoing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.placementOf(t) != nil {
		return nil
	}
	s.redone.Store(true)
	s.retried.Add(1)
	o, err := s.produce(ctx, t, s.request(t, anyWorker), true)
	switch {
	case err != nil:
		return err
	case o.Failure != nil:
		// Its line is not known any more, and it is not the data's fault: that passed once.
		o.Failure.Line = 0
		return o.Failure.Err(0, s.Plan.Job.SkipBad)
	}
	s.releaseFrom(worker.Coordinator, o.Rejects)
	if t.resumed {
		s.reread.Add(o.Extent.Fetched)
	}
	t.place(o)
	return nil
}

// blame forgets the inputs that a worker could not give.
func blame(t *taskState, places []*placement, holder int) {
	for i, p := range places {
		if p.worker == holder {
			t.inputs[i].placed.CompareAndSwap(p, nil)
		}
	}
}
