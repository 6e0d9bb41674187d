package cli

import (
	"context"
	"errors"
	"unsafe"

	"mrx/cluster"
	"mrx/cluster/peer"
	"mrx/cluster/worker"
	"mrx/internal/job"
	"mrx/internal/memory"
	"mrx/internal/plan"
	"mrx/internal/scratch"
	"mrx/internal/storage"
	"mrx/spill"
	"mrx/split"
)

// engine is a job and the flags that say how to run it. A command declares the
// groups of flags that it has, fills in the job, and calls execute.
type engine struct {
	job job.Job
	resources
	splitSize memory.Size
	peers     peerFlags
	watching  watchFlags

	output, rejects string
	totalRow        string
	explain, chart  bool

	held memory.Size // what the command itself keeps while the job runs
	team *peer.Team  // nil for a job in this process
}

// resourceFlags declares what a job may use, where it runs, and how it is watched.
func (e *engine) resourceFlags(f *flagSet) {
	f.group("resources", func(f *flagSet) {
		e.resources.define(f)
		f.Var(&e.splitSize, "split-size", "the input of one map task; by default it suits the job")
		e.job.SpillCodec = job.SpillS2
		choiceFlag(f, &e.job.SpillCodec, "spill-codec", "the compression of scratch files; by default s2", job.SpillS2, job.SpillZstd, job.SpillNone)
	})
	f.group("progress", e.watching.define)
	f.group("cluster", e.peers.define)
}

// execute runs the job on the inputs that args name, one list for each side,
// and publishes the result.
func (e *engine) execute(ctx context.Context, c *console, args ...[]string) error {
	if err := errors.Join(e.settleFlags(), e.peers.check(args)); err != nil {
		return asUsage(err)
	}
	if _, err := plan.Needs(e.job); err != nil {
		return asUsage(err)
	}
	inputs, err := e.list(ctx, c, args)
	if err != nil {
		return err
	}
	r, err := e.prepare(ctx, c, inputs)
	if err != nil {
		return err
	}
	defer r.close()
	if e.explain {
		return c.print(escapeControls(r.Plan.Explain()))
	}
	results, err := e.createResults(c, r.Plan, inputs)
	if err != nil {
		return err
	}
	r.Output, r.Rejects = results.output, results.rejects
	stats, err := r.run(ctx, results.commit)
	if err == nil {
		reportCounts(c, e.job, stats)
	}
	return err
}

// list finds the files of each side.
func (e *engine) list(ctx context.Context, c *console, args [][]string) ([][]split.File, error) {
	if e.peers.inputs != nil {
		if err := e.connect(ctx, c); err != nil {
			return nil, err
		}
		files, err := e.team.List(ctx, e.peers.inputs, c.report)
		return [][]split.File{files}, err
	}
	inputs := make([][]split.File, len(args))
	for side, names := range args {
		files, err := storage.List(names, e.output, c.report)
		if err != nil {
			return nil, err
		}
		inputs[side] = localFiles(files)
	}
	return inputs, nil
}

func localFiles(files []storage.File) []split.File {
	local := make([]split.File, len(files))
	for i, file := range files {
		local[i].File = file
	}
	return local
}

// running is a planned job. Its caller gives it an Output, runs it and closes it.
type running struct {
	cluster.Job
	engine  *engine
	console *console
	setup   worker.Setup
	scratch *scratch.Space
}

// prepare looks at the head of the input and plans the job.
func (e *engine) prepare(ctx context.Context, c *console, inputs [][]split.File) (*running, error) {
	needs, err := plan.Needs(e.job)
	if err != nil {
		return nil, asUsage(err)
	}
	sides := make([]split.Side, len(inputs))
	for i, files := range inputs {
		sides[i] = split.Side{Rules: split.Rules{Reading: e.job.Reading, Needs: needs[i]}, Files: files}
	}
	open, own := split.Opener(split.Open), e.settle(1+e.peers.local)
	if e.team != nil {
		open = e.team.Open
	}
	r := &running{engine: e, console: c, scratch: scratch.New(e.tmp)}
	r.Source = split.NewSource(ctx, sides, open, own.memory, e.others(inputs), own.threads)
	budget := r.Source.Budget()
	firsts, err := r.Source.Firsts(ctx)
	if err != nil {
		return nil, worker.NewFailure(err, budget).Err(0, 0)
	}
	if r.Plan, err = plan.New(e.job, firsts); err != nil {
		return nil, err
	}
	r.setup, r.SplitSize = worker.Setup{Job: e.job, Firsts: firsts, Needs: needs}, int64(e.splitSize)
	r.Store = spill.NewStore(e.job.SpillCodec, budget.Index, func() (spill.File, error) { return r.scratch.Create() })
	return r, nil
}

// others is what the coordinator needs memory for beside the job's tasks.
func (e *engine) others(inputs [][]split.File) memory.Others {
	others := memory.Others{Held: e.held, Network: e.peers.wanted() || e.watching.status != ""}
	for _, files := range inputs {
		for _, file := range files {
			others.Held += memory.Size(unsafe.Sizeof(file)) + memory.Size(len(file.Name))
			others.Network = others.Network || file.Remote()
		}
	}
	return others
}

func (r *running) close() {
	r.Source.Close()
	r.Store.Close()
}

// run runs the job, and calls commit if it succeeds.
func (r *running) run(ctx context.Context, commit func() error) (cluster.Stats, error) {
	e, budget := r.engine, r.Source.Budget()
	if r.Room = budget.Runs; e.peers.wanted() {
		if err := e.connect(ctx, r.console); err != nil {
			return cluster.Stats{}, err
		}
		r.Room += budget.Tasks / 2
		r.Source.Spool(r.scratch.Create)
		if err := e.team.Start(ctx, r.setup, r.Plan, r.Store, r.Room); err != nil {
			return cluster.Stats{}, err
		}
		r.Workers, r.Peers = e.team.Workers(), e.team.Names()
	} else {
		local := worker.NewLocal(r.setup, r.Plan, budget, r.Store)
		defer local.Close()
		r.Workers = []worker.Worker{local}
	}
	watch, err := e.watching.start(r.console, e.team, r.Workers[0].Budget().Total, r.Source.Typed())
	if err != nil {
		return cluster.Stats{}, err
	}
	r.Tracker = watch.tracker
	stats, err := cluster.Run(ctx, r.Job)
	if err == nil {
		if err = watch.writeStats(stats); err == nil {
			err = commit()
		}
	}
	return stats, watch.end(stats, err)
}
