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

func namesTable(args []string) bool {
	return slices.ContainsFunc(args, func(name string) bool { return detect.FormatOfName(name).Delimited() })
}

// runMerge is sort -m, which trusts the order of its inputs.
func (o *sortOptions) runMerge(ctx context.Context, c *console, args []string) error {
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
			return split.OpenText(ctx, file, (budget.Tasks+budget.Runs)/2/memory.Size(len(files)))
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
