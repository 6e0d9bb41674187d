package main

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

	"github.com/klauspost/compress/zstd"

	"mrx/internal/testkit/oracle"
)

const statsFile = "stats.json"

// jobResult is all that one run of a drawn job has given.
type jobResult struct {
	outcome
	parts   []string // the output's files, uncompressed
	rejects string
	stats   struct {
		oracle.Stats
		SpillRuns int `json:"spill_runs"`
		Peers     []struct {
			MapTasks int `json:"map_tasks"`
		}
	}
}

func (got *jobResult) collect(t *testing.T, dir string, c oracle.Case) {
	take := func(path string) string {
		content, err := os.ReadFile(path)
		if err == nil {
			content, err = uncompressed(path, content)
		}
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	out := filepath.Join(dir, "out")
	if got.status != 0 {
		if left, _ := filepath.Glob(filepath.Join(dir, "*out*")); left != nil {
			t.Fatalf("a job that failed has left %q\n%s", left, got.stderr)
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
		got.parts = []string{got.stdout}
	}
	if c.Rejects != "" {
		got.rejects = take(filepath.Join(dir, c.Rejects))
	}
	if err := json.Unmarshal([]byte(take(filepath.Join(dir, statsFile))), &got.stats); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(out); err != nil {
		t.Fatal(err)
	}
}

func uncompressed(name string, content []byte) ([]byte, error) {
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

func (got *jobResult) check(t *testing.T, c oracle.Case) {
	want := c.Want
	if want.Failure != "" {
		if got.status != 1 || !strings.Contains(got.stderr, want.Failure) {
			t.Fatalf("status %d, %.500q; want a stop at %q", got.status, got.stderr, want.Failure)
		}
		return
	}
	if got.status != 0 {
		t.Fatalf("status %d: %.3000s", got.status, got.stderr)
	}
	if len(got.parts) != max(1, c.Parts) {
		t.Fatalf("%d parts, want %d", len(got.parts), c.Parts)
	}
	bodies := make([]string, len(got.parts))
	for i, part := range got.parts {
		if want.Aligned {
			part = strings.ReplaceAll(part, " ", "")
		}
		sameText(t, "header", part[:min(len(part), len(want.Header))], want.Header)
		bodies[i] = part[len(want.Header):]
	}
	if want.PartKeys != nil {
		checkHashedParts(t, bodies, want)
	} else {
		sameText(t, "output", strings.Join(bodies, ""), strings.Join(want.Rows, ""))
	}
	if rejects := got.rejects; c.Rejects != "" {
		if want.MoreRejects {
			rejects = rejects[:min(len(rejects), len(want.Rejects))]
		}
		sameText(t, "rejects", rejects, want.Rejects)
	}
	if !reflect.DeepEqual(got.stats.Stats, want.Stats) {
		t.Fatalf("statistics %+v, want %+v", got.stats.Stats, want.Stats)
	}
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
	sameText(t, "rest of the parts", strings.Join(bodies, ""), "")
}

// checkSameAs covers what the oracle leaves open, but must not vary.
func (got *jobResult) checkSameAs(t *testing.T, c oracle.Case, before jobResult) {
	sameText(t, "standard error, against the first run's,", got.stderr, before.stderr)
	sameText(t, "rejects, against the first run's,", got.rejects, before.rejects)
	// Only where ordered parts are cut may vary.
	if c.Parts == 0 || c.Want.PartKeys != nil {
		sameText(t, "output, against the first run's,", strings.Join(got.parts, "\f"), strings.Join(before.parts, "\f"))
	}
}

// sameText fails with the first line that differs.
func sameText(t testing.TB, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	start := max(strings.LastIndexByte(got[:at], '\n')+1, at-150)
	t.Fatalf("the %s differs in line %d:\n got %.300q\nwant %.300q", what, 1+strings.Count(got[:at], "\n"), got[start:], want[start:])
}
