package worker

import (
	"context"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/merge"
	"mrx/spill"
)

// widestMerge is the number of runs beyond which a merge gains from two passes.
const widestMerge = merge.MostRuns / 2

// FanIn is the most runs that every thread can merge at once.
func FanIn(budget memory.Budget) int {
	const fewest = 32
	share := budget.Share()
	room := share.Total - memory.ShareFor(0, share.Longest).Total + share.Longest - merge.Overhead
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
	cursors := memory.Size(merge.Overhead)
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
		room -= cursorSize(in)
		if n >= 2 && room < 0 || n == merge.MostRuns {
			return n
		}
	}
	return len(inputs)
}

// merge runs a reduce or a compaction. Runs that are too many, or too long in
// their records, first take passes of their own.
func (l *Local) merge(ctx context.Context, a task.Attempt, inputs []Input) (task.Result, error) {
	var written int64
	for _, in := range inputs {
		written += in.Run.Records
	}
	pass, room := a, a.Share.Buffer()
	pass.Kind, pass.Done = task.Compact, new(atomic.Int64)
	var between []spill.Run
	defer func() { l.Release(between) }()
	for rest := inputs; fitting(inputs, room) < len(inputs); rest = inputs {
		before := between
		for inputs, between = nil, nil; len(rest) > 0; {
			n := fitting(rest, room)
			merged, err := l.mergeOnce(ctx, pass, rest[:n])
			if err != nil {
				l.Release(before)
				return task.Result{}, err
			}
			inputs, between, rest = append(inputs, Input{Run: merged.Runs[0]}), append(between, merged.Runs[0]), rest[n:]
		}
		l.Release(before)
	}
	result, err := l.mergeOnce(ctx, a, inputs)
	if err != nil || a.Kind != task.Compact {
		return result, err
	}
	if err := spill.CheckCount(written, result.Records); err != nil {
		l.Release(result.Runs)
		return task.Result{}, err
	}
	return result, nil
}

func (l *Local) mergeOnce(ctx context.Context, a task.Attempt, inputs []Input) (task.Result, error) {
	size := 0
	for _, in := range inputs {
		size += int(cursorSize(in))
	}
	region, err := memory.NewRegion(size)
	if err != nil {
		return task.Result{}, err
	}
	defer region.Free()
	buffers := memory.Slice[byte](region, size)
	a.Sources = make([]merge.Source, len(inputs))
	for i, in := range inputs {
		n := int(cursorSize(in)) - merge.SourceOverhead
		a.Sources[i], buffers = merge.Source{Buffer: buffers[:n:n], Range: in.Range}, buffers[n:]
		if a.Sources[i].Reader, err = l.Store.Open(in.Run.ID, in.Range); err != nil {
			return task.Result{}, err
		}
	}
	return l.Runner.Run(ctx, a)
}
