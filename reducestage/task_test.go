package reducestage_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/value/gnusort"
	"mrx/spill"
)

func TestShapes(t *testing.T) {
	const input = "k,v\nb,1\na,5\nb,3\n,2\na,5\n10,\n9,4\n"
	for want, j := range map[string]job.Job{
		"9,4,1\n10,,0\na,10,1\nb,4,2\n,2,1\n": step(job.Step{Key: list("k"), Reduce: list("sum(v), distinct(v)")}),
		"0,,\n":                               step(job.Step{Where: list("v > 9"), Reduce: list("count, max(v), median(v)")}),
		"9,1\n10,1\n":                         step(job.Step{Key: list("k"), Reduce: list("count"), Limit: 2}),
		"9,4\n10,\na,5\nb,3\n,2\n":            step(job.Step{Key: list("k"), SortValues: list("v desc"), PerKey: 1}),
		"a,5\n9,4\nb,3\n,2\nb,1\n10,\n":       {Sort: &job.Sort{By: list("v desc"), GNU: gnusort.Options{Unique: true}}},
		",2\n10,\n9,4\na,5\na,5\nb,1\nb,3\n":  {Sort: &job.Sort{}},
	} {
		b := newBench(t, j, input)
		if got, result := b.reduce(b.mapAll()); got != want || result.Rows != int64(strings.Count(want, "\n")) {
			t.Errorf("got %q, counted as %d rows; want %q", got, result.Rows, want)
		}
	}
}

// Each side has more rows of one key than a task may hold.
func TestJoinOfHotKeys(t *testing.T) {
	const hot = 30_000
	rights := func(format string) string { return lines(hot, func(i int) string { return fmt.Sprintf(format, i) }) }
	left, right := "k,l\nboth,x\n,empty\nleft,y\nboth,z\n", "k,r\n"+rights("both,%d\n")+rights("right,%d\n")
	paired := rights("both,x,%d\n") + rights("both,z,%d\n")
	for how, want := range map[job.JoinKind]string{
		job.Inner: paired,
		job.Left:  paired + "left,y,\n,empty,\n",
		job.Full:  paired + "left,y,\n" + rights("right,,%d\n") + ",empty,\n",
		job.Anti:  "left,y\n,empty\n",
	} {
		b := newBench(t, job.Job{Join: &job.Join{On: [2][]string{{"k"}, {"k"}}, How: how}}, left, right)
		if got, result := b.reduce(b.mapAll()); got != want || result.Unmatched != [2]int64{2, hot} {
			t.Errorf("%s: %d bytes with %v unmatched; want %d", how, len(got), result.Unmatched, len(want))
		}
	}
}

func TestListLongerThanMemory(t *testing.T) {
	const n = 100_000
	input := "k,v\na,1\nz,2\n" + lines(n, func(i int) string { return fmt.Sprintf("hot,%d\n", n-i) })
	values := strings.TrimSuffix(lines(n, func(i int) string { return fmt.Sprint(n-i, ",") }), ",")
	b := newBench(t, step(job.Step{Key: list("k"), Reduce: list("list(v), median(v)")}), input)
	runs := b.mapAll()
	want := "a,1,1\nhot,\"" + values + "\",50000.5\nz,2,2\n"
	if got, _ := b.reduce(runs); got != want || len(runs) < 3 {
		t.Errorf("%d bytes from %d runs, want %d", len(got), len(runs), len(want))
	}

	compacted, err := b.task().Compact(t.Context(), b.sources(runs[:2]))
	b.must(err)
	if got, _ := b.reduce(append([]spill.Run{compacted.Run}, runs[2:]...)); got != want {
		t.Error("merging two runs beforehand changes the result")
	}

	b = newBench(t, step(job.Step{Key: list("k"), Reduce: list("len(list(v))")}), input)
	_, err = b.task().Reduce(t.Context(), b.sources(b.mapAll()))
	if short, ok := errors.AsType[*memory.ShortError](err); !ok || int(short.Need) != len(values) {
		t.Errorf("a list of %d bytes that is used further: %v", len(values), err)
	}
}

// Keys that never repeat make the combiner give its table up, in the middle of
// the records of a key that does.
func TestStatesKeepTheirOrderWhenCombiningStops(t *testing.T) {
	const n = 400_000
	input := "k,v\n" + lines(n, func(i int) string {
		if i%100 == 0 {
			return fmt.Sprintf("0,%d\n", i)
		}
		return fmt.Sprintf("%d,x\n", i)
	})
	for _, buffer := range []memory.Size{memory.MiB, 256 * memory.MiB} {
		b := newBench(t, step(job.Step{Key: list("k"), Reduce: list("count, first(v), last(v)"), Limit: 2}), input)
		b.share = memory.ShareFor(buffer, 0)
		if got, _ := b.reduce(b.mapAll()); got != "0,4000,0,399900\n1,1,x,x\n" {
			t.Errorf("with %s: %q", buffer, got)
		}
	}
}

func TestCancelledTaskFails(t *testing.T) {
	b := newBench(t, job.Job{Sort: &job.Sort{}}, "k\n1\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.task().Reduce(ctx, b.sources(b.mapAll())); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// What is left is an allocation or two for each block and each run.
func TestNoAllocationPerRecord(t *testing.T) {
	const few, many = 10_000, 60_000
	for name, j := range map[string]job.Job{
		"sort":      {Sort: &job.Sort{}},
		"sort --by": {Sort: &job.Sort{By: list("v desc, k")}},
		"few keys":  step(job.Step{Key: list("substr(k, 1, 4)"), Reduce: list("count, sum(v * 2), max(v)"), Where: list("v > 1")}),
		"many keys": step(job.Step{Key: list("k, v"), Reduce: list("count, sum(v), first(k)")}),
		"streamed":  step(job.Step{Key: list("substr(k, 1, 4)"), Reduce: list("median(v), distinct(k)")}),
	} {
		allocations := func(records int) float64 {
			b := newBench(t, j, "k,v\n"+lines(records, func(i int) string { return fmt.Sprintf("key%d,%d.25\n", i*7919%records, i%1000) }))
			return testing.AllocsPerRun(1, func() { b.reduce(b.mapAll()) })
		}
		if each := (allocations(many) - allocations(few)) / (many - few); each > 0.05 {
			t.Errorf("%s: %.3f allocations for each record", name, each)
		}
	}
}
