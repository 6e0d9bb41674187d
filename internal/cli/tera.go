package cli

import (
	"context"
	"errors"
	"math"
	"strconv"

	"mrx/bench"
	"mrx/internal/engine"
	"mrx/internal/job"
	"mrx/internal/storage/remote"
)

func teragenCommand() command {
	return command{
		name: "teragen", summary: "make TeraSort records", define: defineTeragen,
		help: `  mrx teragen 10GB in
  mrx teragen 1000000 in --style ascii --parts 8

ROWS is a number of 100-byte records, or a size: 10GB is 10^10 bytes. The bytes
are those of gensort 1.5, or of Hadoop's TeraGen.`,
	}
}

func terasortCommand() command {
	return command{
		name: "terasort", summary: "sort TeraSort records", define: defineTerasort,
		help: `  mrx terasort in out
  mrx terasort --ssh a,b,c --parts 16 in out

Sorts 100-byte records by their first 10 bytes. IN is a file, a directory or a
glob. OUT is one file, or with --parts a directory.`,
	}
}

func teravalidateCommand() command {
	return command{
		name: "teravalidate", summary: "check the order and checksum of TeraSort records", define: defineTeravalidate,
		help: `  mrx teravalidate out

Prints what valsort would of a file or a directory of parts, and exits 1 on disorder.`,
	}
}

func generatorFlags(f *flagSet, g *bench.Generator) {
	choiceFlag(f, &g.Style, "style", "the layout of the records; by default gensort", bench.Gensort, bench.ASCII, bench.Hadoop)
	f.BoolVar(&g.Skew, "skew", false, "make many keys start alike")
}

func defineTeragen(f *flagSet) action {
	e := new(jobFlags)
	var g bench.Generator
	var first uint64
	generatorFlags(f, &g)
	f.value("first", "N", "the number of the first record, to make one share of a larger set", func(text string) (err error) {
		if first, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("it is not a whole number")
		}
		return nil
	})
	e.partFlags(f)
	processFlags(f, &e.Resources)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) != 2 {
			return usageErrorf("write mrx teragen ROWS OUT")
		}
		var nameErr error
		e.Output, nameErr = remote.Respell(args[1])
		rows, err := bench.ParseRows(args[0])
		if err := errors.Join(err, nameErr, g.Check(), e.resolveFlags()); err != nil {
			return asUsage(err)
		}
		if rows > math.MaxUint64-first {
			return usageErrorf("--first %d leaves no room for %d records", first, rows)
		}
		return e.start(c).Generate(ctx, g, first, rows)
	}
}

func newTerasort() *jobFlags {
	return &jobFlags{Options: engine.Options{Job: job.Job{Sort: new(job.Sort), Reading: job.Reading{Format: job.Tera}}}}
}

func defineTerasort(f *flagSet) action {
	e := newTerasort()
	e.peerOutputFlag(f)
	e.partFlags(f)
	e.resourceFlags(f, e.checkpointFlag)
	e.engineFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		if e.Peers.Output != "" {
			if len(args) > 1 || len(args) == 0 && e.Peers.Inputs == nil {
				return usageErrorf("write mrx terasort IN --peer-output DIR")
			}
			return e.execute(ctx, c, args)
		}
		if len(args) < 2 && (len(args) == 0 || e.Peers.Inputs == nil) {
			return usageErrorf("write mrx terasort IN OUT")
		}
		if len(args) > 2 {
			return usageErrorf("write mrx terasort IN OUT; an input of many files is a directory or a quoted glob")
		}
		var err error
		if e.Output, err = remote.Respell(args[len(args)-1]); err != nil {
			return asUsage(err)
		}
		return e.execute(ctx, c, args[:len(args)-1])
	}
}

func defineTeravalidate(f *flagSet) action {
	e := newTerasort()
	processFlags(f, &e.Resources)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) == 0 {
			return usageErrorf("write mrx teravalidate PATH")
		}
		summary, err := e.start(c).Validate(ctx, args)
		if err == nil {
			err = c.print(summary.Report())
		}
		if err == nil && !summary.Ordered() {
			return &exitError{status: exitFailed}
		}
		return err
	}
}
