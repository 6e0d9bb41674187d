package plan

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/job"
)

var update = flag.Bool("update", false, "write testdata/plans.txt anew")

var layouts = map[string]job.Layout{
	"trades.csv":  {Format: job.CSV, Sep: ",", Newline: '\n', Width: 4, Header: "sym,day,price,qty\n", Names: []string{"sym", "day", "price", "qty"}},
	"sectors.tsv": {Format: job.TSV, Sep: "\t", Newline: '\n', Width: 3, Header: "sym\tsector\tday\n", Names: []string{"sym", "sector", "day"}},
	"bare.csv":    {Format: job.CSV, Sep: ";", Newline: '\n', Width: 3},
	"a.jsonl":     {Format: job.JSONL, Newline: '\n', Names: []string{"sym", "req", "tags"}},
	"a.txt":       {Format: job.Text, Newline: '\n', Width: 2},
	"lines":       {Format: job.Lines, Newline: '\n'},
}

// jobOf reads a command line in which every flag has a value. The right sides of
// joins follow the input, and one that is TSV fits in memory.
func jobOf(t *testing.T, line string) (j job.Job, firsts []job.Layout) {
	words, err := shellquote.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	step, join, sort := &job.Step{PerKey: job.NoLimit, Limit: job.NoLimit}, &job.Join{How: job.Inner}, new(job.Sort)
	endStep := func() {
		if join.On[1] == nil {
			join.On[1] = join.On[0]
		}
		if words[0] == "run" && (join.On[0] != nil || join.AsOf != "") {
			step.Join, join = join, &job.Join{How: job.Inner}
		}
		j.Steps, *step = append(j.Steps, *step), job.Step{PerKey: job.NoLimit, Limit: job.NoLimit}
	}
	for i := 1; i < len(words); i++ {
		if words[i] == "then" {
			endStep()
			continue
		}
		if layout, isInput := layouts[words[i]]; isInput {
			firsts = append(firsts, layout)
			continue
		}
		name, value := words[i], words[i+1]
		i++
		lists := map[string]*[]string{
			"--where": &step.Where, "--counter": &step.Counters, "--key": &step.Key, "--map": &step.Map, "--reduce": &step.Reduce,
			"--sort-values": &step.SortValues, "--order": &step.Order, "--by": &sort.By, "-k": &sort.GNU.Keys,
			"--drop": &step.Drop, "--rename": &step.Rename, "--on": &join.On[0], "--right-on": &join.On[1], "--partition-by": &j.Writing.PartitionBy,
		}
		texts := map[string]*string{
			"--as-of": &join.AsOf, "--map-cmd": &step.MapCmd, "--reduce-cmd": &step.ReduceCmd, "--how": (*string)(&join.How), "--to": (*string)(&j.Writing.Format),
		}
		if list := lists[name]; list != nil {
			*list = append(*list, value)
		} else if text := texts[name]; text != nil {
			*text = value
		} else if _, err := fmt.Sscan(value, map[string]*int64{"--limit": &step.Limit, "--per-key": &step.PerKey, "--sample": &step.Sample}[name]); err != nil {
			t.Fatalf("%s %s: %v", name, value, err)
		}
	}
	if j.Writing.PartitionBy != nil {
		j.Writing.Parts = 4
	}
	endStep()
	switch words[0] {
	case "sort":
		j.Sort, j.Steps = sort, nil
	case "join":
		j.Join, j.Steps = join, nil
	}
	return j, firsts
}

func planOf(t *testing.T, line string) (*Plan, error) {
	j, firsts := jobOf(t, line)
	q, err := Parse(j, nil)
	if err != nil {
		return nil, err
	}
	inputs := q.Inputs()
	for i := range inputs {
		inputs[i].First = firsts[i]
		if q.MayBeTable(i) && firsts[i].Format == job.TSV {
			inputs[i].Table = 1000
		}
	}
	return q.Plan(inputs)
}

func describe(p *Plan) string {
	var b strings.Builder
	for _, input := range p.Inputs {
		n := input.Needs
		names, numeric := slices.Sorted(slices.Values(n.Names)), slices.Compact(n.Numeric)
		fmt.Fprintf(&b, "needs names %q optional %q position %d numeric %v all %t\n", names, n.Optional, n.MaxPosition, numeric, n.AllFields)
	}
	for i, stage := range p.Stages {
		fmt.Fprintf(&b, "stage %d: %s\n", i+1, stage.explain())
		for _, side := range stage.Sides {
			fmt.Fprintf(&b, "  reads %d fields; key [%s] values [%s]\n", len(side.Input.Fields), side.explain(side.Key), side.explain(side.Values))
		}
	}
	last := p.Stages[len(p.Stages)-1]
	fmt.Fprintf(&b, "writes %s %q raw %d after %q\n", p.Style.Format, p.Style.Names, last.Raw, p.Preamble)
	return b.String()
}

// TestPlans holds the plan of each job in testdata/plans.txt, so that a change to the planner shows as a diff.
func TestPlans(t *testing.T) {
	const path, prompt = "testdata/plans.txt", "$ mrx "
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, entry := range strings.Split(string(text), prompt)[1:] {
		line, want, _ := strings.Cut(entry, "\n")
		var got string
		if p, err := planOf(t, line); err != nil {
			got = err.Error() + "\n\n"
		} else {
			got = describe(p) + "\n"
		}
		if all.WriteString(prompt + line + "\n" + got); got != want && !*update {
			t.Errorf("mrx %s is planned as\n%swant\n%s", line, got, want)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(all.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
