package mapstage

import (
	"cmp"
	"context"
	"errors"

	"mrx/internal/base/memory"
	"mrx/internal/logindex"
	"mrx/internal/value/column"
	"mrx/spill"
	"mrx/split"
)

// index packs the lines of a split for a log index.
func (t *Task) index(ctx context.Context, reader *split.Reader, s split.Split) (result Result, err error) {
	run := t.Store.NewWriter(spill.ResultOptions(true, t.Keep))
	packer, err := logindex.NewPacker(run, int(t.Share.Buffer()))
	if err != nil {
		run.Discard()
		return result, err
	}
	timer := timer{Task: t}
	var lines logindex.Lines
	reader.Fields = []column.Field{{Kind: column.Offset}}
	result.Extent, err = reader.Read(ctx, s, func(b *split.Batch) (err error) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		text, file, layout := b.Text()
		if file != lines.Log.Name {
			lines = logindex.Lines{Log: t.Plan.Job.Index.Logs.Find(file), Head: layout.Head}
			if t.Plan.Job.Index.Time != "" {
				if lines.Log.Head != "" {
					layout = reader.LogLayout(file, lines.Log.Head)
				}
				if lines.Timer, err = timer.open(lines.Log, layout); err != nil {
					return b.Blame(longestRecord(&b.Batch), err)
				}
			}
		}
		lines.Text = text
		lines.Offset, _ = b.Columns[0].Num[0].Int64()
		result.Records += int64(b.Len)
		err = packer.Add(lines)
		if _, short := errors.AsType[*memory.ShortError](err); short {
			return b.Blame(longestRecord(&b.Batch), err)
		}
		return err
	})
	if err = cmp.Or(err, packer.Close()); err != nil {
		run.Discard()
		return result, err
	}
	packed, err := run.Close()
	if err == nil {
		result.Runs, result.Rows = []spill.Run{packed}, result.Records
	}
	return result, err
}
