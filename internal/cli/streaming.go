package cli

import (
	"context"
	"errors"
	"strings"

	"mrx/internal/engine"
	"mrx/internal/hadoop/streaming"
)

// exitUnlaunched is Hadoop Streaming's status for missing input or existing
// output. It has exitFailed for wrong usage too.
const exitUnlaunched = 5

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
	e := new(jobFlags)
	f.verbatim = true
	e.resourceFlags(f, e.checkpointFlag)
	f.Lookup("checkpoint").Hidden = true // it is known only to be refused for its cause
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
		if err := checkPeers(e.Peers, [][]string{j.Input.Paths}); err != nil {
			return err
		}
		if e.Checkpoint != "" {
			return engine.ErrCheckpointOfCommand
		}
		if j.Input.Paths == nil && e.Peers.Inputs == nil {
			return errors.New("-input is required; see mrx streaming --help")
		}
		e.Job.Streaming, e.Output, e.Ship = &j.Pipeline, j.Output.Path, j.Files
		err = e.start(c).Stream(ctx, j)
		if _, unlaunched := errors.AsType[*engine.LaunchError](err); unlaunched {
			return &exitError{exitUnlaunched, err}
		}
		return err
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
