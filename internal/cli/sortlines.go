package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"mrx/cluster/worker"
	"mrx/internal/gnusort"
	"mrx/internal/memory"
	"mrx/internal/output"
	"mrx/internal/scratch"
	"mrx/internal/storage"
	"mrx/split"
	"mrx/split/detect"
)

// checkAloud is the value of --check that names the first line out of order.
const checkAloud = "diagnose-first"

func namesTable(args []string) bool {
	return slices.ContainsFunc(args, func(name string) bool { return detect.FormatOfName(name).Delimited() })
}

// runCheck is sort -c, whose every failure has the status 2.
func (o *sortOptions) runCheck(c *console, args []string) error {
	if len(args) > 1 || o.output != "" {
		return usageErrorf("sort -c checks one input and writes nothing")
	}
	order, err := gnusort.Compile(o.GNU)
	if err := errors.Join(err, o.refuseBeyondLines("-c")); err != nil {
		return asUsage(err)
	}
	files, err := storage.List(args, "", c.report)
	if err != nil {
		return asUsage(err)
	}
	if len(files) != 1 {
		return usageErrorf("sort -c checks one file, and %s has %d", args[0], len(files))
	}
	own := o.settle(1)
	budget := memory.Divide(own.memory, memory.Others{}, 1)
	text, err := split.OpenText(context.Background(), files[0], budget.Tasks/4)
	var disorder *gnusort.Disorder
	if err == nil {
		defer text.Close()
		disorder, err = order.Check(text, int(budget.Longest()))
	}
	switch {
	case err != nil:
		return asUsage(worker.NewFailure(&split.Error{File: files[0].Name, Err: err}, budget).Err(0, 0))
	case disorder == nil:
		return nil
	case o.check == checkAloud:
		c.reportf("%s:%d: disorder: %s", files[0].Name, disorder.Line, disorder.Text)
	}
	return &exitError{status: exitFailed}
}

// runMerge is sort -m, which trusts the order of its inputs.
func (o *sortOptions) runMerge(c *console, args []string) error {
	order, err := gnusort.Compile(o.GNU)
	if err := errors.Join(err, o.refuseBeyondLines("-m"), o.settleFlags()); err != nil {
		return asUsage(err)
	}
	files, err := storage.List(args, o.output, c.report)
	if err != nil {
		return err
	}
	budget := memory.Divide(o.settle(1).memory, memory.Others{}, 1)
	inputs := make([]func() (io.ReadCloser, error), len(files))
	for i, file := range files {
		inputs[i] = func() (io.ReadCloser, error) {
			return split.OpenText(context.Background(), file, (budget.Tasks+budget.Runs)/2/memory.Size(len(files)))
		}
	}
	destination, err := c.create(output.Target{Path: o.output})
	if err != nil {
		return err
	}
	result := output.NewFramed(destination, output.Frame{Codec: output.Codec(o.job.Writing.Compress)})
	w, err := result.Part(0)
	if err != nil {
		return err
	}
	if err := order.Merge(w, inputs, int(budget.Tasks/2), scratch.New(o.tmp).Create); err != nil {
		return worker.NewFailure(err, budget).Err(0, 0)
	}
	return result.Commit()
}
