package engine

import (
	"context"
	"slices"

	"mrx/cluster"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
	"mrx/spill"
	"mrx/split"
)

// workers runs a job through mrx's own scheduler, in this process or on peers.
type workers struct {
	cluster.Job
	engine  *Engine
	inputs  []split.List
	setup   worker.Setup
	scratch *scratch.Space
	local   *worker.Local // nil on peers
}

func (e *Engine) prepareOnWorkers(ctx context.Context, inputs []split.List) (*plan.Plan, runner, error) {
	// Whether a join's right side becomes a table, and the size of a row group, depend on the smallest process that maps.
	mapMemory := e.own.Memory
	if e.Peers.Count() > 0 && (len(inputs) > 1 || e.Job.Writing.Parquet()) {
		if err := e.connect(ctx); err != nil {
			return nil, nil, err
		}
		for _, w := range e.team.Workers() {
			mapMemory = min(mapMemory, w.Budget().Total)
		}
	}
	w, err := e.prepare(ctx, inputs, mapMemory)
	if err != nil {
		return nil, nil, err
	}
	return w.Plan, w, nil
}

// prepare looks at the head of the input and plans the job. The caller closes the result.
func (e *Engine) prepare(ctx context.Context, inputs []split.List, mapMemory memory.Size) (_ *workers, err error) {
	system := e.process.System
	if e.team != nil {
		system.Open = e.team.Open
	}
	w := &workers{engine: e, inputs: inputs, scratch: scratch.New(e.Tmp)}
	w.Source = split.NewSource(task.Sides(e.query, inputs), e.openingLogs(system.Open))
	w.Source.LowLatency = e.answersPromptly()
	w.Source.Scratch = w.scratch.Create
	if e.checkpoint != nil {
		w.Checkpoint, w.Source.Steady = e.checkpoint, e.checkpoint
	}
	for _, files := range inputs {
		for file := range files.Stored {
			if file.Remote() {
				e.reserve(memory.Reserved{Network: true})
				break
			}
		}
	}
	if w.Plan, w.Budget, err = task.Plan(ctx, e.query, w.Source, e.account, e.own.Threads, mapMemory); err != nil {
		return nil, planError(err)
	}
	w.Source.OneFilePerSplit = slices.ContainsFunc(w.Plan.Stages, func(s *plan.Stage) bool { return s.ReadsInput() && s.MapsByCommand() })
	w.SplitSize = int64(e.SplitSize)
	w.setup = worker.Setup{Job: w.Plan.Job, Inputs: w.Plan.Inputs}
	w.Store = spill.NewStore(e.Job.SpillCodec, w.Budget.Index, func() (spill.File, error) { return system.CreateRun(w.scratch) })
	return w, nil
}

func (w *workers) start(ctx context.Context) (display, error) {
	e := w.engine
	w.Room = w.Budget.Runs
	if e.Peers.Count() == 0 {
		w.local = worker.NewLocal(w.Plan, w.Budget, w.Store)
		w.local.Workspace.Scratch = e.Tmp
		w.Workers = []worker.Worker{w.local}
	} else {
		if err := e.connect(ctx); err != nil {
			return display{}, err
		}
		// No task runs here, so the output that arrives may have some of their memory.
		w.Room += w.Budget.Tasks / 2
		w.Source.Spool(w.scratch.Create)
		if err := e.team.Start(ctx, w.setup, w.Plan, w.Store, w.Room); err != nil {
			return display{}, err
		}
		w.Workers, w.Peers = e.team.Workers(), e.team.Names()
	}
	return display{memory: w.Workers[0].Budget().Total, hidden: w.Source.FromTerminal()}, nil
}

func (w *workers) run(ctx context.Context, out results, tracker *progress.Tracker) (task.Stats, split.Growth, error) {
	w.Output, w.Rejects, w.Tracker = out.output, out.rejects, tracker
	if w.local == nil && out.delegate != nil {
		w.Delegate = func(ctx context.Context) (cluster.Delegation, error) { return out.delegate(ctx, w.Source) }
	}
	stats, err := w.runTasks(ctx, out.framed)
	if err != nil {
		return stats, split.Growth{}, err
	}
	growth, err := w.Source.Growth(ctx)
	return stats, growth, err
}

func (w *workers) close() {
	if w.local != nil {
		w.local.Close()
	}
	w.Source.Close()
	w.Store.Close()
}
