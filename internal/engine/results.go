package engine

import (
	"io"
	"os"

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
	output   cluster.Output
	framed   *publish.Framed // the output, if it is that
	rejects  io.Writer
	delegate delegate // nil if all output must cross the coordinator
	// commit publishes them, once the job has succeeded.
	commit func() error
}

// onePart is output that goes to one file.
type onePart struct{ io.Writer }

func (p onePart) Part(int) (io.Writer, error) { return p.Writer, nil }

func (e *Engine) createResults(p *plan.Plan, inputs []split.List) (results, error) {
	if err := e.checkSideFiles(inputs...); err != nil {
		return results{}, &UsageError{err}
	}
	e.reportReading(p, inputs)
	w := e.Job.Writing
	frame := publish.Frame{Preamble: p.Preamble, Codec: encode.Codec(w.Compress), Parts: w.Parts}
	space := scratch.New(e.Tmp)
	switch {
	case p.Parquet != nil:
		frame.Parquet = p.Parquet.NewFinisher(space, e.account.Divide(e.own.Threads).Threads)
	case e.Chart:
		frame.Layout = func(w io.Writer) io.WriteCloser { return encode.NewChartWriter(w, terminalWidth(), p.Preamble != "") }
	case p.Style.Format == job.Table:
		frame.Layout = encode.NewTableWriter
	case p.Style.Format == job.JSON:
		frame.Packed, frame.Array = true, true
	default:
		frame.Packed = true
	}
	stdout, _ := e.process.Stdout.Writer.(*os.File)
	target := publish.Target{Path: e.Output, Stdout: stdout, Parts: w.Parts, Folders: w.Folders(), Extension: p.Extension + frame.Codec.Extension(), Scratch: space}
	out, err := e.createRows(p, target, frame)
	if err != nil || e.Rejects == "" {
		return out, err
	}
	destination, err := e.process.createBeside(publish.Target{Path: e.Rejects, Scratch: space})
	if err != nil {
		return results{}, err
	}
	rejectFile, commitRows := publish.NewFramed(destination, publish.Frame{Codec: encode.CodecOfName(e.Rejects)}), out.commit
	// The result is published last, so that a failure leaves it as it was.
	out.commit = func() error {
		if err := rejectFile.Commit(); err != nil {
			return err
		}
		return commitRows()
	}
	out.rejects, err = rejectFile.Part(0)
	return out, err
}

func (e *Engine) createRows(p *plan.Plan, target publish.Target, frame publish.Frame) (results, error) {
	if e.Peers.Output != "" {
		return e.resultsOnPeers(target, frame), nil
	}
	destination, err := e.process.create(target)
	if err != nil {
		return results{}, err
	}
	rows := publish.NewFramed(destination, frame)
	return results{output: rows, framed: rows, delegate: e.delegateRows(p, destination, rows), commit: rows.Commit}, nil
}

func terminalWidth() int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
