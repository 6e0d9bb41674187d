package cli

import (
	"context"

	"mrx/internal/job"
	"mrx/internal/storage"
)

func joinCommand() command {
	return command{
		name: "join", summary: "pair the rows of two inputs by a key", define: defineJoin,
		help: `  mrx join --on id orders.csv customers.csv
  mrx join --on customer --right-on id --how left orders.csv.gz customers/

The inputs may be of any size and in any order. Rows come out in key order: the
left columns, then the right ones less the key. An empty key matches nothing.`,
	}
}

func defineJoin(f *flagSet) action {
	e, j := new(engine), &job.Join{How: job.Inner}
	e.job.Join = j
	f.texts(&j.On[0], "on", "E,...", "the key")
	f.texts(&j.On[1], "right-on", "E,...", "the key of RIGHT, if it is called otherwise")
	choiceFlag(f, &j.How, "how", "which rows without a partner to keep; anti keeps only the left ones", job.Inner, job.Left, job.Full, job.Anti)
	e.inputFlags(f)
	e.outputFlags(f)
	e.resourceFlags(f)
	e.engineFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		switch {
		case len(args) != 2 || j.On[0] == nil:
			return usageErrorf("write mrx join --on KEY LEFT RIGHT; a side of many files is a directory or a quoted glob")
		case args[0] == storage.Stdin && args[1] == storage.Stdin:
			return usageErrorf("only one side of a join can be standard input")
		case j.On[1] == nil:
			j.On[1] = j.On[0]
		}
		return e.execute(ctx, c, args[:1], args[1:])
	}
}
