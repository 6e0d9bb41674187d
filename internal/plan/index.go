package plan

import (
	"fmt"

	"mrx/internal/expr"
	"mrx/internal/job"
)

// index plans one stage, whose result is the packed lines. Its side only says
// what --time needs, since that is bound anew to the fields of each file.
func (b *builder) index() (err error) {
	if b.Job.Index.Time != "" {
		if b.side, err = b.TimeSide(b.Firsts[0]); err != nil {
			return err
		}
	}
	b.newStage(Map).Last = true
	return nil
}

// TimeSide returns the side that computes an index's --time from records of a layout.
func (p *Plan) TimeSide(layout job.Layout) (*Side, error) {
	side := (&builder{Plan: p}).newSide(&Input{layout: layout})
	// It is read alone first, so that a caret points at what the user wrote.
	n, err := expr.Parse(p.Job.Index.Time)
	if err == nil {
		_, err = side.add(expr.Output{Expr: n})
	}
	if err == nil {
		n, err = expr.Parse("time(" + p.Job.Index.Time + ")")
	}
	if side.Spec.Outputs, side.Types = nil, nil; err == nil {
		_, err = side.add(expr.Output{Expr: n})
	}
	if err != nil {
		return nil, fmt.Errorf("--time: %w", err)
	}
	return side, nil
}
