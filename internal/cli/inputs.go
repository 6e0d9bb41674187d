package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"mrx/internal/memory"
	"mrx/internal/storage"
	"mrx/split"
)

// list finds the files of each side.
func (e *engine) list(ctx context.Context, c *console, args [][]string) ([]split.List, error) {
	if e.peers.inputs != nil {
		files, err := e.listOnPeers(ctx, c)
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
	files, err := e.team.List(ctx, e.peers.inputs, c.report)
	return split.ListOf(files...), err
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

// checkSideFiles refuses a report that would take the place of data.
func (e *engine) checkSideFiles(inputs ...split.List) error {
	taken := map[string]string{}
	for _, side := range [][2]string{{"-o", e.output}, {"--rejects", e.rejects}, {"--stats", e.watching.stats}, {"--report", e.watching.report}} {
		flag, name := side[0], side[1]
		info, err := os.Stat(name)
		if name == "" || name == "-" || err == nil && !info.Mode().IsRegular() {
			continue
		}
		path, _ := filepath.Abs(name)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if taken[path] != "" {
			return fmt.Errorf("%s and %s name the same file, %s", taken[path], flag, name)
		}
		if taken[path] = flag; flag != "-o" && err == nil && isInput(info, inputs) {
			return fmt.Errorf("%s would replace %s, which is an input", flag, name)
		}
	}
	return nil
}

func isInput(info os.FileInfo, inputs []split.List) bool {
	for _, files := range inputs {
		for _, file := range files.All() {
			if file.Peer == 0 && file.Is(info) {
				return true
			}
		}
	}
	return false
}
