package engine

import (
	"context"

	"mrx/internal/base/memory"
	"mrx/internal/hadoop"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
	"mrx/split"
)

// onHadoop runs a job's stages as Hadoop Streaming jobs.
type onHadoop struct {
	job    *hadoop.Job
	inputs []split.List
}

func (e *Engine) prepareOnHadoop(ctx context.Context, inputs []split.List) (*plan.Plan, runner, error) {
	// This process reads only the heads of files, in a buffer that doubles.
	e.account.Reserve(memory.Reserved{CopiesTwice: true})
	options := *e.Hadoop
	options.Account, options.Tmp, options.Open = e.account, e.Tmp, e.openingLogs(split.Open)
	options.Say, options.Show = e.process.Report, func(string) {}
	if e.Watch.Progress != progress.Off {
		options.Show = func(line string) { e.process.Report("hadoop: " + line) }
	}
	site, err := hadoop.Open(options)
	if err != nil {
		return nil, nil, err
	}
	e.process.atEnd(site.Close)
	j, err := site.Prepare(ctx, e.query, inputs)
	if err != nil {
		return nil, nil, planError(err)
	}
	j.SplitSize = int64(e.SplitSize)
	return j.Plan, onHadoop{j, inputs}, nil
}

// start hides mrx's display, since Hadoop tells of its own progress.
func (onHadoop) start(context.Context) (display, error) { return display{hidden: true}, nil }

func (h onHadoop) run(ctx context.Context, out results, _ *progress.Tracker) (task.Stats, split.Growth, error) {
	h.job.Output, h.job.Rejects = out.framed, out.rejects
	stats, err := h.job.Run(ctx)
	return stats, split.GrowthOf(h.inputs...), err
}

func (onHadoop) close() {}
