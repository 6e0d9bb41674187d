package engine

import (
	"context"
	"os"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/split"
)

// list checks the job, and finds the files of each input.
func (e *Engine) list(ctx context.Context, args [][]string) (_ []split.List, err error) {
	if err := e.check(ctx); err != nil {
		return nil, err
	}
	inputs, account := make([]split.List, len(args)), e.account.Fork()
	for i, names := range args {
		if i == 0 && e.Peers.Inputs != nil {
			inputs[i], err = e.listOnPeers(ctx, account)
		} else {
			inputs[i], err = e.listWithIndexes(ctx, i, names, account)
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// listHere finds the files that names stand for, with the members of a zip archive in its place.
func (e *Engine) listHere(names []string, account *memory.Account, adjust func(storage.File) storage.File) (files split.List, _ error) {
	add := func(file storage.File) error { return files.AddCharged(split.File{File: adjust(file)}, account) }
	unzipper := storage.Unzipper{Account: account}
	err := storage.Lister{Output: e.Output, Report: e.process.Report, Account: account}.Each(names, func(file storage.File) error {
		if e.readsAsIs() {
			return add(file)
		}
		return unzipper.Expand(file, add)
	})
	unzipper.Report(e.process.Report)
	return files, err
}

// listWhole finds files that will be read from front to end, not cut into splits.
func (e *Engine) listWhole(names []string) (split.List, error) {
	return e.listHere(names, e.account.Fork(), func(file storage.File) storage.File { return file })
}

func (e *Engine) listOnPeers(ctx context.Context, account *memory.Account) (split.List, error) {
	if err := e.refuseIndexes("--peer-input", nil); err != nil {
		return split.List{}, err
	}
	if err := e.connect(ctx); err != nil {
		return split.List{}, err
	}
	return e.team.List(ctx, e.Peers.Inputs, e.readsAsIs(), account, e.process.Report)
}

// readsAsIs reports whether a zip archive is one file to the job.
func (e *Engine) readsAsIs() bool { return split.AsIs(e.Job.Reading) || e.Job.Streaming != nil }

// answersPromptly reports whether the job's first stage only maps, and either
// has a limit to reach or writes rows that someone may be waiting for.
func (e *Engine) answersPromptly() bool {
	if !e.query.OnlyMaps() {
		return false
	}
	old, err := os.Stat(e.Output)
	device := err == nil && !old.Mode().IsRegular() && !old.IsDir()
	watched := e.Output == "" || publish.IsInherited(e.Output) || device
	return e.Job.Steps[0].Limit != job.NoLimit || len(e.Job.Steps) == 1 && watched
}

// listOf returns files of this process as one input.
func listOf(files []storage.File) (list split.List) {
	for _, file := range files {
		list.Add(split.File{File: file})
	}
	return list
}
