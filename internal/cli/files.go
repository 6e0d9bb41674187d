package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mrx/internal/base/memory"
	programs "mrx/internal/command"
	"mrx/internal/job"
)

// nameFiles ships each path under its base name, and also as it stands if a command says it so.
func nameFiles(paths []string, steps []job.Step) (files []job.File) {
	for _, path := range paths {
		files = append(files, job.File{Name: filepath.Base(path), Path: path})
		name := filepath.Clean(path)
		says := func(s job.Step) bool { return strings.Contains(s.MapCmd+" "+s.CombineCmd+" "+s.ReduceCmd, name) }
		if filepath.IsLocal(name) && slices.ContainsFunc(steps, says) {
			files = append(files, job.File{Name: name, Path: path})
		}
	}
	return files
}

// ship gives the job the files that its commands need.
func (e *engine) ship(ctx context.Context, wanted []job.File) (err error) {
	if e.job.Files, err = programs.Gather(ctx, wanted); err == nil && wanted != nil && e.peers.wanted() {
		err = programs.Load(e.job.Files, e.peers.count(), e.settle(1+e.peers.local).memory)
	}
	for _, file := range e.job.Files {
		e.held += memory.Size(len(file.Data))
	}
	return err
}
