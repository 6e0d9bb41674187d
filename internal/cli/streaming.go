package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"mrx/internal/memory"
	"mrx/internal/storage"
	"mrx/internal/streaming"
	"mrx/split"
)

// exitUnlaunched is Hadoop Streaming's status for missing input or existing
// output. It has exitFailed for wrong usage too.
const exitUnlaunched = 5

const (
	// splitMemory is a split with its file's name, and storeMemory a client of HDFS or S3.
	splitMemory = memory.Size(unsafe.Sizeof(split.Split{})+unsafe.Sizeof(split.Piece{})) + 128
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
	e.settle(1 + e.peers.local) // before the list of files takes memory
	files, err := e.launchStreaming(ctx, c, j)
	if err != nil {
		return &exitError{exitUnlaunched, err}
	}
	splits := hadoopSplits(j.Input, files, int64(e.splitSize))
	e.job.Streaming, e.output = &j.Pipeline, j.Output.Path
	if e.job.Writing.Parts = j.Hadoop.Reducers; j.Hadoop.Reducers == 0 {
		e.job.Writing.Parts = len(splits)
	}
	if err := errors.Join(e.checkScratch(), e.checkSideFiles(split.ListOf(files...))); err != nil {
		return err
	}
	e.held += j.Output.Memory() + memory.Size(len(splits))*splitMemory
	if slices.ContainsFunc(files, split.File.Remote) {
		e.held += storeMemory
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
func (e *engine) launchStreaming(ctx context.Context, c *console, j streaming.Job) (files []split.File, err error) {
	if e.peers.inputs != nil {
		sides, err := e.list(ctx, c, nil)
		if err != nil {
			return nil, err
		}
		for _, file := range sides[0].All() {
			files = append(files, file)
		}
	} else {
		listed, err := j.Input.List()
		if err != nil {
			return nil, err
		}
		for _, file := range listed {
			files = append(files, split.File{File: file})
		}
	}
	for _, file := range files {
		if file.Stream {
			return nil, fmt.Errorf("%s is not a regular file; mrx run --map-cmd reads pipes", file.Name)
		}
	}
	return files, j.Output.Prepare(ctx)
}

func hadoopSplits(input streaming.Input, files []split.File, size int64) []split.Split {
	stored := make([]storage.File, len(files))
	for i, file := range files {
		stored[i] = file.File
	}
	stretches := input.Splits(stored, size)
	splits := make([]split.Split, len(stretches))
	for i, s := range stretches {
		// Such progress gives each task of a job that only maps a part of its own.
		splits[i].Progress = float64(i) / float64(len(splits))
		splits[i].Pieces = []split.Piece{{File: files[s.File], Start: s.Start, End: s.End}}
	}
	return splits
}
