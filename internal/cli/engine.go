package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"mrx/cluster"
	"mrx/cluster/peer"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output"
	"mrx/internal/plan"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

// zstdSpillMemory is a task's encoder and decoder of spilled blocks.
const zstdSpillMemory = 1 * memory.MiB

// engine is a job and the flags that say how to run it. A command declares the
// groups of flags that it has, fills in the job, and calls execute.
type engine struct {
	job job.Job
	resources
	splitSize memory.Size
	peers     peerFlags
	hadoop    hadoopFlags
	watching  watchFlags

	output, rejects string
	totalRow        string
	explain, chart  bool

	joinFiles int // the inputs that --join has named, which follow the job's own
	query     *plan.Query
	held      memory.Size // what the command itself keeps while the job runs
	team      *peer.Team  // nil for a job in this process
}

// resourceFlags declares what a job may use, where it runs, and how it is watched.
func (e *engine) resourceFlags(f *flagSet) {
	f.group("resources", func(f *flagSet) {
		e.define(f)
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
	if err := errors.Join(e.settleFlags(), e.checkEngine(), e.peers.check(args[:len(args)-e.joinFiles])); err != nil {
		return asUsage(err)
	}
	e.confine(c)
	if err := e.checkExpressions(); err != nil {
		return err
	}
	if err := e.checkScratch(); err != nil {
		return err
	}
	inputs, err := e.list(ctx, c, args)
	if err != nil {
		return err
	}
	if e.hadoop.wanted() && !e.explain {
		return e.executeOnHadoop(ctx, c, inputs)
	}
	r, err := e.prepare(ctx, c, inputs...)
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

func (e *engine) settleFlags() error { return cmp.Or(e.settleInputFlags(), e.settleOutputFlags()) }

// confine returns the process's limit, and keeps the listing of files within it.
func (e *engine) confine(c *console) memory.Size {
	memory.Account(e.others(c))
	return e.settle(1 + e.peers.local).memory
}

// checkExpressions refuses, before any input is read, those that are wrong or too long for the limit.
func (e *engine) checkExpressions() (err error) {
	e.job.CountsLoneRight = e.watching.stats != ""
	e.query, err = plan.Parse(e.job, func(once, eachTask memory.Size) error { return memory.Admit(once, eachTask, 0) })
	return planError(err)
}

// planError gives a mistake in the job the exit status of wrong usage.
func planError(err error) error {
	if _, mistake := errors.AsType[plan.Mistake](err); mistake {
		return asUsage(err)
	}
	return err
}

// mapMemory is the least memory of the processes that will map the job.
func (e *engine) mapMemory(ctx context.Context, c *console, own memory.Size) (memory.Size, error) {
	if !e.peers.wanted() || e.explain || len(e.query.Inputs()) == 1 {
		return own, nil
	}
	if err := e.connect(ctx, c); err != nil {
		return 0, err
	}
	for _, w := range e.team.Workers() {
		own = min(own, w.Budget().Total)
	}
	return own, nil
}

// checkScratch shows a mistyped --tmp at once, not when the job first spills.
// With --ssh, the directories may be the hosts' only.
func (e *engine) checkScratch() error {
	if len(e.tmp) == 0 || len(e.peers.ssh.Hosts) > 0 {
		return nil
	}
	return scratch.New(e.tmp).Check()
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
func (e *engine) prepare(ctx context.Context, c *console, inputs ...split.List) (*running, error) {
	if e.query == nil {
		if err := e.checkExpressions(); err != nil {
			return nil, err
		}
	}
	open, own := c.system.open, e.settle(1+e.peers.local)
	if e.team != nil {
		open = e.team.Open
	}
	r := &running{engine: e, console: c, scratch: scratch.New(e.tmp)}
	r.Source = split.NewSource(ctx, task.Sides(e.query, inputs), open, own.memory, e.others(c), own.threads)
	r.Source.Prompt = e.answersPromptly()
	memory.Account(r.Source.Budget().Others)
	limit, err := e.mapMemory(ctx, c, own.memory)
	if err != nil {
		return nil, err
	}
	if r.Plan, err = task.Plan(ctx, e.query, r.Source, limit); err != nil {
		return nil, planError(err)
	}
	r.Source.Apart = slices.ContainsFunc(r.Plan.Stages, func(s *plan.Stage) bool { return s.ReadsInput() && s.MapsByCommand() })
	once, eachTask := r.Plan.Memory()
	if err := r.Source.Reserve(once, eachTask, r.Plan.Doubles()); err != nil {
		return nil, err
	}
	r.setup, r.SplitSize = worker.Setup{Job: r.Plan.Job, Inputs: r.Plan.Inputs}, int64(e.splitSize)
	r.Store = spill.NewStore(e.job.SpillCodec, r.Source.Budget().Index, func() (spill.File, error) { return c.system.createRun(r.scratch) })
	return r, nil
}

// others is what the coordinator needs memory for beside the job's tasks and its files.
func (e *engine) others(c *console) memory.Others {
	others := memory.Others{Held: e.held + c.argumentMemory, Network: e.peers.wanted() || e.watching.status != ""}
	others.Held += peer.CoordinatorMemory(e.peers.count())
	for _, path := range []string{e.output, e.rejects, e.watching.stats, e.watching.report} {
		others.Held += memory.Size(output.Target{Path: path}.Memory())
		others.Network = others.Network || remote.IsURL(path)
	}
	if e.rejects != "" {
		others.Held += output.CodecOfName(e.rejects).Memory()
	}
	others.EachTask = output.Codec(e.job.Writing.Compress).Memory()
	if e.job.SpillCodec == job.SpillZstd {
		others.EachTask += zstdSpillMemory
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
		local.Workspace.Scratch = e.tmp
		r.Workers = []worker.Worker{local}
	}
	watch, err := e.watching.start(r.console, e.team, r.Workers[0].Budget().Total, r.Source.Typed())
	if err != nil {
		return cluster.Stats{}, err
	}
	r.Tracker = watch.tracker
	stats, err := cluster.Run(ctx, r.Job)
	var growth split.Growth
	if err == nil {
		growth, err = r.Source.Growth(ctx)
	}
	if err == nil {
		if err = watch.writeStats(stats); err == nil {
			err = commit()
		}
	}
	err = watch.end(stats, err)
	if err == nil {
		tellGrowth(r.console, growth)
	}
	return stats, err
}
