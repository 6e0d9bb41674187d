package cli

import (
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

	"go.uber.org/goleak"

	"mrx/internal/task"
)

// enterWithLongInput adds ../long.csv, which is reduced in several ranges. A third of its rows have one key.
func enterWithLongInput(t *testing.T) {
	enterFaultDirectory(t)
	limit := debug.SetMemoryLimit(-1)
	t.Cleanup(func() { debug.SetMemoryLimit(limit) })
	random, text := rand.New(rand.NewPCG(3, 4)), []byte("k,n,pad\n")
	for i := range 1600 {
		key := random.IntN(5000)
		if i%3 == 0 {
			key = 3
		}
		text = fmt.Appendf(text, "k%d,%d,%s\n", key, i, strings.Repeat(fmt.Sprintf("%x", random.Uint64()), 20))
	}
	check(t, os.WriteFile("../long.csv", text, 0o666))
}

// outcome runs a job, and returns its result with the parts joined, since those may be cut anywhere.
func outcome(t *testing.T, line string, f *fault) (status int, said string, result map[string]string, stats task.Stats) {
	status, said, _ = runFaulty(t, line+" --stats ../stats", f)
	if status == 0 {
		data, err := os.ReadFile("../stats")
		check(t, err)
		check(t, json.Unmarshal(data, &stats))
	}
	result = files(t)
	for _, name := range slices.Sorted(maps.Keys(result)) {
		if strings.HasPrefix(name, "parts/part-") {
			result["parts"], result[name] = result["parts"]+strings.TrimPrefix(result[name], "k,n,pad\n"), ""
		}
	}
	if status == 0 {
		result["counts"] = fmt.Sprint(stats.RecordsIn, stats.RecordsOut, stats.UnmatchedLeft, stats.UnmatchedRight)
	}
	return status, said, result, stats
}

func resumedOutput(stats task.Stats) bool { return stats.TasksResumed > stats.Peers[0].MapTasks }

// TestEveryCallOfKeptOutputFails strikes each call of a job twice running, and then resumes it.
func TestEveryCallOfKeptOutputFails(t *testing.T) {
	enterWithLongInput(t)
	for line, kinds := range map[string][]faultKind{
		"sort --by k -o out ../long.csv":                                    {failOnce, shortWrite, interrupt},
		"sort --by k --parts 4 -o parts ../long.csv":                        {failOnce, interrupt},
		"run --map '*' --order n --limit 1500 --to json -o out ../long.csv": {failLasting},
		"run --partition-by n --parts 3 -o parts ../long.csv":               {failLasting},
	} {
		_, _, right, _ := outcome(t, line, new(fault))
		open, running, resumed := descriptors(t), goleak.IgnoreCurrent(), 0
		line += " --checkpoint ../kept"
		for _, kind := range kinds {
			for at, struck := int64(1), true; struck; at++ {
				check(t, os.RemoveAll("../kept"))
				struck = false
				for _, f := range []*fault{{kind: kind, at: at}, {kind: kind, at: at/4 + 1}, {}} {
					status, said, got, stats := outcome(t, line, f)
					where := fmt.Sprintf("%s, %s at call %d, now %d: exit %d, %q", line, kind, at, f.at, status, said)
					switch untouched := map[string]string{".": "", "tmp": "", "out": "old\n"}; {
					case status != 0 && (f.at == 0 || status != exitFailed || !clearCause[kind].MatchString(said)):
						t.Fatalf("%s: the cause is not clear", where)
					case status != 0 && !maps.Equal(got, untouched), status == 0 && !maps.Equal(got, right):
						t.Fatalf("%s: the files are wrong; there are %q", where, slices.Sorted(maps.Keys(got)))
					case status == 0 && resumedOutput(stats):
						resumed++
					}
					struck = struck || f.at == at && f.calls.Load() >= at
				}
				if err := goleak.Find(running); err != nil || descriptors(t) > open {
					t.Fatalf("%s, %s at call %d: a descriptor is left open, or %v", line, kind, at, err)
				}
			}
		}
		if left, _ := filepath.Glob("../kept/_output/*"); resumed == 0 || left != nil {
			t.Errorf("%s: its output was resumed %d times, and %q is left", line, resumed, left)
		}
	}
}

// leaveOutput makes a job fail as early as it can with some output kept, and returns those files.
func leaveOutput(t *testing.T, line, dir string) []string {
	for at := int64(1); ; at++ {
		check(t, os.RemoveAll(dir))
		if status, _, _, _ := outcome(t, line, &fault{kind: failLasting, at: at}); status == 0 {
			t.Fatalf("%s keeps no output", line)
		}
		inside, _ := filepath.Glob(dir + "/_output/*")
		beside, _ := filepath.Glob(".mrx-kept-*/*")
		if _, err := os.Stat(dir + "/_" + strings.Repeat("0", 48)); err == nil {
			return append(inside, beside...)
		}
	}
}

func TestKeptOutputServesOnlyAsItWas(t *testing.T) {
	enterWithLongInput(t)
	edit := func(name string, change func([]byte) []byte) {
		data, err := os.ReadFile(name)
		check(t, err)
		check(t, os.WriteFile(name, change(data), 0o600))
	}
	dirs := []string{"../kept"}
	if other, err := os.MkdirTemp("/dev/shm", ""); err == nil { // another file system
		t.Cleanup(func() { check(t, os.RemoveAll(other)) })
		dirs = append(dirs, other+"/kept")
	}
	for _, dir := range dirs {
		for _, job := range []string{"sort --by k -o out ../long.csv", "sort --by k --parts 4 -o parts ../long.csv"} {
			for what, meddle := range map[string]func(kept string){
				"nothing":      func(string) {},
				"longer":       func(kept string) { edit(kept, func(data []byte) []byte { return append(data, "more"...) }) },
				"a bit":        func(kept string) { edit(kept, func(data []byte) []byte { data[999] ^= 1; return data }) },
				"cut":          func(kept string) { check(t, os.Truncate(kept, 999)) },
				"removed":      func(kept string) { check(t, os.Remove(kept)) },
				"another name": func(kept string) { check(t, os.Link(kept, filepath.Join(t.TempDir(), "mine"))) },
				"the input":    func(string) { edit("../long.csv", func(data []byte) []byte { data[20]++; return data }) },
			} {
				line := job + " --checkpoint " + dir
				meddle(leaveOutput(t, line, dir)[0])
				_, said, got, stats := outcome(t, line, new(fault))
				if _, _, want, _ := outcome(t, job, new(fault)); !maps.Equal(got, want) || slices.ContainsFunc(slices.Collect(maps.Keys(got)), isShelf) {
					t.Fatalf("%s, %s: the result is wrong, with %q and %q", line, what, said, slices.Sorted(maps.Keys(got)))
				}
				if resumedOutput(stats) != (what == "nothing" || what == "longer") {
					t.Errorf("%s, %s: %d tasks were resumed", line, what, stats.TasksResumed)
				}
			}
		}
	}
}

func isShelf(name string) bool { return strings.HasPrefix(name, ".mrx-kept-") }
