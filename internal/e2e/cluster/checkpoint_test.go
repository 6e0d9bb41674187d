package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

// rest waits until files that have just been written are no longer in doubt.
func rest() { time.Sleep(1100 * time.Millisecond) }

// keptRun runs a job with the checkpoint "kept", and returns its output and what it has saved.
func keptRun(t *testing.T, dir string, args ...string) (stdout string, resumed, read int64) {
	t.Helper()
	got := mrxtest.Run(t, dir, "", slices.Concat(args, []string{"--checkpoint", "kept", "--stats", statsFile})...)
	if got.Status != 0 {
		t.Fatalf("%q: %s", args, got.Stderr)
	}
	var stats struct {
		Resumed int64 `json:"tasks_resumed"`
		Read    int64 `json:"bytes_read"`
	}
	mrxtest.Must(t, json.Unmarshal([]byte(mrxtest.ReadFile(t, filepath.Join(dir, statsFile))), &stats))
	return got.Stdout, stats.Resumed, stats.Read
}

func keptPieces(dir string) []string {
	pieces, _ := filepath.Glob(filepath.Join(dir, "kept", "_[0-9a-f]*"))
	return pieces
}

func TestCheckpointServesWithAndWithoutPeers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shuffled, _ := numberedLines(30_000)
	mrxtest.WriteFile(t, filepath.Join(dir, "a.txt"), []byte(shuffled))
	mrxtest.WriteFile(t, filepath.Join(dir, "a.csv"), []byte("k,n\nk0,bad\n"+mrxtest.Numbered("k#,#", "\n", 30_000)+"\n"))
	mrxtest.Run(t, dir, "", "run", "--map", "k,n", "-o", "a.parquet", "a.csv")
	mrxtest.Run(t, dir, "", "run", "--map", "k,n", "-o", "a.csv.gz", "a.csv")
	rest()
	for _, line := range []string{
		"sort a.txt --split-size 1M", // whose runs borrow their lines, where there are no peers
		"run --map k,n+1 --skip-bad 1 --rejects rejects a.csv --split-size 100K",
		"run --key len(k) --reduce count,last(k) a.parquet a.csv.gz",
		"join --on k a.csv a.parquet",
	} {
		args := strings.Fields(line)
		want := mrxtest.Run(t, dir, "", args...).Stdout
		run := func(what string, resumes bool, more ...string) {
			t.Helper()
			got, resumed, read := keptRun(t, dir, slices.Concat(args, more)...)
			mrxtest.SameText(t, line+", "+what, got, want)
			if resumes != (resumed > 0) || resumes != (read == 0) {
				t.Errorf("%s, %s: %d tasks were resumed, and %d bytes read", line, what, resumed, read)
			}
		}
		run("at first", false)
		run("resumed on peers", true, "--local-peers", "2")
		for _, piece := range keptPieces(dir) {
			data := []byte(mrxtest.ReadFile(t, piece))
			data[50] ^= 1 // in the first block
			mrxtest.WriteFile(t, piece, data)
		}
		run("damaged", false, "--local-peers", "2")
		run("resumed here", true)
	}
}

func TestCheckpointOutlivesAKillAndServesOneJobAtATime(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shuffled, sorted := numberedLines(300_000)
	mrxtest.WriteFile(t, filepath.Join(dir, "a.txt"), []byte(shuffled))
	rest()
	args := []string{"sort", "--memory", "32M", "--spill-codec", "s2", "a.txt"}
	first := mrxtest.Command(t, dir, append(args, "--checkpoint", "kept")...)
	mrxtest.InterruptOutput(t, first, 1, func() {
		second := mrxtest.Run(t, dir, "", append(args, "--checkpoint", "kept")...)
		if second.Status == 0 || !strings.Contains(second.Stderr, "in use by another job") {
			t.Errorf("a second job at once: exit %d, %q", second.Status, second.Stderr)
		}
		for slices.ContainsFunc(keptPieces(dir), func(name string) bool { return strings.Contains(filepath.Base(name), ".") }) {
			time.Sleep(time.Millisecond) // it is being synced
		}
		mrxtest.Must(t, first.Process.Kill())
	})
	pieces := keptPieces(dir)
	mrxtest.Must(t, os.Rename(pieces[0], pieces[0]+".draft1"))
	got, resumed, _ := keptRun(t, dir, args...)
	mrxtest.SameText(t, "resumed", got, sorted)
	if now := keptPieces(dir); int(resumed) != len(pieces)-1 || !slices.Equal(now, pieces) {
		t.Errorf("%d tasks were resumed of %q, which are now %q", resumed, pieces, now)
	}
}

func TestCheckpointKnowsThePeersOwnFiles(t *testing.T) {
	t.Parallel()
	peers := mrxtest.StartPeers(t, 1)
	peers.Write("p0/1.csv", "k,n\na,1\n")
	peers.Write("p0/2.csv", "k,n\na,2\n")
	rest()
	kept := filepath.Join(t.TempDir(), "kept")
	for i, want := range []string{"3\n", "3\n", "8\n"} {
		if i == 2 {
			peers.Write("p0/2.csv", "k,n\na,7\n")
		}
		got := mrxtest.RunToEnd(t, peers.Job("run", "--reduce", "sum(n)", "--bare", "--peer-input", "*.csv", "--checkpoint", kept, "--stats", "/dev/stderr"))
		if resumed := fmt.Sprintf(`"tasks_resumed": %d`, []int{0, 2, 1}[i]); got.Stdout != want || !strings.Contains(got.Stderr, resumed) {
			t.Errorf("run %d: got %q and %s; want %q and %s", i+1, got.Stdout, got.Stderr, want, resumed)
		}
	}
}

func TestCheckpointOfPartsThatPeersWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shuffled, sorted := numberedLines(10_000)
	mrxtest.WriteFile(t, filepath.Join(dir, "a.txt"), []byte(shuffled))
	rest()
	for line, want := range map[string]string{"sort": sorted, "run --where len(line)>0": shuffled} {
		for again := range 2 {
			out := filepath.Join(t.TempDir(), "out")
			_, resumed, _ := keptRun(t, dir, append(strings.Fields(line), "--local-peers", "2", "--parts", "3", "-o", out, "a.txt")...)
			var got string
			for part := range 3 {
				text := mrxtest.ReadFile(t, fmt.Sprintf("%s/part-%05d", out, part))
				if got += text; len(text) < len(want)/6 {
					t.Errorf("%s: part %d has only %d bytes", line, part, len(text))
				}
			}
			mrxtest.SameText(t, line, got, want)
			if (resumed > 0) != (again > 0) {
				t.Errorf("%s: run %d resumed %d tasks", line, again+1, resumed)
			}
		}
	}
}
