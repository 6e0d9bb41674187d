package worker

import (
	"context"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/merge"
	"mrx/reducestage"
	"mrx/spill"
)

// widestMerge is the number of runs beyond which a merge gains from two passes.
const widestMerge = merge.MostRuns / 2

// FanIn is the most runs that every thread can merge at once.
func FanIn(budget memory.Budget) int {
	const fewest = 32
	share := budget.Share()
	room := share.Total - memory.ShareFor(0, share.Longest).Total + share.Longest
	return min(max(int(room/(spill.RecordBlock+merge.SourceOverhead)), fewest), widestMerge)
}

// Window is the memory that the merges of a last stage can spare for finished
// output. A reducer that holds long values may come to need it all.
func Window(budget memory.Budget, stage *plan.Stage, inputs []Input) memory.Size {
	if stage.Streams() || longestBlock(inputs) > spill.RecordBlock {
		return 0
	}
	return max(0, budget.Tasks-memory.Size(budget.Threads)*mergeShare(budget, inputs).Total) * 7 / 8
}

func longestBlock(inputs []Input) (longest memory.Size) {
	for _, in := range inputs {
		longest = max(longest, memory.Size(in.Run.LongestBlock))
	}
	return longest
}

// cursorSize is the memory that a run takes in a merge.
func cursorSize(in Input) memory.Size {
	if !in.Run.NeedsBuffer() {
		return merge.SourceOverhead
	}
	return merge.SourceOverhead + memory.Size(in.Run.LongestBlock)
}

func mergeShare(budget memory.Budget, inputs []Input) memory.Share {
	var cursors memory.Size
	for _, in := range inputs {
		cursors += cursorSize(in)
	}
	share := memory.ShareFor(cursors, max(longestBlock(inputs), budget.Share().Longest))
	share.Total = min(share.Total, budget.Tasks)
	return share
}

// fitting is the number of leading inputs that one merge can take: two at least.
func fitting(inputs []Input, room memory.Size) int {
	for n, in := range inputs {
		if room -= cursorSize(in); n >= 2 && room < 0 || n == merge.MostRuns {
			return n
		}
	}
	return len(inputs)
}

func (l *Local) merge(ctx context.Context, a Attempt, stage *plan.Stage, inputs []Input,
	share memory.Share, keep memory.Size, compressor *encode.Compressor,
) (Result, error) {
	task := reducestage.Task{Plan: l.plan, Stage: stage, Part: a.Part, Limit: a.Limit, Share: share, Keep: keep, Store: l.store, Done: new(atomic.Int64)}
	task.Workspace = &l.Workspace
	var between []spill.Run
	defer func() { l.Release(between) }()
	// Runs that are too many, or too long in their records, take passes of their own.
	for rest := inputs; fitting(inputs, share.Buffer()) < len(inputs); rest = inputs {
		before := between
		for inputs, between = nil, nil; len(rest) > 0; {
			n := fitting(rest, share.Buffer())
			pass, err := l.mergeOnce(ctx, rest[:n], task.Compact)
			if err != nil {
				l.Release(before)
				return Result{}, err
			}
			inputs, between, rest = append(inputs, Input{Run: pass.Run}), append(between, pass.Run), rest[n:]
		}
		l.Release(before)
	}
	task.Done, task.Compressor = a.Done, compressor
	finish := task.Reduce
	if a.Kind == Compact {
		finish = task.Compact
	}
	merged, err := l.mergeOnce(ctx, inputs, finish)
	var result Result
	result.Counters, result.Log = merged.Counters, merged.Log
	if result.Records, result.Rows, result.Unmatched = merged.Records, merged.Rows, merged.Unmatched; err != nil {
		return result, err
	}
	if a.Kind == Compact {
		if err := checkCount(a.Inputs, merged.Records); err != nil {
			between = append(between, merged.Run)
			return result, err
		}
	}
	result.Runs = []spill.Run{merged.Run}
	return result, nil
}

func checkCount(inputs []Input, merged int64) error {
	var written int64
	for _, in := range inputs {
		written += in.Run.Records
	}
	return spill.CheckCount(written, merged)
}

func (l *Local) mergeOnce(ctx context.Context, inputs []Input,
	run func(context.Context, []merge.Source) (reducestage.Result, error),
) (reducestage.Result, error) {
	size := 0
	for _, in := range inputs {
		size += int(cursorSize(in))
	}
	region, err := memory.NewRegion(size)
	if err != nil {
		return reducestage.Result{}, err
	}
	defer region.Free()
	buffers := memory.Slice[byte](region, size)
	sources := make([]merge.Source, len(inputs))
	for i, in := range inputs {
		n := int(cursorSize(in)) - merge.SourceOverhead
		sources[i], buffers = merge.Source{Buffer: buffers[:n:n], Range: in.Range}, buffers[n:]
		if sources[i].Reader, err = l.store.Open(in.Run.ID, in.Range); err != nil {
			return reducestage.Result{}, err
		}
	}
	return run(ctx, sources)
}
