package cli

import (
	"cmp"
	"context"
	"os"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output"
	"mrx/internal/storage"
	"mrx/split"
)

// list finds the files of each side.
func (e *engine) list(ctx context.Context, c *console, args [][]string) ([]split.List, error) {
	inputs := make([]split.List, len(args))
	return inputs, memory.Listing(func() (err error) {
		for side, names := range args {
			if side == 0 && e.peers.inputs != nil {
				if inputs[0], err = e.listOnPeers(ctx, c); err != nil {
					return err
				}
				continue
			}
			add := func(file storage.File) { inputs[side].Add(split.File{File: file.Redirected()}) }
			if err := e.eachInput(c, names, e.output, add); err != nil {
				return err
			}
		}
		return nil
	})
}

// readsAsIs reports whether a zip archive is one file to the job.
func (e *engine) readsAsIs() bool { return split.AsIs(e.job.Reading) || e.job.Streaming != nil }

// eachInput is storage.Each, with the members of a zip archive in its place.
func (e *engine) eachInput(c *console, args []string, output string, visit func(storage.File)) error {
	if e.readsAsIs() {
		return storage.Each(args, output, c.report, visit)
	}
	var unzipper storage.Unzipper
	var failure error
	err := storage.Each(args, output, c.report, func(file storage.File) {
		if failure == nil {
			failure = unzipper.Expand(file, visit)
		}
	})
	unzipper.Report(c.report)
	return cmp.Or(failure, err)
}

// listLocal finds the files of a job that does not run them through the engine.
func (e *engine) listLocal(c *console, args []string, output string) (files split.List, err error) {
	err = memory.Listing(func() error {
		return e.eachInput(c, args, output, func(file storage.File) { files.Add(split.File{File: file}) })
	})
	return files, err
}

// reportGrowth tells of the local files that have grown under the job.
func reportGrowth(c *console, inputs ...split.List) { tellGrowth(c, split.GrowthOf(inputs...)) }

func tellGrowth(c *console, g split.Growth) {
	const outcome = "read to the last record that was whole at the start"
	if g.First == storage.Stdin {
		g.First = "standard input"
	}
	switch {
	case g.Count == 1:
		c.reportf("%s grew while the job ran; it was %s", g.First, outcome)
	case g.Count > 1:
		c.reportf("%s and %d more grew while the job ran; each was %s", g.First, g.Count-1, outcome)
	}
}

// answersPromptly reports whether the job's first stage only maps, and either
// has a limit to reach or writes rows that someone may be waiting for.
func (e *engine) answersPromptly() bool {
	if len(e.job.Steps) == 0 {
		return false
	}
	first := e.job.Steps[0]
	if len(first.Key)+len(first.Reduce)+len(first.Order)+len(first.SortValues) > 0 || first.RunsCommands() {
		return false
	}
	old, err := os.Stat(e.output)
	device := err == nil && !old.Mode().IsRegular() && !old.IsDir()
	watched := e.output == "" || output.IsInherited(e.output) || device
	return first.Limit != job.NoLimit || len(e.job.Steps) == 1 && watched
}

func (e *engine) listOnPeers(ctx context.Context, c *console) (split.List, error) {
	if err := e.connect(ctx, c); err != nil {
		return split.List{}, err
	}
	return e.team.List(ctx, e.peers.inputs, e.readsAsIs(), c.report)
}

func localFiles(files []storage.File) (local split.List) {
	for _, file := range files {
		local.Add(split.File{File: file})
	}
	return local
}
