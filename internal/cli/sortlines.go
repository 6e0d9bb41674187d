package cli

import (
	"context"
	"errors"
	"io"
	"iter"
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
	limit := o.settle(1).memory
	if err := o.checkScratch(); err != nil {
		return err
	}
	var files split.List
	count := 0
	if err := storage.Each(args, o.output, c.report, func(file storage.File) { files.Add(split.File{File: file}); count++ }); err != nil {
		return err
	}
	const perInput = 16
	others := o.others(c)
	others.Held += files.Memory() + perInput*memory.Size(count)
	if err := others.Check(limit); err != nil {
		return err
	}
	budget := memory.Divide(limit, others, 1)
	next, stop := iter.Pull2(files.All())
	defer stop()
	inputs := slices.Repeat([]func() (io.ReadCloser, error){func() (io.ReadCloser, error) {
		_, file, _ := next()
		return split.OpenText(ctx, file.File, (budget.Tasks+budget.Runs)/2/memory.Size(min(count, gnusort.MostOpen)))
	}}, count)
	destination, err := c.create(output.Target{Path: o.output, Scratch: scratch.New(o.tmp)})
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
