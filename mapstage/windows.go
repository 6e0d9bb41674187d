package mapstage

import (
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
	"mrx/spill"
)

// windowKeyer makes the records of a stage with windows, as plan.Window describes them.
type windowKeyer struct {
	*mapper
	buffer *buffer
	totals *combiner // which shares the buffer; nil if there are none
	keys   *groupKeys
	// For each window, one of these encodes its argument:
	states []agg.Combiner
	codes  []rowcode.Encoder

	values   rowcode.Encoder
	pieces   [][]string
	sections []string
	vectors  []*column.Vector
}

func newWindowKeyer(m *mapper) (*windowKeyer, error) {
	windows := m.Stage.Windows
	k := &windowKeyer{mapper: m, keys: newGroupKeys(m.side, m.side.Key), states: make([]agg.Combiner, len(windows)), codes: make([]rowcode.Encoder, len(windows))}
	region, err := m.newRegion(256 * len(windows))
	if err != nil {
		return nil, err
	}
	for i, w := range windows {
		if w.Kind == plan.Running || w.Kind == plan.Moving {
			k.states[i] = w.Reducer.NewCombiner(region, 0)
		}
	}
	if len(m.Stage.Reducers) == 0 {
		k.buffer, err = newBuffer(m.Task, m.Share.Buffer())
	} else if k.totals, err = newCombiner(m); err == nil {
		k.buffer = k.totals.buffer
	}
	return k, err
}

func (k *windowKeyer) add(rows *expr.Rows) error {
	k.pieces = append(k.pieces[:0], k.keys.encode(rows)...)
	if k.totals != nil {
		if err := k.totals.add(rows); err != nil {
			return err
		}
		k.sections = repeat(k.sections, oneByte(plan.RowSection), rows.Len)
		k.pieces = append(k.pieces, k.sections)
	}
	k.pieces = appendOrder(k.pieces, rows, k.side)
	inKey := len(k.pieces)
	for i := range k.Stage.Windows {
		switch w := &k.Stage.Windows[i]; w.Kind {
		case plan.Lag, plan.Lead:
			k.pieces = k.codes[i].Pieces(k.pieces, rows.Columns[w.Arg:][:1], rows.Len)
		case plan.Running, plan.Moving:
			k.vectors = pick(k.vectors[:0], rows, w.Reducer.Args)
			k.pieces = append(k.pieces, k.states[i].Singles(k.vectors, rows.Len))
		case plan.RowNumber, plan.Rank, plan.Total:
		}
	}
	k.vectors = pick(k.vectors[:0], rows, k.side.Values)
	k.pieces = k.values.Pieces(k.pieces, k.vectors, rows.Len)
	if len(k.pieces) == 0 {
		// A row may be nothing but its place, as for a lone row_number().
		k.sections = repeat(k.sections, "", rows.Len)
		k.pieces = append(k.pieces, k.sections)
	}
	return k.buffer.add(rows.Len, k.pieces, inKey)
}

func (k *windowKeyer) finish(failed bool) ([]spill.Run, error) {
	if k.totals != nil {
		return k.totals.finish(failed)
	}
	return k.buffer.finish(failed, nil)
}
