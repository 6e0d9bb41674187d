package mapstage

import (
	"cmp"
	"context"

	"mrx/internal/logindex"
	"mrx/internal/value/column"
	"mrx/spill"
	"mrx/split"
)

// index packs the lines of a split for a log index.
func (t *Task) index(ctx context.Context, reader *split.Reader, s split.Split) (result Result, err error) {
	run := t.Store.NewWriter(spill.ResultOptions(true, t.Keep))
	packer, err := logindex.NewPacker(run, int(t.Share.Buffer()), t.Plan.Job.Year)
	if err != nil {
		run.Discard()
		return result, err
	}
	timer := timer{Task: t}
	reader.Fields = []column.Field{{Kind: column.Offset}}
	result.Extent, err = reader.Read(ctx, s, func(b *split.Batch) (err error) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		text, file, layout := b.Text()
		lines := logindex.Lines{Source: file, Text: text}
		lines.Offset, _ = b.Columns[0].Num[0].Int64()
		if t.Plan.Job.Index.Time != "" {
			if lines.Times, err = timer.times(lines, b.Len, layout.Fields); err != nil {
				return b.Blame(longestRecord(&b.Batch), err)
			}
		}
		result.Records += int64(b.Len)
		return packer.Add(lines)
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
