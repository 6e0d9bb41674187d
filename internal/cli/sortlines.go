package cli

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/value/gnusort"
	"mrx/mapstage"
	"mrx/split"
	"mrx/split/detect"
)

// widestMerge is the most inputs that sort -m has open.
const widestMerge = 16

func namesTable(args []string) bool {
	return slices.ContainsFunc(args, func(name string) bool { return detect.FormatOfName(name).Delimited() })
}

// runMerge is sort -m, which trusts the order of its inputs.
func (o *sortOptions) runMerge(ctx context.Context, c *console, args []string) error {
	order, err := gnusort.Compile(o.GNU)
	if err := errors.Join(err, o.refuseBeyondLines("-m"), o.settleFlags()); err != nil {
		return asUsage(err)
	}
	if o.job.Writing.Named == job.JSON {
		return plan.ErrLinesAsArray
	}
	limit := o.confine(c)
	if err := o.checkScratch(); err != nil {
		return err
	}
	files, err := o.listLocal(c, args, o.output)
	if err != nil {
		return err
	}
	const perInput = 16
	others := o.others(c)
	others.Held += files.Memory() + perInput*memory.Size(files.Len())
	if err := others.Check(limit); err != nil {
		return err
	}
	budget := memory.Divide(limit, others, 1)
	atOnce := max(2, min(widestMerge, files.Len(), spareDescriptors()))
	next, stop := iter.Pull(files.Stored)
	defer stop()
	inputs := slices.Repeat([]func() (io.ReadCloser, error){func() (io.ReadCloser, error) {
		file, _ := next()
		return split.Rules{Reading: o.job.Reading}.OpenText(ctx, file, (budget.Tasks+budget.Runs)/2/memory.Size(atOnce))
	}}, files.Len())
	destination, err := c.create(output.Target{Path: o.output, Scratch: scratch.New(o.tmp)})
	if err != nil {
		return err
	}
	result := output.NewFramed(destination, output.Frame{Codec: output.Codec(o.job.Writing.Compress)})
	w, err := result.Part(0)
	if err != nil {
		return err
	}
	if err := order.Merge(w, inputs, atOnce, int(budget.Tasks/2), scratch.New(o.tmp)); err != nil {
		if short, ok := errors.AsType[*memory.ShortError](err); ok {
			short.AtOnce = atOnce
		}
		return mapstage.NewFailure(err, budget.Explain).Err(0, 0)
	}
	if err := result.Commit(); err != nil {
		return err
	}
	reportGrowth(c, files)
	return nil
}
