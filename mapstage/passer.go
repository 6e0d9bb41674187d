package mapstage

import (
	"errors"

	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/reducestage/emit"
	"mrx/spill"
)

// passer writes the rows of a stage that only maps.
type passer struct {
	*mapper
	run     *spill.Writer
	emitter *emit.Emitter
	values  []*column.Vector
}

func newPasser(m *mapper) *passer {
	run := m.Store.NewWriter(spill.ResultOptions(m.Stage.Last, m.Keep))
	return &passer{mapper: m, run: run, emitter: emit.New(m.Plan, m.Stage, run, m.Limit, m.Share.Longest, m.Compressor)}
}

func (p *passer) add(rows *expr.Rows) (err error) {
	if p.lastRecord != plan.None {
		return nil
	}
	p.values = pick(p.values[:0], rows, p.side.Values)
	if p.Stage.Raw == plan.NotRaw {
		err = p.emitter.Rows(p.values, 0, rows.Len)
	} else {
		err = p.emitter.Records(p.values[0].Text)
	}
	written := p.emitter.Count() - p.result.Rows
	p.result.Rows += written
	if errors.Is(err, emit.ErrFull) {
		// The batch is seen to its end, to learn of the bad records before this one.
		p.lastRecord, err = int(rows.Records[max(0, written-1)]), nil
	}
	return err
}

func (p *passer) addLines(lines []string) error {
	err := p.emitter.Lines(lines)
	p.result.Rows = p.emitter.Count()
	return err
}

func (p *passer) finish(bool) ([]spill.Run, error) {
	err := p.emitter.Close()
	run, closeErr := p.run.Close()
	return []spill.Run{run}, errors.Join(err, closeErr)
}
