package drawn

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/oracle"
)

// StatsFile is what a job must give to --stats.
const StatsFile = "stats.json"

// Result is all that one run of a drawn job has given.
type Result struct {
	mrxtest.Outcome
	parts   []string // the output's files, uncompressed
	rejects string
	Stats   struct {
		oracle.Stats
		SpillRuns int `json:"spill_runs"`
		Peers     []struct {
			MapTasks int `json:"map_tasks"`
		}
	}
}

// WriteInput puts a job's files in dir, and its standard input as the file stdin.
func WriteInput(t *testing.T, dir string, c oracle.Case) {
	mrxtest.WriteFile(t, filepath.Join(dir, "stdin"), c.Stdin)
	for name, content := range c.Files {
		mrxtest.WriteFile(t, filepath.Join(dir, name), content)
	}
}

// Run takes a job's files away again, so that the next run starts as it did.
func Run(t *testing.T, dir string, c oracle.Case, args []string) Result {
	command := mrxtest.Command(t, dir, args...)
	command.Stdin = bytes.NewReader(c.Stdin)
	// A job that hangs is killed, and so fails with its command line.
	watchdog := time.AfterFunc(5*time.Minute, func() { _ = command.Cancel() })
	defer watchdog.Stop()
	got := Result{Outcome: mrxtest.RunToEnd(t, command)}
	got.collect(t, dir, c)
	return got
}

func (got *Result) collect(t *testing.T, dir string, c oracle.Case) {
	take := func(path string) string {
		content, err := os.ReadFile(path)
		if err == nil {
			content, err = Uncompressed(path, content)
		}
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	out := filepath.Join(dir, "out")
	if got.Status != 0 {
		if left, _ := filepath.Glob(filepath.Join(dir, "*out*")); left != nil {
			t.Fatalf("a job that failed has left %q\n%s", left, got.Stderr)
		}
		return
	}
	switch {
	case c.Parts > 0:
		paths, _ := filepath.Glob(filepath.Join(out, "part-*"))
		for _, path := range paths {
			got.parts = append(got.parts, take(path))
		}
		take(filepath.Join(out, "_SUCCESS"))
	case c.Output != "":
		out = filepath.Join(dir, c.Output)
		got.parts = []string{take(out)}
	default:
		got.parts = []string{got.Stdout}
	}
	if c.Rejects != "" {
		got.rejects = take(filepath.Join(dir, c.Rejects))
	}
	if err := json.Unmarshal([]byte(take(filepath.Join(dir, StatsFile))), &got.Stats); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(out); err != nil {
		t.Fatal(err)
	}
}

// Uncompressed undoes the compression that a name promises.
func Uncompressed(name string, content []byte) ([]byte, error) {
	switch filepath.Ext(name) {
	case ".gz":
		r, err := gzip.NewReader(bytes.NewReader(content))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(r)
	case ".zst":
		r, err := zstd.NewReader(nil)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return r.DecodeAll(content, nil)
	}
	return content, nil
}

// Check compares a run with the oracle's answer.
func (got *Result) Check(t *testing.T, c oracle.Case) {
	want := c.Want
	if want.Failure != "" {
		status := 1
		if want.Misuse {
			status = 2
		}
		if got.Status != status || !strings.Contains(got.Stderr, want.Failure) {
			t.Fatalf("status %d, %.500q; want a stop at %q", got.Status, got.Stderr, want.Failure)
		}
		return
	}
	if got.Status != 0 {
		t.Fatalf("status %d: %.3000s", got.Status, got.Stderr)
	}
	if len(got.parts) != max(1, c.Parts) {
		t.Fatalf("%d parts, want %d", len(got.parts), c.Parts)
	}
	bodies := make([]string, len(got.parts))
	for i, part := range got.parts {
		if want.Aligned {
			part = strings.ReplaceAll(part, " ", "")
		}
		if want.Array {
			part = arrayAsLines(t, part)
		}
		mrxtest.SameText(t, "header", part[:min(len(part), len(want.Header))], want.Header)
		bodies[i] = part[len(want.Header):]
	}
	if want.PartKeys != nil {
		checkHashedParts(t, bodies, want)
	} else {
		mrxtest.SameText(t, "output", strings.Join(bodies, ""), strings.Join(want.Rows, ""))
	}
	if rejects := got.rejects; c.Rejects != "" {
		if want.MoreRejects {
			rejects = rejects[:min(len(rejects), len(want.Rejects))]
		}
		mrxtest.SameText(t, "rejects", rejects, want.Rejects)
	}
	if !reflect.DeepEqual(got.Stats.Stats, want.Stats) {
		t.Fatalf("statistics %+v, want %+v", got.Stats.Stats, want.Stats)
	}
}

func arrayAsLines(t *testing.T, array string) string {
	if array == "[]\n" {
		return ""
	}
	rows, opens := strings.CutPrefix(array, "[\n")
	rows, closes := strings.CutSuffix(rows, "\n]\n")
	if !opens || !closes || strings.Count(rows, "\n") != strings.Count(rows, ",\n") {
		t.Fatalf("the output is not an array with a row on each line: %.300q", array)
	}
	return strings.ReplaceAll(rows, ",\n", "\n") + "\n"
}

// checkHashedParts deals the rows out again: each key's to one part, in order.
func checkHashedParts(t *testing.T, bodies []string, want oracle.Answer) {
	homes := map[string]int{}
	for i, row := range want.Rows {
		home, known := homes[want.PartKeys[i]]
		if !known {
			home = slices.IndexFunc(bodies, func(body string) bool { return strings.HasPrefix(body, row) })
		}
		if home < 0 || !strings.HasPrefix(bodies[home], row) {
			t.Fatalf("row %d, %.300q, is not next in the part of its key", i+1, row)
		}
		homes[want.PartKeys[i]], bodies[home] = home, bodies[home][len(row):]
	}
	mrxtest.SameText(t, "rest of the parts", strings.Join(bodies, ""), "")
}

// CheckSameAs covers what the oracle leaves open, but must not vary.
func (got *Result) CheckSameAs(t *testing.T, c oracle.Case, before Result) {
	mrxtest.SameText(t, "standard error, against the first run's,", got.Stderr, before.Stderr)
	mrxtest.SameText(t, "rejects, against the first run's,", got.rejects, before.rejects)
	// Only where ordered parts are cut may vary.
	if c.Parts == 0 || c.Want.PartKeys != nil {
		mrxtest.SameText(t, "output, against the first run's,", strings.Join(got.parts, "\f"), strings.Join(before.parts, "\f"))
	}
}
