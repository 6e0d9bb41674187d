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
func (b *builder) index() (err error) {
	if _, err := b.side.add(expr.Output{Expr: expr.FieldNode(column.Field{Kind: column.Offset})}); err != nil {
		return err
	}
	stage := b.newStage(Map)
	stage.Last = true
	if b.query.time != nil {
		if stage.Finish, err = b.TimeSide(b.first(), b.calendar); err != nil {
			return err
		}
	}
	return b.measure()
}

// TimeSide returns the side that computes an index's --time from records of a layout.
func (p *Plan) TimeSide(layout job.Layout, calendar timestamp.Calendar) (*Side, error) {
	side := (&Plan{Job: p.Job, query: p.query, calendar: p.calendar, markers: p.markers}).newSide(&Input{layout: layout})
	side.From.Input = 0
	side.Spec.Calendar = calendar
	call := *p.query.time // so that a caret points at what the user wrote
	call.Op, call.Func, call.Args = expr.OpCall, "time", []*expr.Node{p.query.time}
	if _, err := side.add(expr.Output{Expr: &call}); err != nil {
		return nil, fmt.Errorf("--time: %w", err)
	}
	return side, nil
}
