package mapstage

import (
	"errors"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/logindex"
	"mrx/spill"
	"mrx/split"
)

// indexer is the sink that packs lines for a log index. Its rows are the lines' offsets.
type indexer struct {
	*mapper
	run    *spill.Writer
	packer *logindex.Packer
	timer  timer
	lines  logindex.Lines
}

func newIndexer(m *mapper) (_ *indexer, err error) {
	x := &indexer{mapper: m, run: m.Store.NewWriter(spill.ResultOptions(true, m.Keep)), timer: timer{Task: m.Task}}
	if x.packer, err = logindex.NewPacker(x.run, int(m.Share.Buffer())); err != nil {
		x.run.Discard()
	}
	return x, err
}

func (x *indexer) add(rows *expr.Rows) (err error) {
	text, file, layout := x.textBatch.Text()
	if file != x.lines.Log.Name {
		x.lines = logindex.Lines{Log: x.Plan.Job.Index.Logs.Find(file), Head: layout.Head}
		if x.lines.Timer, err = x.timerOf(file, layout); err != nil {
			return err
		}
	}
	x.lines.Text = text
	x.lines.Offset, _ = rows.Columns[0].Num[0].Int64()
	x.result.Rows += int64(rows.Len)
	return x.packer.Add(x.lines)
}

// timerOf returns what computes --time for the current log, or nil without that flag.
func (x *indexer) timerOf(file string, layout job.Layout) (logindex.Timer, error) {
	if x.Plan.Job.Index.Time == "" {
		return nil, nil
	}
	if head := x.lines.Log.Head; head != "" {
		layout = split.RulesOf(&x.Plan.Inputs[0]).LogLayout(file, head)
	}
	return x.timer.open(x.lines.Log, layout)
}

func (x *indexer) finish(bool) ([]spill.Run, error) {
	err := x.packer.Close()
	run, closeErr := x.run.Close()
	return []spill.Run{run}, errors.Join(err, closeErr)
}
