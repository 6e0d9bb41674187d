// Package reducestage runs reduce tasks. Each merges one range of keys from a
// stage's runs, and writes the rows that come of it as one run of the result.
// No key needs memory in proportion to its records.
package reducestage

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/command"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/merge"
	"mrx/reducestage/emit"
	"mrx/spill"
)

// Task is one attempt at a range of keys.
type Task struct {
	Plan  *plan.Plan
	Stage *plan.Stage
	Part  int   // of the output, to which the rows go
	Limit int64 // of rows

	Share     memory.Share
	Keep      memory.Size // see spill.Options
	Store     *spill.Store
	Workspace *command.Workspace
	// Compressor is for a last stage's result, or nil.
	Compressor *encode.Compressor
	// Done grows by the records as they are merged.
	Done *atomic.Int64
}

// Result is what a task did. If it failed, the counts say how far it got.
type Result struct {
	Run     spill.Run
	Records int64 // merged
	Rows    int64
	// Unmatched counts a join's left and right rows that have no partner.
	Unmatched [2]int64
	command.Report
}

// recordSink takes merged records, which are valid only during the call.
type recordSink interface {
	add(records []merge.Record) error
}

// reducer makes rows of merged records.
type reducer interface {
	recordSink
	finish() error
	release()
}

// Reduce writes the result for the records of sources.
func (t *Task) Reduce(ctx context.Context, sources []merge.Source) (result Result, err error) {
	w := t.Store.NewWriter(spill.ResultOptions(t.Stage.Last, t.Keep))
	emitter := emit.New(t.Plan, t.Stage, w, t.Limit, t.Share.Longest, t.Compressor)
	switch {
	case t.Stage.Piping != nil:
		err = t.pipe(ctx, sources, emitter, &result)
	case t.Stage.Folders != nil:
		err = t.writeFolders(ctx, sources, w, &result)
	default:
		err = t.reduce(ctx, sources, emitter, &result)
	}
	result.Rows += emitter.Count()
	if err == nil || errors.Is(err, emit.ErrFull) {
		err = emitter.Close()
	}
	if err != nil {
		w.Discard()
		return result, err
	}
	result.Run, err = w.Close()
	return result, err
}

func (t *Task) reduce(ctx context.Context, sources []merge.Source, emitter *emit.Emitter, result *Result) error {
	r, err := t.newReducer(emitter, result)
	if err != nil {
		return err
	}
	defer r.release()
	if result.Records, err = t.mergeInto(ctx, sources, r); err != nil {
		return err
	}
	if g, groups := r.(*grouper); groups && result.Records == 0 {
		return g.pad()
	}
	return r.finish()
}

// pad is finish for a task with no records.
func (g *grouper) pad() error {
	for keys := range slices.Chunk(g.Stage.Finish.Padding, g.atOnce) {
		g.keys = append(g.keys, keys...)
		if err := g.writeRows(); err != nil {
			return err
		}
	}
	return g.finish()
}

func (t *Task) newReducer(emitter *emit.Emitter, result *Result) (reducer, error) {
	switch {
	case t.Stage.Windows != nil:
		return newWindower(t, emitter)
	case t.Stage.Shape == plan.Group:
		return newGrouper(t, emitter)
	case t.Stage.Shape == plan.Join:
		return newJoiner(t, emitter, &result.Unmatched), nil
	default:
		return newSelector(t.Stage, emitter), nil
	}
}

// Compact merges sources into one sorted run, for a stage that has too many.
func (t *Task) Compact(ctx context.Context, sources []merge.Source) (result Result, err error) {
	w := t.Store.NewWriter(spill.Options{BlockSize: spill.RecordBlock, Sorted: true, Keep: t.Keep})
	result.Records, err = t.mergeInto(ctx, sources, runSink{w})
	if err != nil {
		w.Discard()
		return result, err
	}
	result.Run, err = w.Close()
	return result, err
}

// runSink writes records as they are.
type runSink struct{ *spill.Writer }

func (w runSink) add(records []merge.Record) error {
	for _, r := range records {
		w.AppendPair(r.Data, int(r.KeyLen))
	}
	return w.Err()
}
