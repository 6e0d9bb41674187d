package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"mrx/cluster"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/split"
)

// results is where a job's rows and bad records go.
type results struct {
	output     *publish.Framed
	rejects    io.Writer
	rejectFile *publish.Framed
}

// create opens the destination of the command's result.
func (c *console) create(target publish.Target) (*publish.Destination, error) {
	destination, err := c.createBeside(target)
	c.result.Store(destination)
	return destination, err
}

// createBeside opens a destination that is dropped if the command ends before its commit.
func (c *console) createBeside(target publish.Target) (*publish.Destination, error) {
	target.Disk = c.system.disk
	destination, err := publish.Create(target, c.stdout)
	if err == nil {
		c.atEnd(destination.Abort)
	}
	return destination, err
}

func (e *engine) createResults(c *console, p *plan.Plan, inputs []split.List) (*results, error) {
	if err := e.checkSideFiles(inputs...); err != nil {
		return nil, asUsage(err)
	}
	w := e.job.Writing
	frame := publish.Frame{Preamble: p.Preamble, Codec: encode.Codec(w.Compress), Parts: w.Parts}
	switch {
	case e.chart:
		frame.Layout = func(w io.Writer) io.WriteCloser { return encode.NewChartWriter(w, terminalWidth(), p.Preamble != "") }
	case p.Style.Format == job.Table:
		frame.Layout = encode.NewTableWriter
	case p.Style.Format == job.JSON:
		frame.Layout = encode.NewArrayWriter
	default:
		frame.Packed = true
	}
	space := scratch.New(e.tmp)
	destination, err := c.create(publish.Target{Path: e.output, Parts: w.Parts, Extension: p.Extension + frame.Codec.Extension(), Scratch: space})
	if err != nil {
		return nil, err
	}
	r := &results{output: publish.NewFramed(destination, frame)}
	if e.rejects == "" {
		return r, nil
	}
	if destination, err = c.createBeside(publish.Target{Path: e.rejects, Scratch: space}); err != nil {
		return nil, err
	}
	r.rejectFile = publish.NewFramed(destination, publish.Frame{Codec: encode.CodecOfName(e.rejects)})
	r.rejects, err = r.rejectFile.Part(0)
	return r, err
}

func terminalWidth() int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// commit publishes the result last, so that a failure leaves it as it was.
func (r *results) commit() error {
	if r.rejectFile != nil {
		if err := r.rejectFile.Commit(); err != nil {
			return err
		}
	}
	return r.output.Commit()
}

func plural(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// reportCounts tells what a job has passed over, and its counters.
func reportCounts(c *console, j job.Job, stats cluster.Stats) {
	for _, p := range stats.Peers {
		if p.Lost != "" {
			c.reportf("peer %s was lost, and the others did its work: %s", p.Name, p.Lost)
		}
	}
	if stats.Log != "" {
		c.report("the commands wrote on standard error:\n" + strings.TrimSuffix(stats.Log, "\n"))
	}
	if stats.TitleRows > 0 {
		c.reportf("passed over %s above the header", plural(stats.TitleRows, "title row"))
	}
	if stats.RepeatedHeaders > 0 {
		c.reportf("passed over %s", plural(stats.RepeatedHeaders, "repeated header"))
	}
	if stats.RecordsSkipped > 0 {
		c.reportf("skipped %s", plural(stats.RecordsSkipped, "bad record"))
	}
	if j.Join != nil && stats.UnmatchedLeft+stats.UnmatchedRight > 0 {
		c.reportf("unmatched: %s and %s", plural(stats.UnmatchedLeft, "left row"), plural(stats.UnmatchedRight, "right row"))
	}
	for _, join := range stats.Joins {
		if j.Join == nil && join.How == job.Inner && join.UnmatchedLeft > 0 {
			c.reportf("the join dropped %s without a partner; --how left keeps such rows", plural(join.UnmatchedLeft, "left row"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stats.Counters)) {
		c.reportf("counter %s = %d", name, stats.Counters[name])
	}
}
