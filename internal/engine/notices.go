package engine

import (
	"maps"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/internal/task"
	"mrx/internal/value/hive"
	"mrx/split"
)

// What a job tells its user beside the result: before it runs, and when it has succeeded.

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

// reportGrowth tells of the files that have grown under the job.
func (e *Engine) reportGrowth(g split.Growth) {
	const outcome = "read to the last record that was whole at the start"
	if g.First == storage.Stdin {
		g.First = "standard input"
	}
	switch {
	case g.Count == 1:
		e.process.reportf("%s grew while the job ran; it was %s", g.First, outcome)
	case g.Count > 1:
		e.process.reportf("%s and %d more grew while the job ran; each was %s", g.First, g.Count-1, outcome)
	}
}

// reportCounts tells what a job has passed over, and its counters.
func (e *Engine) reportCounts(stats task.Stats) {
	for _, p := range stats.Peers {
		if p.Lost != "" {
			e.process.reportf("peer %s was lost, and the others did its work: %s", p.Name, p.Lost)
		}
	}
	if stats.Log != "" {
		e.process.Report("the commands wrote on standard error:\n" + strings.TrimSuffix(stats.Log, "\n"))
	}
	if stats.TitleRows > 0 {
		e.process.reportf("passed over %s above the header", hint.Plural(stats.TitleRows, "title row"))
	}
	if stats.RepeatedHeaders > 0 {
		e.process.reportf("passed over %s", hint.Plural(stats.RepeatedHeaders, "repeated header"))
	}
	if stats.RecordsSkipped > 0 {
		e.process.reportf("skipped %s", hint.Plural(stats.RecordsSkipped, "bad record"))
	}
	if e.Job.Join != nil && stats.UnmatchedLeft+stats.UnmatchedRight > 0 {
		e.process.reportf("unmatched: %s and %s", hint.Plural(stats.UnmatchedLeft, "left row"), hint.Plural(stats.UnmatchedRight, "right row"))
	}
	for _, join := range stats.Joins {
		if e.Job.Join == nil && join.How == job.Inner && join.UnmatchedLeft > 0 {
			e.process.reportf("the join dropped %s without a partner; --how left keeps such rows", hint.Plural(join.UnmatchedLeft, "left row"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stats.Counters)) {
		e.process.reportf("counter %s = %d", name, stats.Counters[name])
	}
}
