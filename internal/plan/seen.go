package plan

import (
	"fmt"
	"slices"

	"mrx/internal/base/hint"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

// CheckSeen fails if a side of the first stage reads a name that no JSON or
// logfmt record has had. seen is indexed as the side's Fields are.
func (p *Plan) CheckSeen(side int, seen []bool) error {
	first := p.Firsts[side]
	if first.Format != job.JSONL && first.Format != job.Logfmt {
		return nil
	}
	for at, field := range p.Stages[0].Sides[side].Input.Fields {
		if field.Kind == column.Name && !seen[at] {
			return fmt.Errorf("no record has %s%s", hint.Value(field.Name), hint.DidYouMean(field.Name, slices.Concat(first.Paths, first.Names)))
		}
	}
	return nil
}
