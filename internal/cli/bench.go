package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"mrx/bench"
	"mrx/internal/job"
)

func benchCommand() command {
	return command{
		name: "bench", summary: "time TeraSort from generation to validation", define: defineBench,
		help: `  mrx bench terasort 10GB
  mrx bench terasort 1TB --ssh @hosts --style hadoop

Generates, sorts and validates in scratch space, compares the checksums, and
prints each phase's time and rate. With peers, the data stays on their disks.`,
	}
}

func defineBench(f *flagSet) action {
	e := newTerasort()
	var g bench.Generator
	generatorFlags(f, &g)
	e.resourceFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) != 2 || args[0] != "terasort" {
			return usageErrorf("write mrx bench terasort ROWS")
		}
		rows, err := bench.ParseRows(args[1])
		if err := errors.Join(err, g.Check(), checkPeers(e.Peers, nil)); err != nil {
			return asUsage(err)
		}
		size := rows * job.TeraRecord
		summary, err := e.start(c).Benchmark(ctx, g, rows, func(phase string, took time.Duration) error {
			return c.print(fmt.Sprintf("%-8s %9.2f s %9.0f MB/s\n", phase, took.Seconds(), float64(size)/1e6/took.Seconds()))
		})
		if err != nil {
			return err
		}
		return c.print(fmt.Sprintf("%s in order, and the checksums match\n%s", humanize.Bytes(size), summary.Report()))
	}
}
