package reducestage

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/value/gnusort"
	"mrx/merge"
	"mrx/reducestage/emit"
)

// errUnreadable is a fault in reading records that lie in a mapped input.
var errUnreadable = errors.New("an input was cut short or became unreadable while the job ran")

// mergeInto hands the merged records to r, and counts them. They may lie in a mapped input.
func (t *Task) mergeInto(ctx context.Context, sources []merge.Source, r recordSink) (count int64, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			err = errUnreadable
		}
	}()
	merger, err := merge.New(sources)
	if err != nil {
		return 0, err
	}
	if s, selects := r.(*selector); selects {
		if words, only := merger.Words(s.integers); only {
			return t.printIntegers(ctx, words, s.integers, s.emitter)
		}
	}
	for ctx.Err() == nil {
		records, err := merger.Next()
		if len(records) == 0 {
			return count, err
		}
		memory.ExpectRecord(len(records[len(records)-1].Data))
		count += int64(len(records))
		t.Done.Add(int64(len(records)))
		if err := r.add(records); err != nil {
			return count, err
		}
	}
	return count, context.Cause(ctx)
}

// printIntegers writes the plain lines of a sort -n, and counts them.
func (t *Task) printIntegers(ctx context.Context, merger *merge.WordMerger, coder gnusort.Integers, emitter *emit.Emitter) (count int64, _ error) {
	var text []byte
	for ctx.Err() == nil {
		words := merger.Next()
		if len(words) == 0 {
			return count, nil
		}
		count += int64(len(words))
		t.Done.Add(int64(len(words)))
		for some := range slices.Chunk(words, merge.BatchRecords) {
			text = coder.Print(text[:0], some)
			if err := emitter.Text(text, len(some)); err != nil {
				return count, err
			}
		}
	}
	return count, context.Cause(ctx)
}
