package cli

import (
	"context"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
	"mrx/split"
)

// list finds the files of each side.
func (e *engine) list(ctx context.Context, c *console, args [][]string) ([]split.List, error) {
	if e.peers.inputs != nil {
		var files split.List
		err := memory.Listing(func() (err error) { files, err = e.listOnPeers(ctx, c); return err })
		return []split.List{files}, err
	}
	inputs := make([]split.List, len(args))
	return inputs, memory.Listing(func() error {
		for side, names := range args {
			add := func(file storage.File) { inputs[side].Add(split.File{File: file.Redirected()}) }
			if err := storage.Each(names, e.output, c.report, add); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *engine) listOnPeers(ctx context.Context, c *console) (split.List, error) {
	if err := e.connect(ctx, c); err != nil {
		return split.List{}, err
	}
	return e.team.List(ctx, e.peers.inputs, c.report)
}

// listLocal finds the files of a command that does not run them through the engine.
func listLocal(c *console, args []string, output string) (files split.List, err error) {
	err = memory.Listing(func() error {
		return storage.Each(args, output, c.report, func(file storage.File) { files.Add(split.File{File: file}) })
	})
	return files, err
}

func localFiles(files []storage.File) (local split.List) {
	for _, file := range files {
		local.Add(split.File{File: file})
	}
	return local
}
