package cli

import (
	"context"
	"errors"
	"math"
	"strconv"

	"mrx/bench"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/mapstage"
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

// generate writes rows records, from the one numbered first, in the parts of result.
func generate(ctx context.Context, result *output.Framed, g bench.Generator, first, rows uint64, own resources, sum *bench.Checksum) error {
	budget := memory.Divide(own.memory, memory.Others{}, own.threads)
	parts := uint64(max(1, result.Parts))
	for part := range parts {
		w, err := result.Part(int(part))
		if err != nil {
			return err
		}
		n := (rows + parts - 1 - part) / parts
		if err := g.Write(ctx, w, first, n, own.threads, int(budget.Tasks/2), sum); err != nil {
			return err
		}
		first += n
	}
	return result.Commit()
}

func defineTeragen(f *flagSet) action {
	e := new(engine)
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
	e.define(f)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) != 2 {
			return usageErrorf("write mrx teragen ROWS OUT")
		}
		var nameErr error
		e.output, nameErr = remote.Respell(args[1])
		rows, err := bench.ParseRows(args[0])
		if err := errors.Join(err, nameErr, g.Check(), e.settleFlags()); err != nil {
			return asUsage(err)
		}
		if rows > math.MaxUint64-first {
			return usageErrorf("--first %d leaves no room for %d records", first, rows)
		}
		frame := output.Frame{Parts: e.job.Writing.Parts, Codec: output.Codec(e.job.Writing.Compress)}
		destination, err := c.create(output.Target{Path: e.output, Parts: frame.Parts, Extension: frame.Codec.Extension(), Scratch: scratch.New(e.tmp)})
		if err != nil {
			return err
		}
		return generate(ctx, output.NewFramed(destination, frame), g, first, rows, e.settle(1), nil)
	}
}

func newTerasort() *engine {
	return &engine{job: job.Job{Sort: new(job.Sort), Reading: job.Reading{Format: job.Tera}}}
}

func defineTerasort(f *flagSet) action {
	e := newTerasort()
	e.partFlags(f)
	e.resourceFlags(f)
	e.engineFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) < 2 && (len(args) == 0 || e.peers.inputs == nil) {
			return usageErrorf("write mrx terasort IN OUT")
		}
		if len(args) > 2 {
			return usageErrorf("write mrx terasort IN OUT; an input of many files is a directory or a quoted glob")
		}
		var err error
		if e.output, err = remote.Respell(args[len(args)-1]); err != nil {
			return asUsage(err)
		}
		return e.execute(ctx, c, args[:len(args)-1])
	}
}

func validate(ctx context.Context, c *console, paths []string, own resources) (bench.Summary, error) {
	files, err := newTerasort().listLocal(c, paths, "")
	if err != nil {
		return bench.Summary{}, err
	}
	budget := memory.Divide(own.memory, memory.Others{Held: files.Memory()}, own.threads)
	summary, err := bench.Validate(ctx, files.Stored, own.threads, int(budget.Tasks/2))
	if err != nil {
		return summary, mapstage.NewFailure(err, budget.Explain).Err(0, 0)
	}
	return summary, nil
}

func defineTeravalidate(f *flagSet) action {
	var r resources
	r.define(f)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) == 0 {
			return usageErrorf("write mrx teravalidate PATH")
		}
		summary, err := validate(ctx, c, args, r.settle(1))
		if err == nil {
			err = c.print(summary.Report())
		}
		if err == nil && !summary.Ordered() {
			return &exitError{status: exitFailed}
		}
		return err
	}
}
