package plan

import (
	"fmt"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/timestamp"
)

// index plans one stage, whose result is the packed lines. Its side reads where
// each line starts. Its Finish only says what --time needs, since that is bound
// anew to the fields of each file.
func (b *builder) index() {
	b.side.addExpr(expr.FieldNode(column.Field{Kind: column.Offset}))
	stage := b.newStage(Map)
	stage.Last = true
	if b.query.time != nil {
		stage.Finish = must(b.TimeSide(b.first(), b.spec.Calendar))
	}
	b.measure()
}

// TimeSide returns the side that computes an index's --time from records of a layout.
func (p *Plan) TimeSide(layout job.Layout, calendar timestamp.Calendar) (*Side, error) {
	side := (&Plan{Job: p.Job, query: p.query, spec: p.spec}).newSide(&Input{layout: layout})
	side.From.Input, side.Spec.Calendar = 0, calendar
	if err := attempt(func() { side.addExpr(callAt(p.query.time, "time", p.query.time)) }); err != nil {
		return nil, fmt.Errorf("--time: %w", err)
	}
	return side, nil
}
