package task

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"mrx/internal/plan"
	"mrx/spill"
)

// Kept stands in for a map: it describes the runs of an earlier one. The task's
// one piece then holds those and the rejects, as spill.Store.Export wrote them.
type Kept struct {
	Runs, Rejects []spill.Run
	Sum           uint32 // of the piece, by NewKeptSum
}

// NewKeptSum returns the checksum of what is kept.
func NewKeptSum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// restore copies kept runs into the store. It yields none unless every byte is as it was written.
func (r *Runner) restore(ctx context.Context, a Attempt) (result Result, err error) {
	piece := a.Split.Pieces[0]
	opened, err := a.Open(ctx, piece)
	if err != nil {
		return result, err
	}
	defer opened.Close()
	sum := NewKeptSum()
	data := bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(opened, 0, piece.End), sum), spill.OutputBlock)

	stage := r.Plan.Stages[a.Stage]
	options := spill.ResultOptions(stage.Last, a.Keep)
	options.Sorted = stage.Shape != plan.Map
	result.Runs, err = r.importRuns(ctx, data, a.Kept.Runs, options)
	if err == nil {
		result.Rejects, err = r.importRuns(ctx, data, a.Kept.Rejects, spill.ResultOptions(false, a.Keep))
	}
	if err == nil && sum.Sum32() != a.Kept.Sum {
		err = errors.New("it has the wrong checksum")
	}
	if err != nil {
		r.Release(result.Runs)
		r.Release(result.Rejects)
		// Damage here is not the worker's, and another attempt would meet it too.
		return Result{}, fmt.Errorf("restoring %s: %s", piece.File.Name, err.Error())
	}
	return result, nil
}

// importRuns returns the first few with an error.
func (r *Runner) importRuns(ctx context.Context, data io.Reader, runs []spill.Run, options spill.Options) (copies []spill.Run, _ error) {
	for _, run := range runs {
		if ctx.Err() != nil {
			return copies, context.Cause(ctx)
		}
		if options.Sorted {
			// A small run has small blocks, so that it can be divided among the ranges.
			options.BlockSize = min(max(run.LongestBlock, 1), spill.RecordBlock)
		}
		w := r.Store.NewWriter(options)
		if err := w.Import(data, run); err != nil {
			w.Discard()
			return copies, err
		}
		copied, err := w.Close()
		if err != nil {
			return copies, err
		}
		copied.Records = run.Records
		copies = append(copies, copied)
	}
	return copies, nil
}
