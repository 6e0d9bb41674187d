package engine

import (
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/plan"
	"mrx/internal/value/hive"
	"mrx/split"
)

// reportLostFolders tells of a job that gives whole rows without the columns that only
// their folders hold. Spark and DuckDB would keep those, and a copy cannot get them back.
func (e *Engine) reportLostFolders(p *plan.Plan, input int, files split.List) {
	var lost []string
	for _, name := range varyingFolders(files) {
		if p.OmitsFolder(input, name) {
			lost = append(lost, hint.Value(name))
		}
	}
	if len(lost) > 0 {
		e.process.reportf("the result lacks %s, which only the input's folders hold; mrx run --map '*, NAME' keeps such a column", strings.Join(lost, ", "))
	}
}

// varyingFolders returns the first file's folder columns in which some other file differs, the outermost first.
func varyingFolders(files split.List) (names []string) {
	var first []hive.Column
	varies := map[string]bool{}
	for i, file := range files.All() {
		columns := hive.Columns(file.Name)
		if i == 0 {
			first = columns
		}
		for _, c := range first {
			if other, _ := hive.Find(columns, c.Name); other.Value != c.Value {
				varies[c.Name] = true
			}
		}
	}
	for _, c := range slices.Backward(first) {
		if varies[c.Name] {
			names = append(names, c.Name)
		}
	}
	return names
}
