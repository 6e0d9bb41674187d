package engine

import (
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/plan"
	"mrx/split"
)

// reportReading tells what a user might not expect of how the inputs are read.
func (e *Engine) reportReading(p *plan.Plan, inputs []split.List) {
	row := func(text string) string { return hint.Value(strings.TrimRight(text, "\r\n")) }
	for i, files := range inputs[:min(len(inputs), len(p.Inputs))] {
		first := p.Inputs[i].First
		if first.HeaderAssumed {
			e.process.reportf("took the row %s for a header; give --no-header if it is data", row(first.Header))
		}
		if first.Units != "" {
			e.process.reportf("took the row %s for the columns' units, not for a record", row(first.Units))
		}
		e.reportLostFolders(p, i, files)
	}
}
