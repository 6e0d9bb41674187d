package plan

import (
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/gnusort"
)

func (b *builder) sort(s job.Sort) (err error) {
	by := b.query.by
	if err := b.side.Input.checkKeys(by); err != nil {
		return err
	}
	if b.side.Order, err = b.side.addAll(by, expr.AsOrder); err != nil {
		return err
	}
	var lines *Lines
	if by == nil {
		lines = &Lines{Options: s.GNU, Format: b.first().Format}
		if lines.Record, err = b.side.add(expr.Output{Expr: recordNode()}); err != nil {
			return err
		}
	}
	stage, err := b.pass(Sort)
	if err == nil {
		stage.Lines, stage.Unique = lines, s.GNU.Unique
	}
	return err
}

func recordNode() *expr.Node { return expr.FieldNode(column.Field{Kind: column.Record}) }

// rawForm chooses how a last stage holds whole records: once, if the key ends
// with the record's own text.
func (s *Stage) rawForm() Raw {
	if s.Lines == nil {
		return RawValue
	}
	order, _ := gnusort.Compile(s.Lines.Options) // checked when the job was parsed
	switch use, reversed := order.LastResort(); {
	case use && reversed && s.Lines.Format == job.Lines:
		return RawInverted
	case !use || reversed:
		return RawValue
	case !order.HasKeys():
		return RawWhole
	}
	return RawTail
}
