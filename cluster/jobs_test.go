package cluster_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"mrx/cluster"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
	"mrx/spill"
	"mrx/split"
)

// sample is a job with its input.
type sample struct {
	name      string
	job       job.Job
	sides     []string // file names
	splitSize int64
}

// answer is all about a job that must not depend on how it ran.
type answer struct {
	Output, Rejects, Error         string
	RecordsIn, RecordsOut, Skipped int64
	Counters                       map[string]int64
}

func step(s job.Step) job.Step {
	if s.PerKey = job.NoLimit; s.Limit == 0 {
		s.Limit = job.NoLimit
	}
	return s
}

// samples returns a job of each shape, over a table of so many rows.
func samples(t testing.TB, rows int) []sample {
	random := rand.New(rand.NewPCG(1, 2))
	var table, names, events strings.Builder
	table.WriteString("id,user,amount,note\n")
	names.WriteString("user,name\n")
	for i := range rows {
		amount, note := fmt.Sprint(random.IntN(1000)), strings.Repeat("x", random.IntN(120))
		if i%(rows/5) == rows/6 {
			amount = "lots"
		}
		if i%50 == 0 {
			note = "\"looks like\n1,u1,2,a row\n\""
		}
		fmt.Fprintf(&table, "%d,u%d,%s,%s\n", i, random.IntN(rows/4), amount, note)
		fmt.Fprintf(&names, "u%d,n%d\n", i, i)
		fmt.Fprintf(&events, "{\"id\":%d}\n", i)
	}
	events.WriteString(`{"id":0,"late":1}`)
	dir := t.TempDir()
	write := func(name, text string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	in, size := []string{write("table.csv", table.String())}, int64(table.Len()/12)
	sums := step(job.Step{Key: []string{"user"}, Reduce: []string{"n = count, total = sum(amount)"}, Counters: []string{"odd = id % 2 == 1"}})
	return []sample{
		{"group", job.Job{Steps: []job.Step{sums}, SkipBad: 5, KeepRejects: true}, in, size},
		{"bad record", job.Job{Steps: []job.Step{sums}, SkipBad: 3}, in, size},
		{"sort", job.Job{Sort: &job.Sort{By: []string{"text(amount) desc"}}, Writing: job.Writing{Parts: 3}}, in, size},
		{"hashed", job.Job{Steps: []job.Step{sums}, SkipBad: 5, Writing: job.Writing{Parts: 5, PartitionBy: []string{"user"}}}, in, size},
		{"chain", job.Job{SkipBad: 5, Steps: []job.Step{sums, step(job.Step{Key: []string{"n"}, Reduce: []string{"m = median(total)"}, Order: []string{"m desc"}})}}, in, size},
		{"limit", job.Job{Steps: []job.Step{step(job.Step{Map: []string{"id, note"}, Limit: int64(rows / 2)})}}, in, size},
		{"join", job.Job{Join: &job.Join{On: [2][]string{{"user"}, {"user"}}, How: job.Full}}, append(in, write("names.csv", names.String())), size},
		{"lookup", job.Job{Steps: []job.Step{step(job.Step{Join: &job.Join{On: [2][]string{{"user"}, {"user"}}, How: job.Left}, Key: []string{"name"}, Reduce: []string{"count"}})}},
			append(in, write("names.csv", names.String())), size},
		{"late name", job.Job{Steps: []job.Step{
			step(job.Step{Map: []string{"id, late"}, Limit: 7}), step(job.Step{Reduce: []string{"sum(id)"}}),
		}}, []string{write("events.jsonl", events.String())}, int64(events.Len() / 6)},
		{"many runs", job.Job{Sort: &job.Sort{By: []string{"user"}}}, in, size / 20},
		{"many hashed runs", job.Job{Steps: []job.Step{step(job.Step{Map: []string{"id, user"}})}, Writing: job.Writing{Parts: 7, PartitionBy: []string{"user"}}}, in, size / 40},
	}
}

// smallBudget keeps so little in memory that runs lie both there and in files.
func smallBudget() memory.Budget {
	b := memory.Divide(memory.Least, memory.Reserved{}, 2)
	b.Runs = 128 * memory.KiB
	return b
}

func newStore(t testing.TB, budget memory.Budget) *spill.Store {
	space := scratch.New([]string{t.TempDir()})
	return spill.NewStore(job.SpillS2, budget.Index, func() (spill.File, error) { return space.Create() })
}

// staff gives a planned job its workers.
type staff func(*cluster.Job, worker.Setup) error

// parts joins a job's parts, and names those that are hashed.
type parts struct {
	bytes.Buffer
	hashed bool
	last   int
}

func (p *parts) Part(i int) (io.Writer, error) {
	if p.hashed && i != p.last {
		fmt.Fprintln(p, "part", i)
	}
	p.last = i
	return p, nil
}

func (s sample) run(ctx context.Context, t testing.TB, hire staff) (answer, task.Stats) {
	q, err := plan.Parse(s.job, nil)
	check(t, err)
	lists := make([]split.List, len(s.sides))
	for i, name := range s.sides {
		files, err := storage.List([]string{name}, "", func(string) {})
		check(t, err)
		for _, file := range files {
			lists[i].Add(split.File{File: file})
		}
	}
	output, rejects := &parts{hashed: s.job.Writing.PartitionBy != nil}, new(strings.Builder)
	j := cluster.Job{SplitSize: s.splitSize, Output: output, Rejects: rejects, Room: memory.MiB, Store: newStore(t, smallBudget())}
	defer j.Store.Close()
	j.Source = split.NewSource(task.Sides(q, lists), split.Open)
	defer j.Source.Close()
	j.Plan, j.Budget, err = task.Plan(ctx, q, j.Source, memory.NewAccount(8*memory.GiB, memory.Reserved{}), 1, memory.Least)
	check(t, err)

	var stats task.Stats
	if err = hire(&j, worker.Setup{Job: s.job, Inputs: j.Plan.Inputs}); err == nil {
		j.Tracker = progress.New(s.name, j.Peers, 0)
		stats, err = cluster.Run(ctx, j)
	}
	if err != nil {
		return answer{Error: err.Error()}, stats
	}
	return answer{output.String(), rejects.String(), "", stats.RecordsIn, stats.RecordsOut, stats.RecordsSkipped, stats.Counters}, stats
}

// alone is the answer of one worker that takes the input whole.
func (s sample) alone(t testing.TB) answer {
	s.splitSize = 1 << 30
	got, _ := s.run(t.Context(), t, func(j *cluster.Job, setup worker.Setup) error {
		local := worker.NewLocal(j.Plan, smallBudget(), j.Store)
		t.Cleanup(local.Close)
		j.Workers = []worker.Worker{local}
		return nil
	})
	if failed := got.Error != ""; failed != (s.name == "bad record") || !failed && got.RecordsOut == 0 {
		t.Fatalf("%s gives %d records and the error %q", s.name, got.RecordsOut, got.Error)
	}
	return got
}

func expectAnswer(t testing.TB, what string, got, want answer) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		for _, a := range []*answer{&got, &want} {
			a.Output, a.Rejects = fmt.Sprint(len(a.Output), " bytes"), fmt.Sprint(len(a.Rejects), " bytes")
		}
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
