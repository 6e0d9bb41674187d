package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"mrx/cluster"
	"mrx/internal/base/memory"
	"mrx/internal/hadoop/streaming"
	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
	"mrx/split"
)

const (
	// splitMemory is a split with what it is made from, and storeMemory a client of HDFS or S3.
	splitMemory = memory.Size(unsafe.Sizeof(split.Split{})+unsafe.Sizeof(split.Piece{})) + 48
	storeMemory = 5 * memory.MiB
)

// A LaunchError is one for which Hadoop would not have accepted a streaming job:
// its input is missing, or its output exists.
type LaunchError struct{ Err error }

func (e *LaunchError) Error() string { return e.Err.Error() }
func (e *LaunchError) Unwrap() error { return e.Err }

// Stream runs a job of Hadoop Streaming, with Hadoop's splits and Hadoop's parts.
func (e *Engine) Stream(ctx context.Context, j streaming.Job) error {
	e.reserve(memory.Reserved{Held: j.Output.Memory()})
	if slices.ContainsFunc(j.Input.Paths, remote.IsURL) {
		e.reserve(memory.Reserved{Held: storeMemory})
	}
	// Launching makes the directories above the output, so what can be refused without the input is first.
	if err := errors.Join(e.gatherFiles(ctx), e.checkScratch(), e.checkSideFiles()); err != nil {
		return err
	}
	files, err := e.launchStreaming(ctx, j)
	if _, tooMany := errors.AsType[*memory.ListingError](err); tooMany {
		return err
	} else if err != nil {
		return &LaunchError{err}
	}
	if err := e.checkSideFiles(files); err != nil {
		return err
	}
	splits, err := e.hadoopSplits(j.Input, files)
	if err != nil {
		return err
	}
	e.Job.Writing.Parts = cmp.Or(j.Hadoop.Reducers, len(splits))
	if err := e.parse(); err != nil {
		return err
	}
	// The input has no layout to find, so the source is not shown the files.
	tasks, err := e.prepare(ctx, []split.List{{}}, e.own.Memory)
	if err != nil {
		return err
	}
	defer tasks.close()
	tasks.Source.SetSplits(splits)
	parts := &streaming.Parts{Output: j.Output, Count: e.Job.Writing.Parts}
	target := j.Output.Target(parts.Count)
	target.Scratch = tasks.scratch
	if parts.Destination, err = e.process.create(target); err != nil {
		return &LaunchError{err}
	}
	out := results{output: parts, commit: parts.Commit}
	if j.Output.Suffix == "" { // else each part is one stream of its codec, made here
		take := func(_, part int, _ []string, filled []publish.Filled) error { return parts.Take(part, filled[0]) }
		out.delegate = e.delegateParts(tasks.Plan, parts.Destination, publish.PartFrame{}, cluster.Delegation{Take: take})
	}
	return e.execute(ctx, tasks, out)
}

// launchStreaming does what Hadoop does before it accepts a job, and returns the input.
func (e *Engine) launchStreaming(ctx context.Context, j streaming.Job) (files split.List, err error) {
	account := e.account.Fork()
	if e.Peers.Inputs != nil {
		files, err = e.listOnPeers(ctx, account)
	} else {
		err = j.Input.Each(account, func(file storage.File) error { return files.AddCharged(split.File{File: file}, account) })
	}
	if err != nil {
		return files, err
	}
	for file := range files.Stored {
		if file.Stream {
			return files, fmt.Errorf("%s is not a regular file; mrx run --map-cmd reads pipes", file.Name)
		}
	}
	return files, j.Output.Prepare(ctx)
}

// hadoopSplits cuts the files as Hadoop does, if there is memory for the splits.
func (e *Engine) hadoopSplits(input streaming.Input, files split.List) ([]split.Split, error) {
	var names memory.Size
	for file := range files.Stored {
		names += memory.OfString(file.Name)
	}
	// Each file has a split at least, and cutting them takes memory too.
	if err := e.account.Fits(names+memory.Size(files.Len())*splitMemory, 0); err != nil {
		return nil, err
	}
	stretches := input.Splits(files.Stored, int64(e.SplitSize))
	e.account.Reserve(memory.Reserved{Held: names + memory.Size(len(stretches))*splitMemory})
	if err := e.account.Check(); err != nil {
		return nil, err
	}
	splits, byFile := make([]split.Split, len(stretches)), make([]int, len(stretches))
	for i := range byFile {
		byFile[i] = i
	}
	slices.SortFunc(byFile, func(a, b int) int { return stretches[a].File - stretches[b].File })
	for f, file := range files.All() {
		for ; len(byFile) > 0 && stretches[byFile[0]].File == f; byFile = byFile[1:] {
			i := byFile[0]
			// Such progress gives each task of a job that only maps a part of its own.
			splits[i].Progress = float64(i) / float64(len(splits))
			splits[i].Pieces = []split.Piece{{File: file, Start: stretches[i].Start, End: stretches[i].End}}
		}
	}
	return splits, nil
}
