// Package task holds the rules that both engines follow: how a job's inputs lead
// to its plan, and how its tasks are cut, tried again and accepted.
package task

import (
	"context"
	"errors"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/output/parquet"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/mapstage"
	"mrx/split"
)

// leastSharingMemory is where it starts to pay to unpack an archive on one thread and map it on the others.
const leastSharingMemory = 128 * memory.MiB

// zstdSpillMemory is a task's encoder and decoder of spilled blocks.
const zstdSpillMemory = 1 * memory.MiB

// Sides pairs each of a query's inputs with its files.
func Sides(q *plan.Query, files []split.List) []split.Side {
	sides := make([]split.Side, len(files))
	for i, input := range q.Inputs() {
		sides[i] = split.Side{Rules: split.Rules{Reading: input.Reading, Needs: input.Needs}, List: files[i]}
	}
	return sides
}

// Plan looks at the heads of a job's inputs, measures the right sides of its
// joins, and plans it. It reserves of account what the input and the plan need,
// and divides the rest among at most so many threads and the source.
// limit is the least memory of any process that will map.
func Plan(ctx context.Context, q *plan.Query, source *split.Source, account *memory.Account, threads int, limit memory.Size) (*plan.Plan, memory.Budget, error) {
	if threads > 1 && account.Limit() >= leastSharingMemory {
		source.ShareArchive(ctx)
	}
	account.Reserve(memory.Reserved{Streams: source.Streams(), Held: source.ListMemory()})
	budget := account.Divide(threads)
	source.SetBudget(budget)
	firsts, err := source.Survey(ctx, q.FolderFilter())
	if err != nil {
		budget.Reserved.CopiesTwice = true // a file's head is read by doubling
		return nil, budget, Explain(err, budget)
	}
	// Hash tables for joins get a third of what is left beyond a job's minimum.
	inputs, room := q.Inputs(), (limit-memory.Least*3/4)/3
	for i := range inputs {
		inputs[i].First = firsts[i]
		if !q.MayBeTable(i) {
			continue
		}
		length, records, ok := source.Measure(ctx, i, min(int64(room), mapstage.MostTableBytes))
		if need := mapstage.JoinTableMemory(length+records*source.FolderWidth(i), records); ok && need <= room {
			inputs[i].Table, room = int64(need), room-need
		}
	}
	q.Job.Writing.EncoderMemory = int64(parquet.EncoderMemory(limit))
	p, err := q.Plan(inputs)
	if about, ok := errors.AsType[*plan.InputError](err); ok {
		err = source.BlameInput(about.Input, err)
	}
	if err != nil {
		return nil, budget, err
	}
	source.Offsets = readsOffsets(p)
	account.Reserve(p.Reserved())
	budget = account.Divide(budget.Threads)
	source.SetBudget(budget)
	return p, budget, account.Check()
}

// CodecMemory is what each task needs to compress its output and its runs.
func CodecMemory(j job.Job) memory.Size {
	size := encode.Codec(j.Writing.Compress).Memory()
	if j.SpillCodec == job.SpillZstd {
		size += zstdSpillMemory
	}
	return size
}

func readsOffsets(p *plan.Plan) bool {
	for _, stage := range p.Stages {
		for _, side := range stage.Sides {
			if slices.ContainsFunc(side.Source().Input.Fields, func(f column.Field) bool { return f.Kind == column.Offset }) {
				return true
			}
		}
	}
	return false
}
