package cli

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"go.uber.org/goleak"
)

var faultJobs = map[string]string{
	"sort":    "sort --by 'n desc' -o out ../left.csv",
	"group":   "run --key k --reduce 'sum(n), median(n), list(pad)' --skip-bad 9 --rejects rejects -o out ../left.csv",
	"stages":  "run --key k --reduce 'p = first(pad)' then --order p --spill-codec zstd -o out ../left.csv",
	"join":    "join --on k --how full -o out ../left.csv ../right.csv",
	"parts":   "sort --by k --parts 3 --compress gz -o parts ../left.csv",
	"folders": "run --partition-by 'a = len(k) > 4, b = len(n) > 5' -o parts ../left.csv",
}

// clearCause is what a failed job must say, by the kind of its fault.
var clearCause = map[faultKind]*regexp.Regexp{
	failOnce:    regexp.MustCompile(`^mrx: .*input/output error`),
	failLasting: regexp.MustCompile(`^mrx: .*input/output error`),
	shortWrite:  regexp.MustCompile(`^mrx: .*(--tmp|cannot write).*no space left`),
	flippedBit:  regexp.MustCompile(`^mrx: .*--tmp.*damaged`),
	cutRun:      regexp.MustCompile(`^mrx: .*--tmp.*damaged`),
	interrupt:   regexp.MustCompile(``),
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterFaultDirectory makes the inputs, beside the working directory.
func enterFaultDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	for i, name := range []string{"left.csv", "right.csv"} {
		text := []byte("k,n,pad\nk0,bad,x\n")
		for range 1000 >> (3 * i) {
			text = fmt.Appendf(text, "k%d,%d,%s\n", random.IntN(5000), random.IntN(1e6), strings.Repeat(fmt.Sprintf("%x", random.Uint64()), 16))
		}
		check(t, os.WriteFile(name, text, 0o666))
	}
	check(t, os.MkdirAll("work/tmp", 0o777))
	t.Chdir("work")
}

// files maps the names in the working directory to what they hold.
func files(t *testing.T) map[string]string {
	found := map[string]string{}
	check(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = os.ReadFile(path)
		}
		found[path] = string(data)
		return err
	}))
	delete(found, "rejects") // it is published just before the result
	return found
}

func descriptors(t *testing.T) int {
	dir, err := os.Open("/dev/fd")
	check(t, err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	check(t, err)
	return len(names)
}

// runFaulty runs a job in this process, after putting the old output back.
func runFaulty(t *testing.T, line string, f *fault) (status int, said string, before map[string]string) {
	check(t, os.RemoveAll("parts"))
	check(t, os.WriteFile("out", []byte("old\n"), 0o666))
	args, err := shellquote.Split(line + " --memory 32M --threads 2 --tmp tmp")
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.cancel, f.heldUntil = cancel, func() { time.Sleep(time.Millisecond) }
	var stderr strings.Builder
	c := newConsole()
	c.stderr, c.System, before = &stderr, f.over(c.System), files(t)
	return c.main(ctx, args), stderr.String(), before
}

// TestEveryCallFails strikes a job's first call, then its second, and so on
// until none is left.
func TestEveryCallFails(t *testing.T) {
	enterFaultDirectory(t)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for name, line := range faultJobs {
		if status, said, _ := runFaulty(t, line, new(fault)); status != 0 {
			t.Fatalf("%s: %s", name, said)
		}
		right, open, running := files(t), descriptors(t), goleak.IgnoreCurrent()
		for kind, cause := range clearCause {
			failed := 0
			for at := int64(1); ; at++ {
				f := &fault{kind: kind, at: at}
				status, said, want := runFaulty(t, line, f)
				where := fmt.Sprintf("%s, %s at call %d: exit %d, %q", name, kind, at, status, said)
				if status == 0 {
					want = right
				} else if failed++; status != exitFailed || !cause.MatchString(said) {
					t.Fatalf("%s: the cause is not clear", where)
				}
				if err := goleak.Find(running); err != nil {
					t.Fatalf("%s: %v", where, err)
				}
				if got := files(t); !maps.Equal(got, want) {
					t.Fatalf("%s: the files are wrong; there are %q", where, slices.Sorted(maps.Keys(got)))
				}
				if now := descriptors(t); now > open {
					t.Fatalf("%s: %d descriptors are left open", where, now-open)
				}
				if f.calls.Load() < at {
					t.Logf("%s, %s: %d calls, %d of them fatal", name, kind, at-1, failed)
					break
				}
			}
			if failed == 0 {
				t.Errorf("%s: no call met the fault %q", name, kind)
			}
		}
	}
}
