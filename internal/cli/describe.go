package cli

import (
	"cmp"
	"context"
	"os"

	"golang.org/x/term"

	"mrx/internal/job"
)

func describeCommand() command {
	return command{
		name: "describe", summary: "show each column's type, range and missing values", define: defineDescribe,
		help: `  mrx describe trades.csv
  zcat events.jsonl.gz | mrx describe --to csv

Gives a row for each column, or path of JSON: its type, how many values it has
and lacks, how many differ, the least, the greatest and the mean. All are exact,
and come from one reading of the input.`,
	}
}

func defineDescribe(f *flagSet) action {
	e := new(jobFlags)
	e.Job.Describe = true
	e.inputFlags(f)
	e.outputFlags(f)
	e.resourceFlags(f, e.checkpointFlag)
	e.engineFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		w := &e.Job.Writing
		w.Header = cmp.Or(w.Header, job.Yes)
		if w.Format == "" && e.Output == "" && term.IsTerminal(int(os.Stdout.Fd())) {
			w.Format = job.Table
		}
		return e.execute(ctx, c, args)
	}
}
