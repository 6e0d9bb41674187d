package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/hadoop/streaming"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
	"mrx/split"
)

// exitUnlaunched is Hadoop Streaming's status for missing input or existing
// output. It has exitFailed for wrong usage too.
const exitUnlaunched = 5

const (
	// splitMemory is a split with what it is made from, and storeMemory a client of HDFS or S3.
	splitMemory = memory.Size(unsafe.Sizeof(split.Split{})+unsafe.Sizeof(split.Piece{})) + 48
	storeMemory = 5 * memory.MiB
)

func streamingCommand() command {
	return command{
		name: "streaming", summary: "run a Hadoop Streaming job, with Hadoop's own command line", define: defineStreaming,
		help: `  mrx streaming -input books -output counts -mapper map.py -reducer sum.py -file map.py sum.py
  mrx streaming -input logs -output sums -mapper ./emit -reducer aggregate --ssh a,b,c

Takes the place of "hadoop jar hadoop-streaming.jar", and writes the same keys
to the same parts. Hadoop's options have one dash:

  -input PATH...  -output DIR  -numReduceTasks N  -lazyOutput
  -mapper COMMAND  -combiner COMMAND  -reducer COMMAND|aggregate|NONE
  -files A,B#NAME  -file PATH...  -archives A,B#NAME  -cmdenv NAME=VALUE
  -D NAME=VALUE  -conf FILE  -fs URL  -partitioner CLASS  -inputformat CLASS

A command runs without a shell. The exit status is 1 for wrong usage or a failed
job, and 5 for missing input or existing output.`,
	}
}

func defineStreaming(f *flagSet) action {
	e := new(engine)
	f.verbatim = true
	e.resourceFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		args, err := takeOwnFlags(f, args)
		if err != nil {
			return err
		}
		j, err := streaming.Parse(args)
		if errors.Is(err, streaming.ErrHelp) {
			return c.print(streamingCommand().helpText(f))
		} else if err != nil {
			return err
		}
		if err := e.peers.check([][]string{j.Input.Paths}); err != nil {
			return err
		}
		if j.Input.Paths == nil && e.peers.inputs == nil {
			return errors.New("-input is required; see mrx streaming --help")
		}
		return e.stream(ctx, c, j)
	}
}

// takeOwnFlags parses the flags of mrx, which have two dashes, and returns the other words.
func takeOwnFlags(f *flagSet, args []string) (rest []string, _ error) {
	for len(args) > 0 {
		name, _, hasValue := strings.Cut(strings.TrimPrefix(args[0], "--"), "=")
		flag, n := f.Lookup(name), 1
		if flag == nil || !strings.HasPrefix(args[0], "--") {
			rest, args = append(rest, args[0]), args[1:]
			continue
		}
		if !hasValue && flag.NoOptDefVal == "" {
			n = min(2, len(args))
		}
		if err := f.Parse(args[:n]); err != nil {
			return nil, f.explain(err)
		}
		args = args[n:]
	}
	return rest, nil
}

func (e *engine) stream(ctx context.Context, c *console, j streaming.Job) error {
	if err := e.ship(ctx, j.Files); err != nil {
		return err
	}
	e.job.Streaming, e.output = &j.Pipeline, j.Output.Path
	e.held += j.Output.Memory()
	if slices.ContainsFunc(j.Input.Paths, remote.IsURL) {
		e.held += storeMemory
	}
	e.confine(c)
	// Launching makes the directories above the output, so what can be refused without the input is first.
	if err := errors.Join(e.checkScratch(), e.checkSideFiles()); err != nil {
		return err
	}
	var files split.List
	err := memory.Listing(func() (err error) {
		if files, err = e.launchStreaming(ctx, c, j); err != nil {
			return &exitError{exitUnlaunched, err}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := e.checkSideFiles(files); err != nil {
		return err
	}
	splits, err := e.hadoopSplits(j.Input, files)
	if err != nil {
		return err
	}
	if e.job.Writing.Parts = j.Hadoop.Reducers; j.Hadoop.Reducers == 0 {
		e.job.Writing.Parts = len(splits)
	}
	// The input has no layout to find, so the source is not shown the files.
	r, err := e.prepare(ctx, c, split.List{})
	if err != nil {
		return err
	}
	defer r.close()
	r.Source.Fix(splits)
	parts := &streaming.Parts{Output: j.Output, Count: e.job.Writing.Parts}
	target := j.Output.Target(parts.Count)
	target.Scratch = r.scratch
	if parts.Destination, err = c.create(target); err != nil {
		return &exitError{exitUnlaunched, err}
	}
	r.Output = parts
	stats, err := r.run(ctx, parts.Commit)
	if err == nil {
		reportCounts(c, e.job, stats)
	}
	return err
}

// launchStreaming does what Hadoop does before it accepts a job, and returns the input.
func (e *engine) launchStreaming(ctx context.Context, c *console, j streaming.Job) (files split.List, err error) {
	if e.peers.inputs != nil {
		files, err = e.listOnPeers(ctx, c)
	} else {
		err = j.Input.Each(func(file storage.File) {
			memory.Tally(splitMemory + memory.OfString(file.Name))
			files.Add(split.File{File: file})
		})
	}
	if err != nil || !memory.Tally(0) {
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
func (e *engine) hadoopSplits(input streaming.Input, files split.List) ([]split.Split, error) {
	stretches := input.Splits(files.Stored, int64(e.splitSize))
	held := memory.Size(len(stretches)) * splitMemory
	for file := range files.Stored {
		held += memory.OfString(file.Name)
	}
	if err := memory.Admit(held, 0, 0); err != nil {
		return nil, err
	}
	e.held += held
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
