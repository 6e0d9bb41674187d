//go:build services

package hadoop

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/storage"
	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/oracle"
)

// engineCase is a job that must end alike on this machine and on Hadoop.
type engineCase struct {
	name, line, stdin string
	only              string // flags for Hadoop alone
	says              string // on Hadoop's run
	fails             bool
	retries           int
	// out is where -o points, if not at "out". In it and in line, ENGINE tells the two runs apart.
	out string
	// sameParts says that the parts are cut alike.
	sameParts bool
}

// engineRun is what one run of an engineCase has given.
type engineRun struct {
	mrxtest.Outcome
	parts   []string
	rejects []string
	stats   struct {
		oracle.Stats
		Retried int `json:"tasks_retried"`
		Peers   []struct {
			Maps    int `json:"map_tasks"`
			Reduces int `json:"reduce_tasks"`
		}
	}
}

func (c engineCase) run(t *testing.T, files map[string][]byte, engine, more string) (got engineRun) {
	dir := t.TempDir()
	for name, content := range files {
		mrxtest.WriteFile(t, filepath.Join(dir, name), content)
	}
	mrxtest.Must(t, os.Mkdir(dir+"/tmp", 0o700))
	args, err := shellquote.Split(strings.ReplaceAll(c.line, "ENGINE", engine) + " --stats stats.json --tmp tmp --engine " + engine + " " + more)
	mrxtest.Must(t, err)
	got.Outcome = mrxtest.Run(t, dir, c.stdin, args...)
	if (got.Status != 0) != c.fails {
		t.Fatalf("with --engine %s, status %d:\n%s", engine, got.Status, got.Stderr)
	}
	if left, _ := filepath.Glob(dir + "/tmp/*"); left != nil {
		t.Errorf("the job has left %q", left)
	}
	out := dir + "/out"
	if c.out != "" {
		out = strings.ReplaceAll(c.out, "ENGINE", engine)
	}
	got.parts, got.rejects = readResult(t, out), readResult(t, dir+"/rejects")
	if !c.fails {
		mrxtest.Must(t, json.Unmarshal([]byte(mrxtest.ReadFile(t, dir+"/stats.json")), &got.stats))
	}
	return got
}

// readResult returns a file, or the parts in a directory, uncompressed. It is nil if there is none.
func readResult(t *testing.T, name string) (parts []string) {
	files, _ := storage.List([]string{name}, "", func(string) {})
	for _, file := range files {
		var opened io.ReadCloser
		var err error
		if file.Remote() {
			opened, err = file.ReadFrom(t.Context(), 0)
		} else {
			opened, err = file.Open()
		}
		mrxtest.Must(t, err)
		content, err := io.ReadAll(opened)
		mrxtest.Must(t, err)
		mrxtest.Must(t, opened.Close())
		content, err = drawn.Uncompressed(file.Name, content)
		mrxtest.Must(t, err)
		parts = append(parts, string(content))
	}
	return parts
}

// compare returns Hadoop's run, which has given the bytes, the counts and the messages of a local one.
func (c engineCase) compare(t *testing.T, files map[string][]byte) engineRun {
	want, got := c.run(t, files, "mrx", ""), c.run(t, files, "hadoop", c.only)
	if !strings.Contains(got.Stderr, c.says) {
		t.Errorf("it does not say %q:\n%s", c.says, got.Stderr)
	}
	if !strings.HasSuffix(got.Stderr, want.Stderr) || got.Status != want.Status {
		t.Fatalf("status %d:\n%s\nwant %d:\n%s", got.Status, got.Stderr, want.Status, want.Stderr)
	}
	if len(got.parts) != len(want.parts) {
		t.Fatalf("%d files of output, want %d", len(got.parts), len(want.parts))
	}
	if c.fails {
		return got
	}
	mrxtest.SameText(t, "standard output", got.Stdout, want.Stdout)
	mrxtest.SameText(t, "rejects", strings.Join(got.rejects, ""), strings.Join(want.rejects, ""))
	mrxtest.SameText(t, "output", c.join(got.parts), c.join(want.parts))
	if !reflect.DeepEqual(got.stats.Stats, want.stats.Stats) {
		t.Errorf("statistics %+v, want %+v", got.stats.Stats, want.stats.Stats)
	}
	return got
}

// join keeps one header, if every part starts with the same line.
func (c engineCase) join(parts []string) string {
	if c.sameParts || len(parts) == 0 {
		return strings.Join(parts, "\f")
	}
	header := parts[0][:strings.IndexByte(parts[0], '\n')+1]
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.HasPrefix(part, header) }) {
		header = ""
	}
	joined := header
	for _, part := range parts {
		joined += part[len(header):]
	}
	return joined
}
