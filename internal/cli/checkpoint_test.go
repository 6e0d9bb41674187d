package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"go.uber.org/goleak"

	"mrx/internal/task"
)

// answer is all that a job tells its user.
type answer struct {
	status              int
	out, rejects, notes string
	// counts are those of --stats that do not depend on how the work was done.
	counts string
}

// ask runs a job in this process, at the time that now gives.
func ask(t *testing.T, line string, now func() time.Time) (a answer, stats task.Stats) {
	for _, name := range []string{"out", "rejects", "stats"} {
		check(t, os.RemoveAll(name))
	}
	args, err := shellquote.Split(line + " -o out --stats stats --memory 64M --threads 2")
	check(t, err)
	var stderr strings.Builder
	c := newConsole()
	c.stderr, c.System = &stderr, new(fault).over(c.System)
	c.System.Now = now
	a.status = c.main(context.Background(), args)
	read := func(name string) string {
		data, _ := os.ReadFile(name) // a job that fails leaves none
		return string(data)
	}
	a.out, a.rejects, a.notes = read("out"), read("rejects"), stderr.String()
	if a.status == 0 {
		check(t, json.Unmarshal([]byte(read("stats")), &stats))
		a.counts = fmt.Sprint(stats.RecordsIn, stats.RecordsOut, stats.RecordsSkipped, stats.UnmatchedLeft, stats.UnmatchedRight, stats.Counters)
	}
	return a, stats
}

// askBothWays fails unless a job answers with the checkpoint in dir as it does without.
func askBothWays(t *testing.T, line, dir string) task.Stats {
	t.Helper()
	want, _ := ask(t, line, later)
	got, stats := ask(t, line+" --checkpoint "+dir, later)
	if got != want {
		t.Fatalf("%s\nwith a checkpoint: %.300v\nwithout: %.300v", line, got, want)
	}
	return stats
}

func enterEmptyDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	limit := debug.SetMemoryLimit(-1)
	t.Cleanup(func() { debug.SetMemoryLimit(limit) })
}

func pieces(t *testing.T, dir string) []string {
	found, err := filepath.Glob(dir + "/_[0-9a-f]*")
	check(t, err)
	return found
}

// drawTable has ties, a few bad records, and quoted lines that a split may take for records.
func drawTable(random *rand.Rand) []byte {
	text := []byte("k,n,note\n")
	for range random.IntN(60) {
		n, note := fmt.Sprint(random.IntN(9)), fmt.Sprintf("%x", random.Uint32())
		if random.IntN(40) == 0 {
			n = "bad"
		}
		if random.IntN(4) == 0 {
			note = "\"\n" + strings.Repeat("k1,2,x\n", random.IntN(30)) + "\""
		}
		text = fmt.Appendf(text, "k%d,%s,%s\n", random.IntN(12), n, note)
	}
	return text
}

// change adds, removes, extends or rewrites one of the files.
func change(t *testing.T, random *rand.Rand) {
	name := fmt.Sprintf("in/%d.csv", random.IntN(8))
	old, err := os.ReadFile(name)
	switch kind := random.IntN(6); {
	case kind == 0:
		check(t, os.WriteFile("right.csv", fmt.Appendf(nil, "k,v\nk1,a\nk%d,b\nk99,c\n", random.IntN(10)), 0o666))
	case err != nil:
		check(t, os.WriteFile(name, drawTable(random), 0o666))
	case kind == 1:
		check(t, os.Remove(name))
	case kind == 2:
		check(t, os.WriteFile(name, append(old, "k3,4,more\n"...), 0o666))
	case kind == 3:
		check(t, os.WriteFile(name, append([]byte("n,k,note\n"), "5,k5,other\n"...), 0o666))
	default: // the same size and modification time
		info, err := os.Stat(name)
		check(t, err)
		check(t, os.WriteFile(name, []byte(strings.ReplaceAll(string(old), ",3,", ",7,")), 0o666))
		check(t, os.Chtimes(name, info.ModTime(), info.ModTime()))
	}
}

func TestCheckpointFollowsHistories(t *testing.T) {
	jobs := []string{
		"run --key k --reduce 'sum(n), median(n), first(note), list(file)' --skip-bad 99 --rejects rejects --counter 'big = n > 5'",
		"run --key k --reduce 'sum(n)' --skip-bad 3",
		"run --key k --reduce count --order input",
		"run --key k --map note --order input",
		"run --sample 5 --seed 1 --map k,note",
		"run --map 'k, m = n + 1, line, offset' --limit 70 --skip-bad 99 --rejects rejects",
		"run --map k,note --order k --limit 9",
		"run --map k,note then --key k --reduce 'last(note)'",
		"sort --by k",
		"sort -u -k1,1",
		"describe",
		"join --on k --how left in right.csv",
		"join --on k --how full in right.csv",
	}
	for i, line := range jobs {
		t.Run(line, func(t *testing.T) {
			enterEmptyDirectory(t)
			if !strings.HasPrefix(line, "join") {
				line += " in"
			}
			random := rand.New(rand.NewPCG(18, uint64(i)))
			check(t, os.Mkdir("in", 0o777))
			check(t, os.WriteFile("right.csv", []byte("k,v\nk1,a\n"), 0o666))
			for file := range 4 {
				check(t, os.WriteFile(fmt.Sprintf("in/%d.csv", 2*file+1), drawTable(random), 0o666))
			}
			var resumed int64
			for range 12 {
				resumed += askBothWays(t, line+" --split-size 300", "kept").TasksResumed
				change(t, random)
			}
			if resumed == 0 {
				t.Error("nothing was ever resumed")
			}
		})
	}
}

const smallJob = "run --key k --reduce 'sum(n)' --skip-bad 99 --rejects rejects"

