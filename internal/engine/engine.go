// Package engine runs a job. It lists the input, plans the job, hands its tasks to
// this process, to peers or to Hadoop, and publishes the result, all or nothing.
// It knows nothing of flags or exit statuses.
package engine

import (
	"cmp"
	"context"
	"errors"

	"mrx/cluster/checkpoint"
	"mrx/cluster/peer"
	"mrx/internal/base/memory"
	"mrx/internal/command"
	"mrx/internal/hadoop"
	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
	"mrx/split"
)

// Options are a job, and how to run it.
type Options struct {
	Job job.Job
	Resources
	SplitSize memory.Size // or 0 to suit the job
	Peers     Peers
	Hadoop    *hadoop.Options // if set, Hadoop runs the tasks
	Watch     Watch

	// Output and Rejects are paths or URLs. The output is by default standard output.
	Output, Rejects string
	Chart           bool // draw the table as bars
	// Selection chooses the lines of the indexes among the inputs.
	Selection logindex.Choice
	// Checkpoint is the directory that keeps finished work, if any.
	Checkpoint string
	// Ship is the files that the job's commands need.
	Ship []job.File
}

// A UsageError says that the job is wrong in itself, so that a second try would fail too.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// planError marks a mistake in the job's expressions as wrong usage.
func planError(err error) error {
	if _, mistake := errors.AsType[plan.Mistake](err); mistake {
		return &UsageError{err}
	}
	return err
}

// An Engine runs one job.
type Engine struct {
	Options
	process *Process
	own     Resources // with the defaults filled in
	account *memory.Account
	query   *plan.Query
	logs    []indexedLog
	team    *peer.Team // nil until peers have been connected
	running bool

	checkpoint *checkpoint.Checkpoint // nil unless Run has opened one
}

// New returns the engine for a job, and limits the Go runtime to the job's memory.
func New(process *Process, options Options) *Engine {
	e := &Engine{Options: options, process: process, own: options.withDefaults(1 + options.Peers.Local)}
	e.Job.CountsLoneRight = e.Watch.Stats != ""
	reserved := memory.Reserved{
		Held:     process.ArgumentMemory + peer.CoordinatorMemory(e.Peers.Count()),
		EachTask: task.CodecMemory(e.Job),
		Network:  e.Peers.Count() > 0 || e.Hadoop != nil || e.Watch.Status != "",
	}
	for _, path := range []string{e.Output, e.Rejects, e.Watch.Stats, e.Watch.Report} {
		reserved.Held += memory.Size(publish.Target{Path: path}.Memory())
		reserved.Network = reserved.Network || remote.IsURL(path)
	}
	if e.Rejects != "" {
		reserved.Held += encode.CodecOfName(e.Rejects).Memory()
	}
	e.account = memory.NewAccount(e.own.Memory, memory.Reserved{})
	e.reserve(reserved)
	return e
}

// Account is the memory of the engine's process.
func (e *Engine) Account() *memory.Account { return e.account }

// reserve sets memory aside, and tells the runtime if that includes the code for connections.
func (e *Engine) reserve(more memory.Reserved) {
	e.account.Reserve(more)
	memory.LimitRuntime(e.own.Memory, e.account.Reserved().Network)
}

// Run runs the job on the files that args name, one list for each input, and publishes the result.
func (e *Engine) Run(ctx context.Context, args ...[]string) error {
	inputs, err := e.list(ctx, args)
	if err != nil {
		return err
	}
	if err := e.openCheckpoint(inputs); err != nil {
		return err
	}
	if e.checkpoint != nil {
		defer e.checkpoint.Close()
	}
	prepare := e.prepareOnWorkers
	if e.Hadoop != nil {
		prepare = e.prepareOnHadoop
	}
	p, tasks, err := prepare(ctx, inputs)
	if err != nil {
		return err
	}
	defer tasks.close()
	out, err := e.createResults(p, inputs)
	if err != nil {
		return err
	}
	return e.execute(ctx, tasks, out)
}

// Plan returns the plan by which Run would run the job in this process.
func (e *Engine) Plan(ctx context.Context, args ...[]string) (*plan.Plan, error) {
	inputs, err := e.list(ctx, args)
	if err != nil {
		return nil, err
	}
	w, err := e.prepare(ctx, inputs, e.own.Memory)
	if err != nil {
		return nil, err
	}
	w.close()
	return w.Plan, nil
}

// check refuses what can be refused before any input is read: missing files of
// the commands, expressions that are wrong or too large, and a mistyped --tmp.
func (e *Engine) check(ctx context.Context) error {
	return cmp.Or(e.gatherFiles(ctx), e.parse(), e.checkScratch(), e.checkCheckpoint())
}

// gatherFiles finds the files that the job's commands need, and reads them if they have to travel.
func (e *Engine) gatherFiles(ctx context.Context) (err error) {
	if e.Job.Files, err = command.Gather(ctx, e.Ship); err != nil {
		return err
	}
	if e.Ship != nil && (e.Peers.Count() > 0 || e.Hadoop != nil) {
		err = command.Load(e.Job.Files, max(1, e.Peers.Count()), e.own.Memory)
	}
	for _, file := range e.Job.Files {
		e.account.Reserve(memory.Reserved{Held: memory.Size(len(file.Data))})
	}
	return err
}

func (e *Engine) parse() (err error) {
	// Planning thousands of columns makes garbage faster than the collector clears it,
	// so each time the plan has grown by a step, it waits for a collection if need be.
	const step = 128 * memory.KiB
	var cleared memory.Size
	e.query, err = plan.Parse(e.Job, func(once, eachTask memory.Size) error {
		if e.running {
			// An index binds --time again for each file, in memory that is reserved by now.
			return nil
		}
		if once > cleared+step {
			cleared = once
			memory.Expect(once)
		}
		return e.account.Fits(once, eachTask)
	})
	return planError(err)
}

// checkScratch shows a mistyped --tmp at once, not when the job first spills.
// With --ssh, the directories may be the hosts' only.
func (e *Engine) checkScratch() error {
	if len(e.Tmp) == 0 || len(e.Peers.SSH.Hosts) > 0 {
		return nil
	}
	return scratch.New(e.Tmp).Check()
}

// A runner runs the tasks of a planned job: see workers.go and hadoop.go.
type runner interface {
	// start readies whoever will run the tasks, and says how to show their progress.
	start(context.Context) (display, error)
	// run runs the tasks, and returns the inputs that have grown meanwhile.
	run(context.Context, results, *progress.Tracker) (task.Stats, split.Growth, error)
	close()
}

// execute is the end of every job: it runs the tasks under watch, commits the
// results if all went well, and tells the user what was passed over.
func (e *Engine) execute(ctx context.Context, tasks runner, out results) error {
	e.running = true
	shown, err := tasks.start(ctx)
	if err != nil {
		return err
	}
	watcher, err := e.startWatching(shown)
	if err != nil {
		return err
	}
	stats, growth, err := tasks.run(ctx, out, watcher.tracker)
	if err == nil {
		err = watcher.writeStats(stats)
	}
	if err == nil {
		err = out.commit()
	}
	if err == nil && e.checkpoint != nil {
		e.checkpoint.Published()
	}
	watcher.end(stats, err)
	if err == nil {
		e.reportGrowth(growth)
		e.reportCounts(stats)
	}
	return err
}
