package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrx/cluster"
	"mrx/cluster/checkpoint"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
	"mrx/internal/task"
	"mrx/split"
)

// ErrCheckpointOfCommand refuses a checkpoint for a job that runs a user's command.
var ErrCheckpointOfCommand = errors.New("--checkpoint cannot know that a command would give the same lines again; leave it out, or run the command first")

// checkCheckpoint refuses a job whose work cannot be kept, or not in that directory.
func (e *Engine) checkCheckpoint() error {
	switch {
	case e.Checkpoint == "":
		return nil
	case slices.ContainsFunc(e.Job.Steps, job.Step.RunsCommands):
		return &UsageError{ErrCheckpointOfCommand}
	case e.Hadoop != nil:
		return &UsageError{errors.New("--checkpoint does not go with --engine hadoop; use --ssh or --peers")}
	case remote.IsURL(e.Checkpoint):
		return &UsageError{errors.New("--checkpoint needs a directory on this machine")}
	}
	dir := storage.Resolve(e.Checkpoint) + "/"
	for _, w := range e.writes() {
		if w.name == "" || w.name == "-" || remote.IsURL(w.name) {
			continue
		}
		if place := storage.Resolve(w.name) + "/"; strings.HasPrefix(place, dir) || strings.HasPrefix(dir, place) {
			return &UsageError{fmt.Errorf("--checkpoint %s needs a directory of its own, apart from %s %s", e.Checkpoint, w.flag, w.name)}
		}
	}
	return nil
}

// openCheckpoint takes the job's directory, if it has one. The caller closes it.
func (e *Engine) openCheckpoint(inputs []split.List) (err error) {
	if e.Checkpoint == "" {
		return nil
	}
	for _, files := range inputs {
		for file := range files.Stored {
			if name := file.Name; file.Stream || name == storage.Stdin {
				if name == storage.Stdin {
					name = "standard input"
				}
				return &UsageError{fmt.Errorf("--checkpoint needs files that it can know again, and %s is read as a pipe; name the files", name)}
			}
		}
	}
	e.reserve(memory.Reserved{Held: checkpoint.Memory})
	e.checkpoint, err = checkpoint.Open(e.Checkpoint, e.process.System.Disk, e.process.System.Now)
	return err
}

// runTasks runs the job, with its checkpoint if it has one.
func (w *workers) runTasks(ctx context.Context, output *publish.Framed) (task.Stats, error) {
	if w.Checkpoint == nil {
		return cluster.Run(ctx, w.Job)
	}
	j := checkpoint.Job{Plan: w.Plan, Inputs: w.inputs, Source: w.Source, Budget: w.Budget, Store: w.Store, Output: output, SplitSize: w.SplitSize, Peers: w.Peers}
	if err := w.Checkpoint.Begin(j); err != nil {
		return task.Stats{}, err
	}
	stats, err := cluster.Run(ctx, w.Job)
	if err != nil {
		return stats, err
	}
	return stats, w.Checkpoint.Finish()
}