func TestCheckpointMapsOnlyWhatIsNew(t *testing.T) {
	enterEmptyDirectory(t)
	const table = "k,n\na,1\nb,2\n"
	check(t, os.Mkdir("in", 0o777))
	write := func(file int) { check(t, os.WriteFile(fmt.Sprintf("in/%04d.csv", file), []byte(table), 0o666)) }
	for _, c := range []struct{ files, mostRead int }{{4, 1}, {1500, 40}} {
		for file := range c.files {
			write(file)
		}
		askBothWays(t, smallJob+" in", "kept")
		check(t, os.Remove("in/0000.csv"))
		write(c.files)
		stats := askBothWays(t, smallJob+" in", "kept")
		if stats.BytesRead == 0 || stats.BytesRead > int64(c.mostRead*len(table)) {
			t.Errorf("%d bytes were read for one new file in %d", stats.BytesRead, c.files)
		}
		if kept := len(pieces(t, "kept")); int64(kept) != stats.Peers[0].MapTasks || kept > 600 {
			t.Errorf("%d pieces are kept for %d tasks", kept, stats.Peers[0].MapTasks)
		}
	}
}

func TestCheckpointDoubtsAFreshFile(t *testing.T) {
	enterEmptyDirectory(t)
	now := time.Now()
	check(t, os.WriteFile("a.csv", []byte("k,n\na,1\n"), 0o666))
	for _, line := range []string{smallJob + " a.csv", "join --on k a.csv a.csv"} {
		if a, _ := ask(t, line+" --checkpoint kept", func() time.Time { return now }); a.status != 0 || pieces(t, "kept") != nil {
			t.Errorf("%s: %+v, and it kept %q", line, a, pieces(t, "kept"))
		}
	}
}

func TestCheckpointSurvivesDamage(t *testing.T) {
	enterEmptyDirectory(t)
	const count = 16 // pieces of one form, so that each job meets that many faults
	check(t, os.Mkdir("in", 0o777))
	for file := range count {
		check(t, os.WriteFile(fmt.Sprintf("in/%x.csv", file), fmt.Appendf(nil, "k,n\n%x,1\nb,bad\n", file), 0o666))
	}
	line := smallJob + " in --checkpoint kept"
	want, _ := ask(t, line, later)
	kept := pieces(t, "kept")
	var whole [count][]byte
	for i := range whole {
		var err error
		whole[i], err = os.ReadFile(kept[i])
		check(t, err)
	}
	try := func(what string, damage func(i int, data []byte) []byte) {
		for i, data := range whole {
			check(t, os.WriteFile(kept[i], damage(i, slices.Clone(data)), 0o600))
		}
		if got, stats := ask(t, line, later); got != want || stats.TasksResumed != 0 {
			t.Fatalf("%s: %d tasks were resumed, and the answer is %+v", what, stats.TasksResumed, got)
		}
	}
	try("swapped", func(i int, _ []byte) []byte { return whole[i^1] })
	try("cut", func(i int, data []byte) []byte { return data[:(len(data)-1)*i/(count-1)] })
	try("extended", func(i int, data []byte) []byte { return slices.Insert(data, len(data)*i/(count-1), 0xff) })
	for from := 0; from < len(whole[0])+count; from += count {
		try(fmt.Sprint("a bit from byte ", from), func(i int, data []byte) []byte {
			data[(from+i)%len(data)] ^= 1 << (i % 8)
			return data
		})
	}
	if _, stats := ask(t, line, later); stats.TasksResumed != count {
		t.Errorf("%d pieces were mended", stats.TasksResumed)
	}
}

// TestEveryCallOfACheckpointFails strikes each call of a first run and of one
// that resumes. Whatever that leaves, the next run must give the right answer.
func TestEveryCallOfACheckpointFails(t *testing.T) {
	enterFaultDirectory(t)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	small := "run --key k --reduce 'sum(n), median(n)' --skip-bad 9 --rejects rejects --split-size 16K -o out ../right.csv"
	for _, c := range []struct {
		line     string
		kind     faultKind
		resuming bool
	}{
		{small, failOnce, false}, {small, failLasting, false}, {small, shortWrite, false}, {small, interrupt, false},
		{small, failOnce, true}, {small, interrupt, true},
		// These runs spill, so damage to scratch space gets into what is kept.
		{faultJobs["sort"] + " --skip-bad 9", flippedBit, false},
	} {
		if status, said, _ := runFaulty(t, c.line, new(fault)); status != 0 {
			t.Fatal(said)
		}
		right, open, running := files(t), descriptors(t), goleak.IgnoreCurrent()
		line := c.line + " --checkpoint ../kept"
		for at, struck := int64(1), true; struck; at++ {
			if !c.resuming {
				check(t, os.RemoveAll("../kept"))
			}
			f := &fault{kind: c.kind, at: at}
			status, said, want := runFaulty(t, line, f)
			where := fmt.Sprintf("%+v at call %d: exit %d, %q", c, at, status, said)
			if status == 0 {
				want = right
			} else if status != exitFailed || !clearCause[c.kind].MatchString(said) {
				t.Fatalf("%s: the cause is not clear", where)
			}
			if !maps.Equal(files(t), want) {
				t.Fatalf("%s: the files are wrong", where)
			}
			if status, said, _ := runFaulty(t, line, new(fault)); status != 0 || !maps.Equal(files(t), right) {
				t.Fatalf("%s: the next run is wrong, with exit %d, %q", where, status, said)
			}
			if err := goleak.Find(running); err != nil || descriptors(t) > open {
				t.Fatalf("%s: a descriptor is left open, or %v", where, err)
			}
			struck = f.calls.Load() >= at
			if !struck && at == 1 {
				t.Errorf("%+v: no call met the fault", c)
			}
		}
	}
}
