package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

type outputStats struct {
	Out     int64 `json:"bytes_out"`
	Shipped int64 `json:"output_bytes_shipped"`
	Retried int64 `json:"tasks_retried"`
}

// succeed runs a job with --stats.
func (s *standing) succeed(job *exec.Cmd) (stats outputStats) {
	s.t.Helper()
	job.Args = append(job.Args, "--stats", statsFile)
	if got := mrxtest.RunToEnd(s.t, job); got.Status != 0 {
		s.t.Fatalf("%s: %s", job, got.Stderr)
	}
	return s.stats()
}

func (s *standing) stats() (stats outputStats) {
	mrxtest.Must(s.t, json.Unmarshal([]byte(mrxtest.ReadFile(s.t, filepath.Join(s.Dir, statsFile))), &stats))
	return stats
}

func (s *standing) mrx(line string) *exec.Cmd {
	return mrxtest.Command(s.t, s.Dir, strings.Fields(line)...)
}

// print runs a job alone, for what it prints.
func (s *standing) print(line string) string {
	s.t.Helper()
	got := mrxtest.RunToEnd(s.t, s.mrx(line))
	if got.Status != 0 {
		s.t.Fatalf("%s: %s", line, got.Stderr)
	}
	return got.Stdout
}

// names lists a directory, hidden files too.
func (s *standing) names(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(s.Dir, dir))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s *standing) expectNames(dir string, want ...string) {
	s.t.Helper()
	if got := s.names(dir); !slices.Equal(got, want) {
		s.t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func table(rows int) string {
	var text strings.Builder
	text.WriteString("key,n,pad\n")
	for i := range rows {
		fmt.Fprintf(&text, "k%d,%d,%s\n", i%997, i*7919%rows, strings.Repeat(".", 40))
	}
	return text.String()
}

func TestPeersWriteEveryFormOfPart(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 0)
	s.Write("in.csv", table(40_000))
	for i, job := range []string{
		"sort --by num(n) --parts 5",
		"sort --by num(n) --parts 1 --compress zst",
		"run --map key,n --parts 4 --split-size 64K --to json",
		"run --map key,n --parts 4 --split-size 64K --limit 25000",
		"run --key key --reduce count --order key --limit 3 --parts 7 --to json --compress gz",
		"run --partition-by key --parts 6",
		"run --key key --reduce n=count then --map n,key --parts 2",
		"run --partition-by key",
		"run --partition-by a=len(key),b=len(n) --split-size 64K --to json --compress gz",
		"run --where n<0 --partition-by key",
		// Only the last rows make n a decimal, and key a string.
		"run --map n=if(n<39990,n,n/8),key=if(n<39990,n,key) --order n --parts 5 --to parquet",
		"run --map key,n --where n<0 --parts 2 --to parquet",
		"run --map a=len(n),m=if(n<39990,n,n/8) --partition-by a --to parquet",
	} {
		alone, shared := fmt.Sprint("alone", i), fmt.Sprint("shared", i)
		s.succeed(s.mrx(job + " in.csv -o " + alone))
		if stats := s.succeed(s.mrx(job + " in.csv --local-peers 3 --threads 1 -o " + shared)); stats.Shipped != 0 {
			t.Errorf("%s: %d bytes crossed the coordinator", job, stats.Shipped)
		}
		s.expectNames(shared, s.names(alone)...)
		mrxtest.SameText(t, job, s.print("run --map * "+shared), s.print("run --map * "+alone))
	}
}

func TestPeersOfOneMachineWriteOneFile(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 0)
	s.Write("in.csv", table(40_000))
	for _, job := range []string{"sort --by num(n) in.csv", "run --map n,key --split-size 64K --limit 30000 in.csv"} {
		stats := s.succeed(s.mrx(job + " --local-peers 3 --threads 1 -o out"))
		mrxtest.SameText(t, job, mrxtest.ReadFile(t, s.Dir+"/out"), s.print(job))
		if stats.Shipped != 0 && runtime.GOOS == "linux" {
			t.Errorf("%s: %d bytes crossed the coordinator", job, stats.Shipped)
		}
	}
}

func TestOnlyAPeerThatReachesTheOutputWritesIt(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--threads", "1")
	shuffled, sorted := numberedLines(100_000)
	s.Write("in", shuffled)
	for out, flags := range map[string][]string{"p0/parts": {"--parts", "8"}, "p0/file": nil, "outside": {"--parts", "8"}} {
		stats := s.succeed(s.Job(append([]string{"sort", "in", "-o", out}, flags...)...))
		mrxtest.SameText(t, out, s.print("run --format text --map line() "+out), sorted)
		if all := stats.Shipped == stats.Out; stats.Shipped == 0 || all != (out == "outside") && runtime.GOOS == "linux" {
			t.Errorf("%s: %d of %d bytes crossed the coordinator", out, stats.Shipped, stats.Out)
		}
	}
	for out, flags := range map[string]string{"p0/folders": "--partition-by d=substr(l,4,3)", "p0/parquet": "--parts 8 --to parquet"} {
		job := "run --format text --map l=line(),n=len(line()) in " + flags + " -o "
		if stats := s.succeed(s.Job(strings.Fields(job + out)...)); stats.Shipped == 0 || stats.Shipped == stats.Out {
			t.Errorf("%s: %d of %d bytes crossed the coordinator", out, stats.Shipped, stats.Out)
		}
		s.print(job + out[3:])
		mrxtest.SameText(t, out, s.print("run --map * "+out), s.print("run --map * "+out[3:]))
	}
	s.expectNames("p0", "empty", "file", "folders", "parquet", "parts")
}

