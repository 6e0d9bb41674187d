package plan

import (
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/gnusort"
)

func (b *builder) sort(s job.Sort) {
	by := b.query.by
	b.side.Input.checkKeys(by)
	b.side.Order = b.side.addAll(by, expr.AsOrder)
	var lines *Lines
	if by == nil {
		lines = &Lines{Options: s.GNU, Format: b.first().Format, Record: b.side.addExpr(recordNode())}
	}
	stage := b.pass(Sort)
	stage.Lines, stage.Unique = lines, s.GNU.Unique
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