// strikeWhen runs a job, and signals the first peer as soon as due says so.
// It reports whether that came early enough to cost the job some work.
func (s *standing) strikeWhen(due func() bool, signal syscall.Signal, args ...string) bool {
	s.t.Helper()
	ended, struck := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(struck)
		for !due() {
			select {
			case <-ended:
				return
			case <-time.After(time.Millisecond):
			}
		}
		_ = s.Processes[0].Signal(signal)
	}()
	defer func() {
		close(ended)
		<-struck
	}()
	return s.succeed(s.Job(append(args, "--peer-timeout", "3s")...)).Retried > 0
}

// untilStruck repeats a test whose strike may come too late on a busy machine.
func untilStruck(t *testing.T, try func() bool) {
	t.Helper()
	for range 5 {
		if try() {
			return
		}
	}
	t.Error("no peer was lost in time")
}

const manyParts = 200

func TestAPeerIsLostWhileItWrites(t *testing.T) {
	t.Parallel()
	shuffled, sorted := numberedLines(200_000)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		for begun, flags := range map[string][]string{".mrx-unfinished-0.parts/part-00000": {"--parts", fmt.Sprint(manyParts)}, ".mrx-unfinished-0": nil} {
			untilStruck(t, func() bool {
				s := startStanding(t, 3, "--threads", "1", "--root", ".")
				s.Write("in", shuffled)
				struck := s.strikeWhen(func() bool {
					info, err := os.Stat(filepath.Join(s.Dir, begun))
					return err == nil && info.Size() > 0
				}, signal, append([]string{"sort", "in", "-o", "out"}, flags...)...)
				// A peer that wakes up must not change the result.
				_ = s.Processes[0].Signal(syscall.SIGCONT)
				if signal == syscall.SIGSTOP {
					s.succeed(s.Job("run", "--reduce", "count", "in"))
				}
				mrxtest.SameText(t, "result", s.print("run --format text --map line() out"), sorted)
				s.expectNames(".", "in", "out", "p0", "p1", "p2", "secret", statsFile)
				if n := len(s.names("out")); flags != nil && n != manyParts+1 {
					t.Errorf("the result has %d files", n)
				}
				return struck
			})
		}
	}
}

func TestPeerOutput(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--threads", "1")
	shuffled, sorted := numberedLines(50_000)
	s.Write("in", shuffled)
	job := func(line string) mrxtest.Outcome { return mrxtest.RunToEnd(t, s.Job(strings.Fields(line)...)) }

	s.Write("p0/a/sorted/.mrx-unfinished-job-DEAD-0/lock", "")
	if stats := s.succeed(s.Job("sort", "in", "--parts", "5", "--peer-output", "a/sorted")); stats.Shipped != 0 {
		t.Errorf("%d bytes crossed the coordinator", stats.Shipped)
	}
	s.expectNames("p0/a/sorted", "_SUCCESS", "part-00000", "part-00001", "part-00002")
	s.expectNames("p1/a/sorted", "_SUCCESS", "part-00003", "part-00004")
	s.succeed(s.Job("run", "--format", "text", "--map", "line()", "--peer-input", "a/sorted", "--peer-output", "copy"))
	s.expect(job("run --format text --map line() --peer-input copy"), sorted, "")

	s.succeed(s.Job("run", "--reduce", "count", "in", "--peer-output", "count"))
	s.expectNames("p1/count", "_SUCCESS", "part-00001")
	s.expect(job("run --map line() --peer-input count"), "50000\n", "")

	s.succeed(s.Job("run", "--map", "l=line()", "in", "--to", "parquet", "--peer-output", "parquet"))
	s.expect(job("run --map l --bare --peer-input parquet"), shuffled, "")

	s.Write("p1/taken/mine", "")
	s.expect(job("sort in --peer-output taken"), "", "peer "+s.Addresses[1]+": cannot write taken: the directory is not empty")
	s.expect(job("run --reduce sum(line()) in --peer-output failed"), "", "")
	mrxtest.Must(t, os.Symlink("..", filepath.Join(s.Dir, "p0/link")))
	for _, outside := range []string{"../escaped", "link/escaped", s.Dir + "/escaped"} {
		s.expect(job("sort in --peer-output "+outside), "", "outside its --root")
	}
	s.expect(job("run --reduce count in"), "50000\n", "") // so the peers have dropped the others
	s.expectNames("p0", "a", "copy", "count", "empty", "link", "parquet")
	s.expectNames(".", "in", "p0", "p1", "secret", statsFile)

	// Peers that have one disk fill one directory.
	s.succeed(s.mrx("sort in --local-peers 3 --peer-output one"))
	s.expectNames("one", "_SUCCESS", "part-00000", "part-00001", "part-00002")
}

func TestPeerOutputIsAllOrNothing(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--threads", "1", "--allow-commands")
	s.Write("in", "b\na\n")
	kill := fmt.Sprintf("kill -KILL %d; cat", s.Processes[1].Pid)
	s.expect(mrxtest.RunToEnd(t, s.Job("run", "--map-cmd", kill, "in", "--peer-output", "out")), "", "--peer-output needs its disk")
	s.Addresses = s.Addresses[:1]
	s.succeed(s.Job("sort", "in")) // so the peer has dropped the other
	s.expectNames("p0", "empty")
	if shown, _ := filepath.Glob(s.Dir + "/p1/out/[^.]*"); shown != nil {
		t.Errorf("the killed peer shows %q", shown)
	}
}
